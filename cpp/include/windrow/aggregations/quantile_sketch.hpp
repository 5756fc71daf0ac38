#pragma once

#include <algorithm>
#include <cmath>

#include "windrow/aggregations/extremes.hpp"
#include "windrow/containers/log_histogram.hpp"

namespace windrow {

/// A DDSketch (Masson, Rim and Lee) whose buckets are sparse and never collapse. The answer is within `accuracy`,
/// relative, of the value at rank floor(quantile * (n - 1)), and never outside [min, max]. Merging loses nothing.
/// NaN of nothing, or if any value is NaN.
struct QuantileSketch {
  using Value = double;
  struct Aggregate {
    LogHistogram histogram;
    double min = Min::empty();
    double max = Max::empty();
  };
  using Output = double;
  static constexpr bool kCommutative = true;

  LogScale scale{0.01};
  double quantile = 0.5;

  static Aggregate empty() { return {}; }
  Aggregate unit(double x) const {
    Aggregate a;
    append(a, x);
    return a;
  }
  static Aggregate combine(Aggregate a, const Aggregate& b) {
    absorb(a, b);
    return a;
  }
  double finalize(const Aggregate& a) const { return estimate(a.histogram, a.min, a.max); }

  void append(Aggregate& into, double x) const {
    into.histogram.add(scale.bucketOf(x));
    into.min = Min::combine(into.min, x);
    into.max = Max::combine(into.max, x);
  }

  static void absorb(Aggregate& into, const Aggregate& other) {
    into.histogram.merge(other.histogram);
    into.min = Min::combine(into.min, other.min);
    into.max = Max::combine(into.max, other.max);
  }

  double estimate(const LogHistogram& histogram, double min, double max) const {
    if (histogram.total() == 0 || !(min <= max)) return kNaN;
    const double highestRank = histogram.total() - 1;
    const double rank = std::floor(quantile * highestRank);
    if (rank == 0) return min;
    if (rank == highestRank) return max;
    return std::clamp(scale.valueOf(histogram.bucketAt(rank)), min, max);
  }
};

}  // namespace windrow
