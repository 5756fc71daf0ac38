#pragma once

#include <cmath>

#include "windrow/aggregations/variance.hpp"

namespace windrow {

/// The root of Σw(x - mean)² / Σw, with y as the weight. Only squares are added, as in `Variance`. A weight of 0 leaves
/// its value out, and a negative one makes it NaN, as does nothing.
struct WeightedStd {
  using Accumulator = WeightedStd;
  using Value = Pair;
  struct Aggregate {
    double weight = 0;
    Centre centre;
    double squares = 0;
  };
  using Output = double;
  static constexpr bool kCommutative = true;

  static Aggregate empty() { return {}; }
  static Aggregate unit(const Pair& p) {
    if (p.y == 0) return {};
    return {p.y > 0 ? p.y : kNaN, {p.x, 0}, ownDeviation(p.x)};
  }

  static Aggregate combine(const Aggregate& a, const Aggregate& b) {
    if (a.weight == 0) return b;
    if (b.weight == 0) return a;
    // The mean stays with the heavier, so that a light outlier takes no digits from it.
    const Aggregate& heavy = a.weight >= b.weight ? a : b;
    const Aggregate& light = a.weight >= b.weight ? b : a;
    const double weight = a.weight + b.weight;
    const double distance = heavy.centre.distanceTo(light.centre);
    const double shift = distance * (light.weight / weight);
    return {weight, heavy.centre.moved(shift), a.squares + b.squares + distance * shift * heavy.weight};
  }

  static double finalize(const Aggregate& a) { return std::sqrt(a.squares / a.weight); }
};

}  // namespace windrow
