#include "engine/statistics/catalog.hpp"

#include <array>
#include <bit>
#include <type_traits>
#include <utility>

#include "engine/kernels/kernels.hpp"
#include "engine/statistics/approximate_distinct.hpp"
#include "engine/statistics/approximate_quantiles.hpp"
#include "engine/statistics/counted.hpp"
#include "engine/statistics/decayed.hpp"
#include "engine/statistics/flat.hpp"
#include "engine/statistics/frequencies.hpp"
#include "engine/statistics/histogram.hpp"
#include "engine/statistics/ordered_ends.hpp"
#include "engine/statistics/quantiles.hpp"
#include "engine/statistics/stretches.hpp"
#include "windrow/aggregations/covariance.hpp"
#include "windrow/aggregations/extremes.hpp"
#include "windrow/aggregations/first_last.hpp"
#include "windrow/aggregations/shape.hpp"
#include "windrow/aggregations/time_of_extreme.hpp"
#include "windrow/aggregations/variance.hpp"
#include "windrow/aggregations/weighted.hpp"
#include "windrow/aggregations/weighted_variance.hpp"

namespace windrow::engine {
namespace {

/// Snapshots hold accumulators in the order in which they first appear here, and flat ones must come before the others.
/// So a new one goes at the end of its kind.
constexpr std::array kStatistics{
    counted<countOf>("count").withKernel(kernels::count),
    counted<rateOf>("rate", kNeedsDuration).underDecay(decayed::rate),
    flat<Sum>("sum").withKernel(kernels::sum),
    flat<CountedMean>("mean", kFillsFromLast).withKernel(kernels::mean).underDecay(decayed::mean),
    flat<Rises>("sum").as(Statistic::kOfRises),
    flat<MeanRise>("mean", kFillsFromLast).as(Statistic::kOfRises),
    flat<RiseRate>("sumRate", kNeedsDuration).as(Statistic::kOfRises),
    flat<NaNOfNothing<Min>>("min", kFillsFromLast).withKernel(kernels::min),
    flat<NaNOfNothing<Max>>("max", kFillsFromLast).withKernel(kernels::max),
    flat<First>("first", kFillsFromLast),
    flat<EndByArrival<false>>("first", kFillsFromLast).as(Statistic::kByArrival),
    flat<EndByColumn<false>>("first", kFillsFromLast).as(Statistic::kByColumn),
    flat<Last>("last", kFillsFromLast),
    flat<EndByArrival<true>>("last", kFillsFromLast).as(Statistic::kByArrival),
    flat<EndByColumn<true>>("last", kFillsFromLast).as(Statistic::kByColumn),
    flat<Variance>("variance").withKernel(kernels::variance).underDecay(decayed::variance),
    flat<Std>("std").withKernel(kernels::standardDeviation).underDecay(decayed::deviation),
    flat<Skew>("skew"),
    flat<Kurtosis>("kurtosis"),
    flat<TimeOfMin>("timeOfMin"),
    flat<TimeOfMax>("timeOfMax"),
    flat<Covariance>("covariance").underDecay(decayed::covariance),
    flat<Correlation>("correlation").underDecay(decayed::correlation),
    flat<Slope>("slope"),
    flat<Intercept>("intercept"),
    flat<WeightedMean>("weightedMean"),
    flat<SumY>("sumY"),
    flat<SumXY>("sumXY"),
    flat<SumRate>("sumRate", kNeedsDuration).withKernel(kernels::sumRate).underDecay(decayed::sumRate),
    flat<Sem>("sem").withKernel(kernels::standardError),
    flat<WeightedStd>("weightedStd"),
    approximateQuantile("approxP"),
    approximateDistinct("approxDistinct"),
    exactQuantile("p").withKernel(kernels::quantile),
    frequencies("distinct"),
    frequencies("topK", kIsList),
    ofHolds("timeWeightedMean", &HoldsPart::mean, kOfOneSeries),
    ofHolds("integral", &HoldsPart::integral),
    rank("rank"),
    histogram("histogram"),
};

static_assert(kStatistics.size() <= 64, "A plan has a bit for each.");

/// Under UBSan, GCC cannot compare pointers at compile time, but it can compare types.
template <std::size_t kIndex>
using AccumulatorOf = std::integral_constant<const Accumulator*, kStatistics[kIndex].accumulator>;

template <std::size_t kIndex>
consteval bool hasAccumulator() {
  return !std::is_same_v<AccumulatorOf<kIndex>, std::integral_constant<const Accumulator*, nullptr>>;
}

template <std::size_t kIndex>
consteval bool isInStacks() {
  if constexpr (hasAccumulator<kIndex>()) return kStatistics[kIndex].accumulator->isFlat();
  return true;
}

/// The bits of the statistics that have the accumulator of this one.
template <std::size_t kIndex, std::size_t... kAll>
consteval std::uint64_t sharersWith(std::index_sequence<kAll...> /*all*/) {
  return ((std::uint64_t{std::is_same_v<AccumulatorOf<kIndex>, AccumulatorOf<kAll>>} << kAll) | ...);
}

/// Unrolls the catalog, so that each accumulator that is wanted costs its own few instructions, and any other one test.
struct StacksReader {
  const Plan& plan;
  const Followers& followers;
  WholeLog window;
  double* out;

  template <std::size_t kIndex = 0>
  [[gnu::always_inline]] bool tryFrom(std::uint64_t wanted) const {
    constexpr std::uint64_t kSharers = sharersWith<kIndex>(std::make_index_sequence<kStatistics.size()>());
    constexpr Statistic::Variant kVariant = kStatistics[kIndex].variant;
    constexpr bool kMayBeWanted = kVariant == Statistic::kPlain || kVariant == Statistic::kByArrival;
    if constexpr (kMayBeWanted && std::countr_zero(kSharers) == kIndex) {
      if ((wanted & kSharers) != 0) {
        std::array<double, kLargestFlatAggregate> aggregate{};
        if constexpr (hasAccumulator<kIndex>()) {
          constexpr Statistic::TryAggregate kTryAggregate = kStatistics[kIndex].tryAggregate;
          if (!kTryAggregate(followers[plan.placeOf[kIndex].field], window, aggregate.data())) return false;
        }
        finalize<kSharers>(wanted, aggregate.data());
        wanted &= ~kSharers;
        if (wanted == 0) return true;
      }
    }
    if constexpr (isInStacks<kIndex + 1>()) return tryFrom<kIndex + 1>(wanted);
    return true;
  }

  template <std::uint64_t kBits>
  [[gnu::always_inline]] void finalize(std::uint64_t wanted, const void* aggregate) const {
    constexpr std::size_t kIndex = std::countr_zero(kBits);
    constexpr Statistic::Finalize kFinalize = kStatistics[kIndex].finalize;
    if ((wanted >> kIndex & 1U) != 0) {
      Request request{};
      request.settings = &plan.settings;
      out[plan.placeOf[kIndex].result] = kFinalize(aggregate, request, window.context());
    }
    if constexpr (!std::has_single_bit(kBits)) finalize<kBits&(kBits - 1)>(wanted, aggregate);
  }
};

}  // namespace

Catalog catalog() {
  // Without the functions that are inlined below, which would else be compiled twice.
  static constexpr auto kListed = [] {
    auto listed = kStatistics;
    for (Statistic& statistic : listed) statistic.tryAggregate = nullptr;
    return listed;
  }();
  return kListed;
}

[[gnu::flatten]] bool tryReadStacks(const Plan& plan, const Followers& followers, const EventLog& log, double elapsed,
                                    std::uint64_t wanted, double* out) {
  const WholeLog window{log, log.head(), log.tail(), log.newestCell(), elapsed};
  return StacksReader{plan, followers, window, out}.tryFrom(wanted);
}

}  // namespace windrow::engine
