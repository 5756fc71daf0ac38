#pragma once

#include <cmath>
#include <cstddef>
#include <span>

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

/// For two passes over a run, its centres and then its deviations, with no division for each value.
struct CentredRun {
  /// A run's length is a multiple of this.
  static constexpr std::size_t kStride = 4;

  std::span<const double> values;
  Centre centre;

  /// Of as many of the first values as make a run, which must be some.
  [[gnu::noinline]] explicit CentredRun(std::span<const double> all)
      : values(all.first(all.size() / kStride * kStride)), centre{all[0], 0} {
    const simd::F64x2 pivot = simd::both(centre.pivot);
    centre.offset = total([&](std::size_t i) { return simd::load(&values[i]) - pivot; }) / count();
  }

  double count() const { return static_cast<double>(values.size()); }

  /// The sum of the products of its deviations and the other's.
  [[gnu::noinline]] double productsWith(const CentredRun& other) const {
    return total([ours = *this, other](std::size_t i) { return ours.deviationsAt(i) * other.deviationsAt(i); });
  }

 private:
  simd::F64x2 deviationsAt(std::size_t i) const { return simd::load(&values[i]) - centre.pivot - centre.offset; }

  template <class Term>
  double total(const Term& term) const {
    simd::F64x2 even{};
    simd::F64x2 odd{};
    for (std::size_t i = 0; i < values.size(); i += kStride) {
      even += term(i);
      odd += term(i + 2);
    }
    return (even[0] + odd[0]) + (even[1] + odd[1]);
  }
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

  static void appendAll(Aggregate& into, std::span<const double> values) {
    if (values.size() >= CentredRun::kStride) {
      const CentredRun run(values);
      into = combine(into, {run.count(), run.centre, run.productsWith(run)});
    }
    for (const double x : values.last(values.size() % CentredRun::kStride)) append(into, x);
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
