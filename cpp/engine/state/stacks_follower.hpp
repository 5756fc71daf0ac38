#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "engine/state/statistic.hpp"

namespace windrow::engine {

/// Two stacks over a log, for any flat accumulator: `LazyTwoStacks`, with all but its commonest step compiled once.
///
/// The front stack has a suffix aggregate for each of the oldest events, and the back one aggregate for the rest.
/// Events that come and go between two reads cost nothing. A long window keeps suffixes for its oldest block alone, and
/// two more stacks over its whole blocks, so it needs O(n / 1024) memory and at most 4096 suffixes.
class StacksFollower final : public Follower {
 public:
  explicit StacksFollower(const Field& field)
      : field_(field), part_(*field.part), doubles_(part_.bytes() / sizeof(double)) {
    part_.construct(back_.data());
  }

  void aggregate(const EventLog& log, Position head, Position tail, void* out) override;

  /// Gives whether the front has a part in the answer.
  bool catchUp(const EventLog& log, Position head, Position tail);

  /// `aggregate`, unless it must first `catchUp` with more than one event. `A` must be the accumulator's aggregation,
  /// and x the first column.
  template <Aggregation A>
  [[gnu::always_inline, gnu::flatten]] bool tryAggregate(const WholeLog& window, typename A::Aggregate& out) {
    using Aggregate = typename A::Aggregate;
    if (window.head > frontEnd_ || window.tail - backEnd_ > 1) return false;
    out = *reinterpret_cast<Aggregate*>(back_.data());
    if (window.tail != backEnd_) {
      backEnd_ = window.tail;
      project<typename A::Value>(window.log.eventIn(window.newest).samples({0, field_.inputs.y}), 0,
                                 [&](const auto& value) { append(A{}, out, value); });
      *reinterpret_cast<Aggregate*>(back_.data()) = out;
    }
    if (window.head == frontEnd_) return true;
    const auto* suffixes = reinterpret_cast<const Aggregate*>(front_.get());
    out = A{}.combine(suffixes[static_cast<std::size_t>(window.head - frontBegin_)], out);
    return true;
  }

 private:
  static constexpr std::size_t kBlock = 1024;
  static constexpr std::size_t kShortWindow = 4 * kBlock;

  void rebuild(const EventLog& log, Position head, Position tail);
  void slideBlocks(const EventLog& log, Position from, Position to);
  void appendRange(const EventLog& log, Position from, Position to, double* into) const;
  double* blockAt(Position position) const;

  Position frontEnd_ = 0;
  Position backEnd_ = 0;
  Position frontBegin_ = 0;
  std::unique_ptr<double[]> front_;
  std::array<double, kLargestFlatAggregate> back_;
  std::size_t frontCapacity_ = 0;
  const Field& field_;
  const Part& part_;
  std::size_t doubles_;

  /// A ring with an aggregate for each block before `blocksEnd_`. Those before `suffixesEnd_` have been turned into
  /// suffixes that reach to there, and one more, after the ring, has the others together.
  std::unique_ptr<double[]> blocks_;
  std::size_t blockCapacity_ = 0;
  Position suffixesEnd_ = 0;
  Position blocksEnd_ = 0;
};

}  // namespace windrow::engine
