#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "engine/state/plan.hpp"
#include "windrow/containers/chunked_queue.hpp"

namespace windrow::engine {

/// The events that all columns of a window share, with only the fields that the plan reads. It is the source of their
/// `LazyTwoStacks`.
class EventLog {
 public:
  explicit EventLog(const Plan& plan) : hasTimes_(plan.storesTimes), hasYs_(plan.has(kTakesPairs)) {}

  Position head() const { return values.head(); }
  Position tail() const { return values.tail(); }
  std::size_t size() const { return values.size(); }
  bool hasValuesOnly() const { return !hasTimes_ && !hasYs_; }

  double roomFor(std::size_t more) const {
    return values.roomFor(more) + (hasTimes_ ? times.roomFor(more) : 0) + (hasYs_ ? ys.roomFor(more) : 0);
  }

  void push(const Events& events) {
    values.reserve(events.size);
    if (hasTimes_) times.reserve(events.size);
    if (hasYs_) ys.reserve(events.size);
    copy(events.values, events.size, values);
    if (hasTimes_) copy(events.times, events.size, times);
    if (hasYs_) copy(events.ys, events.size, ys);
    if (!events.complete) completeFrom_ = tail();
  }

  bool hasRoom() const { return values.room() > 0 && (!hasTimes_ || times.room() > 0) && (!hasYs_ || ys.room() > 0); }

  /// It must have room, and the value must not be missing.
  void pushIntoRoom(const Event& event) {
    values.pushIntoRoom(event.value);
    if (hasTimes_) times.pushIntoRoom(event.time);
    if (hasYs_) ys.pushIntoRoom(event.y);
  }

  void pop(std::size_t count) {
    values.pop(count);
    if (hasTimes_) times.pop(count);
    if (hasYs_) ys.pop(count);
  }

  void trim() {
    values.trim();
    times.trim();
    ys.trim();
  }

  /// The first position in [from, to) that is later than `time`, or else `to`.
  [[gnu::always_inline]] Position firstLaterThan(double time, Position from, Position to) const {
    // With irregular times, counting among four costs less than a branch that guesses wrong.
    while (to - from >= 4 && times.runFrom(from) >= 4) {
      const double* next = &times[from];
      const auto passed = [&](std::size_t i) { return static_cast<unsigned>(next[i] <= time); };
      if (passed(3) == 0) return from + passed(0) + passed(1) + passed(2);
      from += 4;
    }
    while (from != to && times[from] <= time) ++from;
    return from;
  }

  /// Whether it is known that no value from this position on is missing.
  bool isCompleteFrom(Position from) const { return from >= completeFrom_; }

  /// The longest start of [from, to) that lies side by side in memory.
  Events runFrom(Position from, Position to) const {
    std::size_t size = std::min(static_cast<std::size_t>(to - from), values.runFrom(from));
    if (hasTimes_) size = std::min(size, times.runFrom(from));
    if (hasYs_) size = std::min(size, ys.runFrom(from));
    return {&values[from], hasTimes_ ? &times[from] : nullptr, hasYs_ ? &ys[from] : nullptr, size,
            isCompleteFrom(from)};
  }

  Event at(Position position) const {
    return {values[position], hasTimes_ ? times[position] : 0, hasYs_ ? ys[position] : 0};
  }

  template <class Visit>
  void forEachRun(Position from, Position to, const Visit& visit) const {
    while (from != to) {
      const Events run = runFrom(from, to);
      visit(run);
      from += run.size;
    }
  }

  template <Aggregation A>
  [[gnu::always_inline]] void append(const A& a, typename A::Aggregate& into, Position position) const {
    project<typename A::Value>(*this, position, [&](const auto& value) { windrow::append(a, into, value); });
  }

  template <Aggregation A>
  void appendAll(const A& a, typename A::Aggregate& into, Position from, Position to) const {
    forEachRun(from, to, [&](const Events& run) { appendEvents(a, into, run); });
  }

  template <Aggregation A>
  void suffixes(const A& a, Position from, Position to, typename A::Aggregate* out) const {
    typename A::Aggregate suffix = a.empty();
    while (to != from) {
      const Events run = runUpTo(from, to);
      to -= run.size;
      auto* runOut = out + static_cast<std::size_t>(to - from);
      if constexpr (requires { a.prependAll(std::span(run.values, run.size), suffix, runOut); }) {
        if (run.complete) {
          a.prependAll(std::span(run.values, run.size), suffix, runOut);
          continue;
        }
      }
      for (std::size_t i = run.size; i-- > 0;) {
        project<typename A::Value>(run, i, [&](const auto& value) { prepend(a, value, suffix); });
        runOut[i] = suffix;
      }
    }
  }

  ChunkedQueue<double> values;
  ChunkedQueue<double> times;
  ChunkedQueue<double> ys;

 private:
  [[gnu::noinline]] Events runUpTo(Position from, Position to) const {
    std::size_t size = std::min(static_cast<std::size_t>(to - from), values.runUpTo(to));
    if (hasTimes_) size = std::min(size, times.runUpTo(to));
    if (hasYs_) size = std::min(size, ys.runUpTo(to));
    return runFrom(to - size, to);
  }

  [[gnu::noinline]] static void copy(const double* from, std::size_t count, ChunkedQueue<double>& to) {
    while (count > 0) {
      const std::size_t run = std::min(count, to.runFrom(to.tail()));
      std::copy_n(from, run, &to[to.tail()]);
      to.extend(run);
      from += run;
      count -= run;
    }
  }

  Position completeFrom_ = 0;
  bool hasTimes_;
  bool hasYs_;
};

}  // namespace windrow::engine
