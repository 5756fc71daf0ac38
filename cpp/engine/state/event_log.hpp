#pragma once

#include <algorithm>
#include <cstddef>

#include "engine/base/events.hpp"
#include "windrow/containers/chunked_queue.hpp"

namespace windrow::engine {

/// The events of one window, in order. Any number of cursors can follow it.
///
/// It starts as one small ring, and from `kChunk` events on is a ring of chunks, so growing never moves more than a
/// chunk. A chunk has each column side by side, and then the times, if they are kept.
class EventLog {
 public:
  static constexpr std::size_t kChunk = 1024;

  /// With no columns it must have times.
  EventLog(std::size_t columns, bool hasTimes) : columns_(static_cast<std::uint16_t>(columns)), hasTimes_(hasTimes) {}
  EventLog(const EventLog&) = delete;
  EventLog& operator=(const EventLog&) = delete;
  ~EventLog() { freeChunks(); }

  Position head() const { return head_; }
  Position tail() const { return tail_; }
  std::size_t size() const { return static_cast<std::size_t>(tail_ - head_); }
  /// True only if no cell from there on is missing.
  bool isCompleteFrom(Position position) const { return position >= completeFrom_; }

  /// Takes event `i`, if `openRun` has left room for it.
  [[gnu::always_inline]] bool tryPush(const Events& events, std::size_t i) {
    if (next_ == runEnd_) [[unlikely]] {
      return false;
    }
    write(next_++, events, i);
    ++tail_;
    if (!events.complete && hasMissing(events, i)) [[unlikely]] {
      completeFrom_ = tail_;
    }
    return true;
  }

  /// Whether it is roomy enough that a run would be worth opening.
  bool isRoomy() const { return room() > (isRing() ? size() / 2 : 0); }
  void openRun();
  /// Any other change closes the run.
  void push(const Events& events);
  /// Puts an event at `position`, and moves those from there on up by one.
  void insert(Position position, const Events& one);
  /// In the first column.
  void replaceNewest(double value);
  void pop(std::size_t count) { head_ += count; }
  void popBefore(Position position) { head_ = position; }
  /// Frees the emptied chunks, but for one that the next pushes would need again.
  void trim();

  /// The most memory that `more` events can take, in bytes.
  double roomFor(std::size_t more) const;

  double timeAt(Position position) const { return cellAt(position)[timeOffset_]; }
  Events at(Position position) const { return eventsAt(position, 1); }
  /// The first position in [from, tail) that is later than `time`, or else the tail. It is quickest near `from`.
  Position firstLaterThan(double time, Position from) const;

  /// Moves `from` there, unless that is a long way.
  [[gnu::always_inline]] bool trySkipThrough(double time, Position& from) const {
    // With irregular times, counting among four costs less than a branch that guesses wrong.
    if (tail_ - from >= 4 && runFrom(from) >= 4) [[likely]] {
      const double* next = cellAt(from) + timeOffset_;
      const auto passed = [&](std::size_t i) { return static_cast<unsigned>(next[i] <= time); };
      if (passed(3) == 0) [[likely]] {
        from += passed(0) + passed(1) + passed(2);
        return true;
      }
    }
    constexpr Position kLongWay = 16;
    for (const Position end = std::min(from + kLongWay, tail_); from != end; ++from) {
      if (timeAt(from) > time) return true;
    }
    return false;
  }

  /// Visits [from, to) in pieces that lie side by side in memory.
  template <class Visit>
  void forEachRun(Position from, Position to, const Visit& visit) const {
    while (from != to) {
      const Events run = eventsAt(from, std::min(static_cast<std::size_t>(to - from), runFrom(from)));
      visit(run);
      from += run.size;
    }
  }

  /// The same, newest first, with how far each is from `from`.
  template <class Visit>
  void forEachRunBackwards(Position from, Position to, const Visit& visit) const {
    while (to != from) {
      const std::size_t size = std::min(static_cast<std::size_t>(to - from), runUpTo(to));
      to -= size;
      visit(eventsAt(to, size), static_cast<std::size_t>(to - from));
    }
  }

  const double* newestCell() const { return cellAt(tail_ - 1); }
  Events eventIn(const double* cell) const { return {cell, stride(), cell + timeOffset_, 1, false}; }

 private:
  bool isRing() const { return tableMask_ == 0; }
  std::size_t stride() const { return cellMask_ + 1; }
  std::size_t doublesEach() const { return columns_ + (hasTimes_ ? 1U : 0U); }
  double*& chunkAt(Position at) const { return chunks_[(static_cast<std::size_t>(at) / kChunk) & tableMask_]; }
  double* cellAt(Position at) const { return chunkAt(at) + (static_cast<std::size_t>(at) & cellMask_); }
  std::size_t runFrom(Position at) const { return stride() - (static_cast<std::size_t>(at) & cellMask_); }
  std::size_t runUpTo(Position at) const { return (static_cast<std::size_t>(at - 1) & cellMask_) + 1; }

  Events eventsAt(Position from, std::size_t size) const {
    const double* cell = cellAt(from);
    return {cell, stride(), cell + timeOffset_, size, isCompleteFrom(from)};
  }

  /// Times that are not kept have an offset of 0, where the first column then overwrites them.
  [[gnu::always_inline]] void write(double* cell, const Events& events, std::size_t i) const {
    cell[timeOffset_] = events.times[i];
    if (columns_ == 1) [[likely]] {
      *cell = events.cells[i];
      return;
    }
    for (std::size_t column = 0; column < columns_; ++column) cell[column * stride()] = events.column(column)[i];
  }

  [[gnu::always_inline]] bool hasMissing(const Events& events, std::size_t i) const {
    for (std::size_t column = 0; column < columns_; ++column) {
      if (isMissing(events.column(column)[i])) return true;
    }
    return false;
  }

  std::size_t room() const;
  void reserve(std::size_t more);
  void growRing(std::size_t wanted);
  void addChunk();
  void freeChunks();

  double* next_ = nullptr;
  double* runEnd_ = nullptr;
  std::size_t timeOffset_ = 0;
  std::uint16_t columns_;
  bool hasTimes_;
  Position tail_ = 0;
  Position head_ = 0;
  /// While it is one ring, the table is `ring_` itself.
  double** chunks_ = &ring_;
  double* ring_ = nullptr;
  std::size_t tableMask_ = 0;
  std::size_t cellMask_ = 0;
  Position completeFrom_ = 0;
  /// The positions that have a chunk, once it is no longer one ring.
  Position begin_ = 0;
  std::size_t chunkCount_ = 0;
};

}  // namespace windrow::engine
