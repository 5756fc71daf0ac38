#pragma once

#include <cmath>

#include "windrow/aggregations/sum.hpp"

namespace windrow {

/// A product and its rounding error (Dekker). WebAssembly has no fused multiply-add to find it with.
inline Sum::Aggregate exactProduct(double a, double b) {
  const auto upperHalf = [](double x) {
    const double scaled = x * 134217729.0;  // 2^27 + 1
    return scaled - (scaled - x);
  };
  const double product = a * b;
  const double aHigh = upperHalf(a);
  const double bHigh = upperHalf(b);
  const double aLow = a - aHigh;
  const double bLow = b - bHigh;
  const double error = ((aHigh * bHigh - product) + aHigh * bLow + aLow * bHigh) + aLow * bLow;
  return {product, std::isfinite(error) ? error : 0};
}

/// The mean of x with y as its weight, from compensated sums of exact products.
struct WeightedMean {
  using Accumulator = WeightedMean;
  using Value = Pair;
  struct Aggregate {
    Sum::Aggregate y;
    Sum::Aggregate xy;
  };
  using Output = double;
  static constexpr bool kCommutative = true;

  static Aggregate empty() { return {}; }
  static Aggregate unit(const Pair& p) { return {Sum::unit(p.y), exactProduct(p.x, p.y)}; }
  static Aggregate combine(const Aggregate& a, const Aggregate& b) {
    return {Sum::combine(a.y, b.y), Sum::combine(a.xy, b.xy)};
  }
  [[gnu::always_inline]] static void append(Aggregate& into, const Pair& p) {
    Aggregate sums = into;
    sums.y.add(p.y);
    sums.xy.add(exactProduct(p.x, p.y));
    into = sums;
  }
  static double finalize(const Aggregate& a) { return Sum::finalize(a.xy) / Sum::finalize(a.y); }
};

struct SumY : WeightedMean {
  static double finalize(const Aggregate& a) { return Sum::finalize(a.y); }
};

struct SumXY : WeightedMean {
  static double finalize(const Aggregate& a) { return Sum::finalize(a.xy); }
};

}  // namespace windrow
