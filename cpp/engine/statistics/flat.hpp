#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <type_traits>

#include "engine/kernels/over_ranges.hpp"
#include "engine/state/statistic.hpp"
#include "windrow/aggregations/first_last.hpp"
#include "windrow/algorithms/daba_lite.hpp"
#include "windrow/algorithms/lazy_two_stacks.hpp"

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
  void append(void* into, const Events& events) const override { appendEvents(A{}, of(into), events); }

  void appendEach(std::byte* const* rows, std::size_t offset, const Events& given) const override {
    // A copy stays in registers, where the stores below could not be proved to leave the original alone.
    const Events events = given;
    for (std::size_t i = 0; i < events.size; ++i) {
      project<typename A::Value>(events, i,
                                 [&](const auto& value) { windrow::append(A{}, of(rows[i] + offset), value); });
    }
  }

  void absorb(void* into, const void* newer) const override { windrow::absorb(A{}, of(into), of(newer)); }

  /// Of keys that tie in time, the least value is first and the greatest last.
  void join(void* into, const void* peer) const override {
    if constexpr (std::is_same_v<A, First> || std::is_same_v<A, Last>) {
      if (rankOf(of(peer).value) < rankOf(of(into).value)) {
        of(into) = A::combine(of(peer), of(into));
        return;
      }
    }
    absorb(into, peer);
  }

 private:
  static Aggregate& of(void* part) { return *static_cast<Aggregate*>(part); }
  static const Aggregate& of(const void* part) { return *static_cast<const Aggregate*>(part); }

  /// Orders all doubles, with -0 below 0 and NaN above all.
  static std::int64_t rankOf(double x) {
    const auto bits = std::bit_cast<std::int64_t>(std::isnan(x) ? kNaN : x);
    return bits < 0 ? bits ^ INT64_MAX : bits;
  }
};

template <Aggregation A>
class StacksColumn final : public Column {
 public:
  [[gnu::always_inline]] typename A::Aggregate aggregate(const EventLog& log, Position head, Position tail) {
    return stacks_.aggregate(log, head, tail);
  }
  void aggregate(const EventLog& log, Position head, Position tail, void* out) override {
    new (out) typename A::Aggregate(aggregate(log, head, tail));
  }

 private:
  LazyTwoStacks<A> stacks_;
};

/// The window has it catch up after every event, so no one call has more than that event's work.
template <Aggregation A>
class DabaColumn final : public Column {
 public:
  void aggregate(const EventLog& log, Position head, Position tail, void* out) override {
    while (daba_.size() > 0 && end_ - daba_.size() < head) daba_.pop();
    for (end_ = std::max(end_, head); end_ < tail; ++end_) {
      typename A::Aggregate element = A{}.empty();
      log.append(A{}, element, end_);
      daba_.pushAggregate(element);
    }
    if (out != nullptr) new (out) typename A::Aggregate(daba_.aggregate());
  }
  double roomFor(std::size_t more) const override { return daba_.roomFor(more); }

 private:
  DabaLite<A> daba_;
  Position end_ = 0;
};

template <Aggregation A>
inline constexpr Accumulator kFlatAccumulator{
    Accumulator::kFlat, [](const Settings&) -> std::unique_ptr<Part> { return std::make_unique<FlatPart<A>>(); },
    [](const Settings&) -> std::unique_ptr<Column> { return std::make_unique<StacksColumn<A>>(); },
    []() -> std::unique_ptr<Column> { return std::make_unique<DabaColumn<A>>(); }, &kernels::overRanges<A>};

/// An aggregation may have a `ddof` member, and a `finalize` that also takes a `Reading`.
template <class A>
[[gnu::always_inline]] inline double finalizeFlat(const typename A::Aggregate& aggregate, const Request& request,
                                                  const Reading& reading) {
  A a;
  if constexpr (requires { a.ddof; }) a.ddof = request.settings->ddof;
  if constexpr (requires { a.finalize(aggregate, reading); }) {
    return a.finalize(aggregate, reading);
  } else {
    return a.finalize(aggregate);
  }
}

template <class A>
constexpr Statistic flat(const char* name, unsigned traits = 0) {
  using State = typename A::Accumulator;
  using Value = typename A::Value;
  return {name,
          traits | kMerges | (std::is_same_v<Value, Pair> ? kTakesPairs : 0U) |
              (std::is_same_v<Value, Timed> ? kTakesTimes : 0U),
          &kFlatAccumulator<State>,
          [](const void* part, const Request& request, const Reading& reading) {
            return finalizeFlat<A>(*static_cast<const typename A::Aggregate*>(part), request, reading);
          },
          [](Column* column, const EventLog& log, const Request& request, double count, double seconds) {
            const auto aggregate = static_cast<StacksColumn<State>*>(column)->aggregate(log, log.head(), log.tail());
            return finalizeFlat<A>(aggregate, request, {count, seconds});
          }};
}

}  // namespace windrow::engine
