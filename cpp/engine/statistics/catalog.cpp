#include "engine/statistics/catalog.hpp"

#include <array>

#include "engine/kernels/kernels.hpp"
#include "engine/statistics/approximate_distinct.hpp"
#include "engine/statistics/approximate_quantiles.hpp"
#include "engine/statistics/counted.hpp"
#include "engine/statistics/decayed.hpp"
#include "engine/statistics/flat.hpp"
#include "engine/statistics/frequencies.hpp"
#include "engine/statistics/histogram.hpp"
#include "engine/statistics/quantiles.hpp"
#include "engine/statistics/time_weighted.hpp"
#include "windrow/aggregations/covariance.hpp"
#include "windrow/aggregations/extremes.hpp"
#include "windrow/aggregations/first_last.hpp"
#include "windrow/aggregations/shape.hpp"
#include "windrow/aggregations/time_of_extreme.hpp"
#include "windrow/aggregations/variance.hpp"
#include "windrow/aggregations/weighted.hpp"

namespace windrow::engine {
namespace {

/// Snapshots hold accumulators in the order in which they first appear here, and flat ones must come before the others.
/// So a new one goes at the end of its kind.
constexpr std::array kStatistics{
    counted<countOf>("count").withKernel(kernels::count),
    counted<rateOf>("rate", kNeedsDuration).underDecay(decayed::rate),
    flat<Sum>("sum").withKernel(kernels::sum),
    flat<CountedMean>("mean").withKernel(kernels::mean).underDecay(decayed::mean),
    flat<NaNOfNothing<Min>>("min").withKernel(kernels::min),
    flat<NaNOfNothing<Max>>("max").withKernel(kernels::max),
    flat<First>("first"),
    flat<Last>("last"),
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
    approximateQuantile("approxP"),
    approximateDistinct("approxDistinct"),
    exactQuantile("p").withKernel(kernels::quantile),
    frequencies("distinct"),
    frequencies("topK", kIsList),
    timeWeightedMean("timeWeightedMean"),
    rank("rank"),
    histogram("histogram"),
};

static_assert(kStatistics.size() <= 64, "A plan has a bit for each.");

/// `count` and `rate` have no accumulator. Under UBSan, GCC cannot compare a pointer with null at compile time.
template <std::size_t kIndex>
consteval bool isInStacks() {
  if constexpr (kIndex < 2) {
    return true;
  } else {
    return kStatistics[kIndex].accumulator->isFlat();
  }
}

/// Each statistic that is wanted costs its own few instructions, and any other one test.
template <std::size_t kIndex = 0>
[[gnu::always_inline]] inline void readFrom(const Plan& plan, const Columns& columns, const WholeLog& window,
                                            std::uint64_t wanted, double* out) {
  if constexpr (isInStacks<kIndex>()) {
    constexpr Statistic::ReadStacks kRead = kStatistics[kIndex].readStacks;
    if ((wanted >> kIndex & 1U) != 0) {
      const Plan::Place place = plan.placeOf[kIndex];
      out[place.result] = kRead(columns[place.column], window);
      if (wanted >> kIndex == 1) return;
    }
    readFrom<kIndex + 1>(plan, columns, window, wanted, out);
  }
}

}  // namespace

Catalog catalog() {
  // Without the functions that are inlined below, which would else be compiled twice.
  static constexpr auto kListed = [] {
    auto listed = kStatistics;
    for (Statistic& statistic : listed) statistic.readStacks = nullptr;
    return listed;
  }();
  return kListed;
}

void readStacks(const Plan& plan, const Columns& columns, const EventLog& log, double elapsed, std::uint64_t wanted,
                double* out) {
  const WholeLog window{log,           log.head(), log.tail(), log.newest(), static_cast<double>(log.size()),
                        plan.settings, elapsed};
  readFrom(plan, columns, window, wanted, out);
}

}  // namespace windrow::engine
