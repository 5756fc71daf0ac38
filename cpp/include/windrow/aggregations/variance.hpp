#pragma once

#include <cmath>
#include <cstddef>

#include "windrow/aggregation.hpp"
#include "windrow/simd.hpp"

namespace windrow {

/// A mean kept as an offset from one of its own values. A plain mean of 1e9 + noise would round most of the noise
/// away, and equal values here give differences of exactly 0.
struct Centre {
  double pivot = 0;
  double offset = 0;

  double mean() const { return pivot + offset; }
  double distanceTo(const Centre& other) const { return (other.pivot - pivot) + (other.offset - offset); }
  Centre moved(double by) const { return {pivot, offset + by}; }
};

/// The deviation of a value from itself: 0, or NaN if it is not finite.
inline double ownDeviation(double x) { return x * 0 + 0; }

/// Welford's update and the merge of Chan, Golub and LeVeque. Only squares are added, so it is never negative.
struct Variance {
  using Accumulator = Variance;
  using Value = double;
  struct Aggregate {
    double count = 0;
    Centre centre;
    double squares = 0;
  };
  using Output = double;
  static constexpr bool kCommutative = true;

  double ddof = 1;

  static constexpr Aggregate empty() { return {}; }
  static Aggregate unit(double x) { return {1, {x, 0}, ownDeviation(x)}; }

  static Aggregate combine(const Aggregate& a, const Aggregate& b) {
    if (a.count == 0) return b;
    if (b.count == 0) return a;
    const double count = a.count + b.count;
    const double distance = a.centre.distanceTo(b.centre);
    const double shift = distance * (b.count / count);
    return {count, a.centre.moved(shift), a.squares + b.squares + distance * shift * a.count};
  }

  /// `combine(a, b).squares` with no division, given the reciprocal of their joint count.
  static double squaresOfBoth(const Aggregate& a, const Aggregate& b, double perValue) {
    const double distance = a.centre.distanceTo(b.centre);
    return a.squares + b.squares + distance * (a.count * b.count * perValue) * distance;
  }

  double finalize(const Aggregate& a) const { return a.count > ddof ? a.squares / (a.count - ddof) : kNaN; }

  static void append(Aggregate& into, double x) {
    if (into.count == 0) into.centre.pivot = x;
    into.count += 1;
    const double distance = (x - into.centre.pivot) - into.centre.offset;
    // The reciprocal does not wait for the previous value, as a division of the distance would.
    const double shift = distance * (1 / into.count);
    into.centre.offset += shift;
    into.squares += distance * (distance - shift);
  }

  /// Two passes, the mean and then the squares, with no division for each value.
  static void appendAll(Aggregate& into, std::span<const double> values) {
    const std::size_t count = values.size() / 4 * 4;
    if (count > 0) {
      const simd::F64x2 pivot = simd::both(values[0]);
      const auto total = [&](auto term) {
        simd::F64x2 even{};
        simd::F64x2 odd{};
        for (std::size_t i = 0; i < count; i += 4) {
          even += term(simd::load(&values[i]) - pivot);
          odd += term(simd::load(&values[i + 2]) - pivot);
        }
        return (even[0] + odd[0]) + (even[1] + odd[1]);
      };
      const double offset = total([](simd::F64x2 x) { return x; }) / static_cast<double>(count);
      const double squares = total([offset](simd::F64x2 x) { return (x - offset) * (x - offset); });
      into = combine(into, {static_cast<double>(count), {values[0], offset}, squares});
    }
    for (const double x : values.subspan(count)) append(into, x);
  }
};

struct Std : Variance {
  double finalize(const Aggregate& a) const { return std::sqrt(Variance::finalize(a)); }
};

/// The standard error of the mean: the standard deviation over the root of the count.
struct Sem : Variance {
  double finalize(const Aggregate& a) const { return std::sqrt(Variance::finalize(a) / a.count); }
};

}  // namespace windrow
