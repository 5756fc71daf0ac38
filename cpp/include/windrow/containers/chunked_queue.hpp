#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace windrow {

/// Counts the elements ever pushed, so an element keeps its position while older ones leave.
using Position = std::uint64_t;

/// A queue that never moves more than one chunk's worth of elements to grow. It starts as one small ring, and from
/// `kChunk` elements on is a ring of chunks.
template <class T>
class ChunkedQueue {
 public:
  static constexpr std::size_t kChunk = 1024;

  Position head() const { return head_; }
  Position tail() const { return tail_; }
  std::size_t size() const { return static_cast<std::size_t>(tail_ - head_); }
  bool empty() const { return head_ == tail_; }

  T& operator[](Position at) const {
    const auto low = static_cast<std::size_t>(at);
    return chunks_[(low / kChunk) & tableMask_][low & slotMask_];
  }

  /// How many positions lie side by side in memory from `at` on, and up to but not including `at`.
  std::size_t runFrom(Position at) const { return slotMask_ + 1 - (static_cast<std::size_t>(at) & slotMask_); }
  std::size_t runUpTo(Position at) const { return (static_cast<std::size_t>(at - 1) & slotMask_) + 1; }

  /// How many more elements fit in the memory that it has.
  std::size_t room() const { return isRing() ? ringCapacity() - size() : static_cast<std::size_t>(end_ - tail_); }

  void reserve(std::size_t more) {
    if (more > room()) grow(more);
  }

  /// The most memory that `reserve(more)` can take, in bytes.
  double roomFor(std::size_t more) const {
    if (more <= room()) return 0;
    const auto wanted = static_cast<double>(size() + more);
    if (wanted <= kChunk && isRing()) return 4 * wanted * sizeof(T) + 64;
    return (static_cast<double>(more) + 4.0 * kChunk) * sizeof(T) + 64 * (wanted / kChunk + 4);
  }

  void push(T element) {
    reserve(1);
    pushIntoRoom(std::move(element));
  }

  void pushIntoRoom(T element) { (*this)[tail_++] = std::move(element); }

  /// Takes in elements that were written straight into reserved room.
  void extend(std::size_t count) { tail_ += count; }

  /// Memory is kept for reuse until `trim`.
  void pop(std::size_t count = 1) {
    if constexpr (!std::is_trivially_destructible_v<T>) {
      for (std::size_t i = 0; i < count; ++i) (*this)[head_ + i] = T();
    }
    head_ += count;
  }

  /// Frees the emptied chunks, but for one that the next pushes would need again.
  void trim() {
    for (; !isRing() && head_ >= begin_ + 2 * kChunk; begin_ += kChunk) chunkAt(begin_).reset();
  }

 private:
  using Chunk = std::unique_ptr<T[]>;

  bool isRing() const { return tableMask_ == 0; }
  std::size_t ringCapacity() const { return chunks_.empty() ? 0 : slotMask_ + 1; }
  Chunk& chunkAt(Position at) { return chunks_[(static_cast<std::size_t>(at) / kChunk) & tableMask_]; }

  [[gnu::noinline]] void grow(std::size_t more) {
    if (!isRing()) {
      while (room() < more) addChunk();
      return;
    }
    ChunkedQueue grown;
    grown.head_ = head_;
    grown.tail_ = tail_;
    if (size() + more <= kChunk) {
      grown.slotMask_ = std::bit_ceil(std::max<std::size_t>(size() + more, 4)) - 1;
      grown.chunks_.resize(1);
      grown.chunks_[0].reset(new T[grown.slotMask_ + 1]);
    } else {
      grown.slotMask_ = kChunk - 1;
      grown.begin_ = grown.end_ = head_ / kChunk * kChunk;
      while (grown.end_ < tail_ + more) grown.addChunk();
    }
    for (Position at = head_; at != tail_; ++at) grown[at] = std::move((*this)[at]);
    *this = std::move(grown);
  }

  void addChunk() {
    Chunk chunk;
    if (head_ >= begin_ + kChunk && begin_ != end_) {
      chunk = std::move(chunkAt(begin_));
      begin_ += kChunk;
    } else {
      if (end_ - begin_ == chunks_.size() * kChunk) growTable();
      chunk.reset(new T[kChunk]);
    }
    chunkAt(end_) = std::move(chunk);
    end_ += kChunk;
  }

  void growTable() {
    std::vector<Chunk> table(std::max<std::size_t>(4, 2 * chunks_.size()));
    const std::size_t mask = table.size() - 1;
    for (Position at = begin_; at != end_; at += kChunk) {
      table[(static_cast<std::size_t>(at) / kChunk) & mask] = std::move(chunkAt(at));
    }
    chunks_.swap(table);
    tableMask_ = mask;
  }

  std::vector<Chunk> chunks_;
  std::size_t tableMask_ = 0;
  std::size_t slotMask_ = 0;
  Position head_ = 0;
  Position tail_ = 0;
  /// The positions that have a chunk, once it is no longer one ring.
  Position begin_ = 0;
  Position end_ = 0;
};

}  // namespace windrow
