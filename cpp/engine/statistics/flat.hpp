#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>

#include "engine/kernels/over_ranges.hpp"
#include "engine/state/columns.hpp"
#include "windrow/algorithms/daba_lite.hpp"
#include "windrow/algorithms/lazy_two_stacks.hpp"

/// Makes a statistic, for every kind of window and history, out of an aggregation whose aggregate is a few doubles.
/// It must commute, or go by the times of its values. `A::Accumulator` names the aggregation whose state it shares.
namespace windrow::engine {

/// In doubles.
inline constexpr std::size_t kLargestFlatAggregate = 16;

/// Snapshots hold a flat aggregate as its doubles, in order.
class FlatPartBase : public Part {
 public:
  void destroy(void* /*at*/) const override {}

  void save(const void* from, Writer& writer) const override {
    for (std::size_t i = 0; i < bytes() / sizeof(double); ++i) writer.f64(static_cast<const double*>(from)[i]);
  }

  void load(void* into, Reader& reader) const override {
    for (std::size_t i = 0; i < bytes() / sizeof(double); ++i) static_cast<double*>(into)[i] = reader.f64();
  }
};

template <Aggregation A>
class FlatPart final : public FlatPartBase {
  using Aggregate = typename A::Aggregate;
  static_assert(std::is_trivially_copyable_v<Aggregate> && sizeof(Aggregate) % sizeof(double) == 0 &&
                sizeof(Aggregate) <= kLargestFlatAggregate * sizeof(double));

 public:
  std::size_t bytes() const override { return sizeof(Aggregate); }
  void construct(void* at) const override { new (at) Aggregate(A{}.empty()); }
  void append(void* into, const Events& events) const override {
    appendEvents(A{}, *static_cast<Aggregate*>(into), events);
  }
  void absorb(void* into, const void* newer) const override {
    windrow::absorb(A{}, *static_cast<Aggregate*>(into), *static_cast<const Aggregate*>(newer));
  }
};

template <Aggregation A>
class StacksColumn final : public Column {
 public:
  using Stacks = LazyTwoStacks<A>;

  Stacks& stacks() { return stacks_; }
  [[gnu::always_inline]] typename A::Aggregate aggregate(const Columns& columns) {
    return stacks_.aggregate(columns.log, columns.log.head(), columns.tail);
  }
  void aggregate(const Columns& columns, void* out) override { new (out) typename A::Aggregate(aggregate(columns)); }
  void reserve(std::size_t length) override { stacks_.reserve(length); }

  double roomFor(std::size_t length, std::size_t more) const override {
    const std::size_t suffixes = length < Stacks::kShortWindow ? std::min(length + more, Stacks::kShortWindow) : 0;
    const std::size_t blocks = more / Stacks::kBlock;
    return 4.0 * sizeof(typename A::Aggregate) * static_cast<double>(suffixes + blocks);
  }

 private:
  Stacks stacks_;
};

template <Aggregation A>
class DabaColumn final : public Column {
 public:
  void insert(const Events& events) override {
    for (std::size_t i = 0; i < events.size; ++i) {
      typename A::Aggregate element = A{}.empty();
      project<typename A::Value>(events, i, [&](const auto& value) { element = A{}.unit(value); });
      daba_.pushAggregate(element);
    }
  }
  void evict(const Events& events) override {
    for (std::size_t i = 0; i < events.size; ++i) daba_.pop();
  }
  void aggregate(const Columns& /*columns*/, void* out) override { new (out) typename A::Aggregate(daba_.aggregate()); }
  double roomFor(std::size_t /*length*/, std::size_t more) const override { return daba_.roomFor(more); }

 private:
  DabaLite<A> daba_;
};

template <Aggregation A>
inline constexpr Accumulator kFlatAccumulator{
    true, [](const Settings&) -> std::unique_ptr<Part> { return std::make_unique<FlatPart<A>>(); },
    [](const Settings& settings) -> std::unique_ptr<Column> {
      if (settings.daba) return std::make_unique<DabaColumn<A>>();
      return std::make_unique<StacksColumn<A>>();
    },
    &kernels::overRanges<A>};

/// An aggregation may have a `ddof` member, and a `finalize` that also takes a `Reading`.
template <class A>
[[gnu::always_inline]] inline double finalizeFlat(const typename A::Aggregate& aggregate, const Request& request,
                                                  Reading reading) {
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
  using Shared = typename A::Accumulator;
  using Value = typename A::Value;
  return {name,
          kMerges | traits | (std::is_same_v<Value, Pair> ? kTakesPairs : 0U) |
              (std::is_same_v<Value, Timed> ? kTakesTimes : 0U),
          &kFlatAccumulator<Shared>,
          [](Columns& columns, const Request& request) {
            if (columns.late) [[unlikely]] {
              return Columns::readFlat(columns, request);
            }
            const auto aggregate = columns.column<StacksColumn<Shared>>(request).aggregate(columns);
            return finalizeFlat<A>(aggregate, request, columns.orderedReading());
          },
          [](const void* part, const Request& request, Reading reading) {
            return finalizeFlat<A>(*static_cast<const typename A::Aggregate*>(part), request, reading);
          }};
}

}  // namespace windrow::engine
