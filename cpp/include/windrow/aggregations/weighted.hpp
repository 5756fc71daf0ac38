#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

#include "windrow/aggregations/sum.hpp"

namespace windrow {

/// A product and its rounding error (Dekker). WebAssembly has no fused multiply-add to find it with. Near the largest
/// doubles the error is not finite.
template <class T>
Compensated<T> splitProduct(T a, T b) {
  const auto upperHalf = [](T x) {
    const T scaled = x * 134217729.0;  // 2^27 + 1
    return scaled - (scaled - x);
  };
  const T product = a * b;
  const T aHigh = upperHalf(a);
  const T bHigh = upperHalf(b);
  const T aLow = a - aHigh;
  const T bLow = b - bHigh;
  return {product, ((aHigh * bHigh - product) + aHigh * bLow + aLow * bHigh) + aLow * bLow};
}

inline Sum::Aggregate exactProduct(double a, double b) {
  const auto [product, error] = splitProduct(a, b);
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

  /// Appends some of the first pairs at once, and gives how many. It stops short of any that is not finite.
  static std::size_t appendSome(Aggregate& into, std::span<const double> xs, std::span<const double> ys) {
    std::size_t done = 0;
    while (done + 2 <= xs.size()) {
      Compensated<simd::F64x2> y;
      Compensated<simd::F64x2> xy;
      std::size_t i = done;
      for (const std::size_t end = std::min(i + 2 * Sum::Aggregate::kLooseRun, xs.size()); i + 2 <= end; i += 2) {
        y.addLoosely(simd::load(&ys[i]));
        xy.addLoosely(splitProduct(simd::load(&xs[i]), simd::load(&ys[i])));
      }
      if (simd::any(simd::isNaN((y.error + xy.error) * 0))) break;
      const auto lane = [&](int k) { return Aggregate{{y.rounded[k], y.error[k]}, {xy.rounded[k], xy.error[k]}}; };
      absorb(into, lane(0));
      absorb(into, lane(1));
      done = i;
    }
    return done;
  }

  [[gnu::noinline]] static void absorb(Aggregate& into, const Aggregate& newer) { into = combine(into, newer); }
};

struct SumY : WeightedMean {
  static double finalize(const Aggregate& a) { return Sum::finalize(a.y); }
};

struct SumXY : WeightedMean {
  static double finalize(const Aggregate& a) { return Sum::finalize(a.xy); }
};

}  // namespace windrow
