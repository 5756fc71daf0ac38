#pragma once

#include <cmath>
#include <cstddef>

namespace windrow {

enum class Interpolation { kLinear, kLower, kHigher, kNearest, kMidpoint };

/// Where a quantile falls among `count` sorted values, as pandas reckons it: at `rank`, or `fraction` of the way from
/// there to the next.
struct QuantileRank {
  std::size_t rank;
  double fraction;

  QuantileRank(double quantile, std::size_t count, Interpolation interpolation) {
    const double position = quantile * static_cast<double>(count - 1);
    rank = static_cast<std::size_t>(position);
    fraction = position - static_cast<double>(rank);
    if (fraction == 0 || interpolation == Interpolation::kLinear) return;
    const bool nearerAbove = fraction > 0.5 || (fraction == 0.5 && rank % 2 == 1);
    if (interpolation == Interpolation::kHigher || (interpolation == Interpolation::kNearest && nearerAbove)) ++rank;
    fraction = interpolation == Interpolation::kMidpoint ? 0.5 : 0;
  }

  double between(double low, double high) const {
    if (fraction == 0 || low == high) return low;
    const double gap = high - low;
    return std::isfinite(gap) ? low + gap * fraction : low * (1 - fraction) + high * fraction;
  }
};

}  // namespace windrow
