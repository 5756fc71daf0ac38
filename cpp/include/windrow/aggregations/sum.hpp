#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "windrow/aggregation.hpp"
#include "windrow/simd.hpp"

namespace windrow {

/// A rounded sum and the rounding errors it has shed (Knuth's TwoSum), in a double or in each lane of a vector.
template <class T>
struct Compensated {
  static constexpr std::size_t kLooseRun = 32;

  T rounded{};
  T error{};

  [[gnu::always_inline]] void add(T x) {
    addLoosely(x);
    keepErrorSmall();
  }

  /// The errors are themselves rounded as they add up, which must stay negligible over any number of values.
  [[gnu::always_inline]] void keepErrorSmall() {
    if (simd::any(simd::abs(error) * 0x1p50 > simd::abs(rounded))) [[unlikely]] {
      foldError();
    }
  }

  /// For up to `kLooseRun` values between two calls of `foldError`.
  void addLoosely(T x) {
    const T sum = rounded + x;
    const T taken = sum - rounded;
    error += (rounded - (sum - taken)) + (x - taken);
    rounded = sum;
  }

  [[gnu::always_inline]] void add(const Compensated& other) {
    addLoosely(other);
    keepErrorSmall();
  }

  void addLoosely(const Compensated& other) {
    error += other.error;
    addLoosely(other.rounded);
  }

  void foldError() {
    const T shed = simd::zeroIfNaN(error);
    error = T{};
    addLoosely(shed);
  }
};

/// As accurate as a sum in twice the precision, rounded once. Infinities and NaN follow IEEE 754.
struct Sum {
  using Accumulator = Sum;
  using Value = double;
  using Aggregate = Compensated<double>;
  using Output = double;
  static constexpr bool kCommutative = true;

  static constexpr Aggregate empty() { return {}; }
  static Aggregate unit(double x) { return {x, 0}; }
  static Aggregate combine(Aggregate a, const Aggregate& b) {
    a.add(b);
    return a;
  }
  // The error of an infinite sum is NaN, and means nothing.
  static double finalize(const Aggregate& a) { return std::isnan(a.error) ? a.rounded : a.rounded + a.error; }
  /// `finalize(combine(a, b))`, for less.
  static double finalizeBoth(Aggregate a, const Aggregate& b) {
    a.addLoosely(b);
    return finalize(a);
  }

  [[gnu::always_inline]] static void append(Aggregate& into, double x) {
    // In a copy, which stays in registers.
    Aggregate sum = into;
    sum.add(x);
    into = sum;
  }

  /// Prepends the values, newest first, and writes each suffix.
  static void prependAll(std::span<const double> values, Aggregate& suffix, Aggregate* out) {
    Aggregate running = suffix;
    for (std::size_t i = values.size(); i-- > 0;) {
      running.addLoosely(values[i]);
      if (i % Aggregate::kLooseRun == 0) running.foldError();
      out[i] = running;
    }
    suffix = running;
  }

  static void appendAll(Aggregate& into, std::span<const double> values) {
    Compensated<simd::F64x2> lanes;
    std::size_t i = 0;
    while (i + 2 <= values.size()) {
      const std::size_t end = std::min(i + 2 * Aggregate::kLooseRun, values.size());
      for (; i + 2 <= end; i += 2) lanes.addLoosely(simd::load(&values[i]));
      lanes.foldError();
    }
    // Every other value can overflow where all of them, in order, would not.
    if (!std::isfinite(lanes.rounded[0] + lanes.rounded[1]) && std::isfinite(into.rounded)) [[unlikely]] {
      for (const double x : values) into.add(x);
      return;
    }
    into.add(Aggregate{lanes.rounded[0], lanes.error[0]});
    into.add(Aggregate{lanes.rounded[1], lanes.error[1]});
    if (i < values.size()) into.add(values[i]);
  }
};

}  // namespace windrow
