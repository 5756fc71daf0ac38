#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "windrow/aggregation.hpp"

/// Statistics by their definitions, in long doubles.
namespace windrow::test {

using Values = std::span<const double>;

/// Equal, both NaN, or within `tolerance` of the larger of `expected` and `scale`.
inline testing::AssertionResult isClose(double actual, double expected, double tolerance = 0, double scale = 0) {
  if (actual == expected || (std::isnan(actual) && std::isnan(expected)) ||
      (std::isfinite(expected) && std::abs(actual - expected) <= tolerance * std::max(std::abs(expected), scale))) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "got " << actual << ", expected " << expected;
}

namespace reference {

inline long double total(Values xs, long double origin = 0) {
  long double sum = 0;
  for (const double x : xs) sum += x - origin;
  return sum;
}

inline double count(Values xs) { return static_cast<double>(xs.size()); }
inline double sum(Values xs) { return static_cast<double>(total(xs)); }
inline double mean(Values xs) { return static_cast<double>(total(xs) / count(xs)); }

inline bool hasNaN(Values xs) {
  return std::any_of(xs.begin(), xs.end(), [](double x) { return std::isnan(x); });
}
inline double min(Values xs) { return hasNaN(xs) ? kNaN : *std::min_element(xs.begin(), xs.end()); }
inline double max(Values xs) { return hasNaN(xs) ? kNaN : *std::max_element(xs.begin(), xs.end()); }

inline double lowerMedian(Values xs) {
  if (hasNaN(xs)) return kNaN;
  std::vector<double> all(xs.begin(), xs.end());
  const auto middle = all.begin() + (std::ssize(all) - 1) / 2;
  std::nth_element(all.begin(), middle, all.end());
  return *middle;
}

/// The sum of (x - mean)^power * (y - mean). The first values are taken off first, which is exact for 1e9 + noise.
inline double comoment(Values xs, Values ys, int power = 1) {
  const long double xOffset = total(xs, xs[0]) / count(xs);
  const long double yOffset = total(ys, ys[0]) / count(ys);
  long double sum = 0;
  for (std::size_t i = 0; i < xs.size(); ++i) {
    long double term = (static_cast<long double>(ys[i]) - ys[0]) - yOffset;
    for (int k = 0; k < power; ++k) term *= (static_cast<long double>(xs[i]) - xs[0]) - xOffset;
    sum += term;
  }
  return static_cast<double>(sum);
}

inline double covariance(Values xs, Values ys) { return comoment(xs, ys) / (count(xs) - 1); }
inline double variance(Values xs) { return covariance(xs, xs); }
inline double deviation(Values xs) { return std::sqrt(variance(xs)); }

}  // namespace reference
}  // namespace windrow::test
