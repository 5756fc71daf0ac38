#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

#include "engine/kernels/over_ranges.hpp"
#include "engine/state/stacks_follower.hpp"

/// Makes a statistic, for every kind of window and history, out of an aggregation whose aggregate is a few doubles.
/// It must commute, or go by the times of its values. `A::Accumulator` names the aggregation whose state it shares.
namespace windrow::engine {

template <Aggregation A>
class FlatPart final : public Part {
  using Aggregate = typename A::Aggregate;
  static_assert(std::is_trivially_copyable_v<Aggregate> && sizeof(Aggregate) % sizeof(double) == 0 &&
                sizeof(Aggregate) <= kLargestFlatAggregate * sizeof(double));

 public:
  std::size_t bytes() const override { return sizeof(Aggregate); }
  void construct(void* at) const override { new (at) Aggregate(A{}.empty()); }
  void append(void* into, const Samples& events) const override { appendSamples(A{}, of(into), events); }

  void appendEach(std::byte* const* rows, std::size_t offset, const Samples& given) const override {
    // A copy stays in registers, where the stores below could not be proved to leave the original alone.
    const Samples events = given;
    for (std::size_t i = 0; i < events.size; ++i) {
      project<typename A::Value>(events, i, [&](const auto& value) {
        Aggregate& into = of(rows[i] + offset);
        if constexpr (requires { A::appendWithoutBranch(into, value); }) {
          A::appendWithoutBranch(into, value);
        } else {
          windrow::append(A{}, into, value);
        }
      });
    }
  }

  void absorb(void* into, const void* newer) const override { windrow::absorb(A{}, of(into), of(newer)); }

  // An aggregation may have these too.

  void join(void* into, const void* peer) const override {
    if constexpr (requires { &A::join; }) {
      A::join(of(into), of(peer));
    } else {
      absorb(into, peer);
    }
  }

  void import(void* into, const void* newer, double sources) const override {
    if constexpr (requires { &A::imported; }) {
      windrow::absorb(A{}, of(into), A::imported(of(newer), sources));
    } else {
      absorb(into, newer);
    }
  }

  void load(void* into, ByteReader& reader) const override {
    if constexpr (requires { &A::loadOlder; }) {
      if (reader.version < ByteReader::kNewestVersion) return A::loadOlder(of(into), reader);
    }
    Part::load(into, reader);
    if constexpr (requires { &A::imported; }) {
      if (reader.isPartial) of(into) = A::imported(of(into), kInfinity);
    }
  }

 private:
  static Aggregate& of(void* part) { return *static_cast<Aggregate*>(part); }
  static const Aggregate& of(const void* part) { return *static_cast<const Aggregate*>(part); }
};

template <Aggregation A>
void suffixesOf(const Samples& events, void* suffix, void* out) {
  const A a;
  typename A::Aggregate running = *static_cast<typename A::Aggregate*>(suffix);
  auto* suffixes = static_cast<typename A::Aggregate*>(out);
  std::size_t left = events.size;
  if constexpr (requires { a.prependAll(std::span(events.values, left), running, suffixes); }) {
    if (events.complete) a.prependAll(std::span(events.values, std::exchange(left, 0)), running, suffixes);
  }
  while (left-- > 0) {
    project<typename A::Value>(events, left, [&](const auto& value) { prepend(a, value, running); });
    suffixes[left] = running;
  }
  *static_cast<typename A::Aggregate*>(suffix) = running;
}

template <Aggregation A>
consteval Accumulator flatAccumulator() {
  Accumulator accumulator{
      Accumulator::kFlat,
      [](const Settings&, Accumulator::Buckets) -> std::unique_ptr<Part> { return std::make_unique<FlatPart<A>>(); },
      nullptr, &suffixesOf<A>};
  if constexpr (requires { A::kStretch; }) accumulator.stretch = A::kStretch;
  // `rolling` has no keys to take together, and no column that breaks ties.
  if constexpr (!std::is_same_v<typename A::Aggregate, Sample>) accumulator.overRanges = &kernels::overRanges<A>;
  return accumulator;
}

template <Aggregation A>
inline constexpr Accumulator kFlatAccumulator = flatAccumulator<A>();

/// An aggregation may have a `ddof` member, and a `finalize` that also takes a `ReadContext`.
template <class A>
[[gnu::always_inline]] inline double finalizeFlat(const void* part, const Request& request,
                                                  const ReadContext& context) {
  const auto& aggregate = *static_cast<const typename A::Aggregate*>(part);
  A a;
  if constexpr (requires { a.ddof; }) a.ddof = request.settings->ddof;
  if constexpr (requires { a.finalize(aggregate, context); }) {
    return a.finalize(aggregate, context);
  } else {
    return a.finalize(aggregate);
  }
}

template <Aggregation A>
[[gnu::always_inline]] inline bool tryAggregateOf(Follower* follower, const WholeLog& window, void* aggregate) {
  return static_cast<StacksFollower*>(follower)->tryAggregate<A>(window, *new (aggregate) typename A::Aggregate);
}

template <class A>
constexpr Statistic flat(const char* name, unsigned traits = 0) {
  using State = typename A::Accumulator;
  using Value = typename A::Value;
  return {name,
          traits | kMerges | (std::is_same_v<Value, Pair> ? kTakesPairs : 0U) |
              (std::is_same_v<Value, Timed> || std::is_same_v<Value, Sample> ? kTakesTimes : 0U),
          &kFlatAccumulator<State>, &finalizeFlat<A>, &tryAggregateOf<State>};
}

}  // namespace windrow::engine
