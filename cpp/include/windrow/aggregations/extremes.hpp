#pragma once

#include <algorithm>
#include <cstddef>

#include "windrow/aggregation.hpp"
#include "windrow/simd.hpp"

namespace windrow {

/// The least or greatest value; NaN if any is NaN. Of nothing, it is the infinity that every value beats.
template <bool kGreatest>
struct Extreme {
  using Accumulator = Extreme;
  using Value = double;
  using Aggregate = double;
  using Output = double;
  static constexpr bool kCommutative = true;

  static constexpr double empty() { return kGreatest ? -kInfinity : kInfinity; }
  static double unit(double x) { return x; }
  static double combine(double a, double b) { return kGreatest ? simd::maximum(a, b) : simd::minimum(a, b); }
  static double finalize(double a) { return a; }

  /// Most values leave an extreme as it is.
  static void append(double& into, double x) {
    if (!(kGreatest ? x < into : x > into)) into = combine(into, x);
  }

  /// The greatest of some values is the least of their mirror images, mirrored.
  static simd::F64x2 mirror(simd::F64x2 x) { return kGreatest ? -x : x; }

  /// For aggregates of few values each, where the processor could not guess which of them change it.
  static void appendWithoutBranch(double& into, double x) {
    simd::RunningMinimum least{mirror(simd::both(into))};
    least.add(mirror(simd::both(x)));
    into = mirror(least.value())[0];
  }

  /// Prepends the values, newest first, and writes each suffix. Few of them change it.
  static void prependAll(std::span<const double> values, double& suffix, double* out) {
    std::size_t i = values.size();
    while (i > 0) {
      const simd::F64x2 best = simd::both(suffix);
      for (; i >= 4; i -= 4) {
        const simd::F64x2 older = simd::load(&values[i - 4]);
        const simd::F64x2 newer = simd::load(&values[i - 2]);
        if (!simd::all(kGreatest ? (older < best) & (newer < best) : (older > best) & (newer > best))) break;
        simd::store(out + i - 4, best);
        simd::store(out + i - 2, best);
      }
      for (const std::size_t end = i - std::min<std::size_t>(i, 4); i > end; --i) {
        out[i - 1] = suffix = combine(values[i - 1], suffix);
      }
    }
  }

  static void appendAll(double& into, std::span<const double> values) {
    simd::RunningMinimum even;
    simd::RunningMinimum odd;
    std::size_t i = 0;
    for (; i + 4 <= values.size(); i += 4) {
      even.add(mirror(simd::load(&values[i])));
      odd.add(mirror(simd::load(&values[i + 2])));
    }
    const simd::F64x2 lanes = mirror(even.valueWith(odd.value()));
    into = combine(into, combine(lanes[0], lanes[1]));
    for (; i < values.size(); ++i) into = combine(into, values[i]);
  }
};

using Min = Extreme<false>;
using Max = Extreme<true>;

}  // namespace windrow
