#pragma once

#include <cmath>

#include "windrow/aggregations/variance.hpp"

namespace windrow {

/// Sums of the second, third and fourth powers of deviations, merged by Pébay's formulas.
/// Finalizes to the bias-corrected skew: NaN on equal values or fewer than three.
struct Skew {
  using Accumulator = Skew;
  using Value = double;
  struct Aggregate {
    double count = 0;
    Centre centre;
    double m2 = 0;
    double m3 = 0;
    double m4 = 0;
  };
  using Output = double;
  static constexpr bool kCommutative = true;

  static Aggregate empty() { return {}; }
  static Aggregate unit(double x) { return {1, {x, 0}, ownDeviation(x), 0, 0}; }

  static Aggregate combine(const Aggregate& a, const Aggregate& b) {
    if (a.count == 0) return b;
    if (b.count == 0) return a;
    const double count = a.count + b.count;
    const double distance = a.centre.distanceTo(b.centre);
    const double step = distance / count;
    const double toA = -step * b.count;
    const double toB = step * a.count;
    const double between = -toA * toB * count;
    return {count, a.centre.moved(-toA), a.m2 + b.m2 + between,
            a.m3 + b.m3 + 3 * (toA * a.m2 + toB * b.m2) + between * step * (a.count - b.count),
            a.m4 + b.m4 + 4 * (toA * a.m3 + toB * b.m3) + 6 * (toA * toA * a.m2 + toB * toB * b.m2) +
                between * (toA * toA + toA * toB + toB * toB)};
  }

  [[gnu::always_inline, gnu::flatten]] static void append(Aggregate& into, double x) { into = combine(into, unit(x)); }

  static double finalize(const Aggregate& a) {
    const double n = a.count;
    if (n < 3 || a.m2 == 0) return kNaN;
    return a.m3 / a.m2 / std::sqrt(a.m2) * (n * std::sqrt(n - 1) / (n - 2));
  }
};

/// Bias-corrected excess kurtosis: NaN on equal values or fewer than four.
struct Kurtosis : Skew {
  static double finalize(const Aggregate& a) {
    const double n = a.count;
    if (n < 4 || a.m2 == 0) return kNaN;
    return (n - 1) * ((n + 1) * (a.m4 / a.m2 / a.m2 * n - 3) + 6) / ((n - 2) * (n - 3));
  }
};

}  // namespace windrow
