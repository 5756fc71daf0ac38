#pragma once

#include <cstddef>

#include "windrow/aggregation.hpp"
#include "windrow/rolling/block_scan.hpp"

namespace windrow::rolling {

/// Sums of deviations from the pivot and of their squares. The pivot is one of the window's values, so the final
/// difference cancels by a factor of n at most, and the relative error is under 1.5 n² 2^-53.
template <bool kTakesRoot>
struct PowerSumScan {
  /// The error is then under 7e-10.
  static constexpr std::size_t kLongestWindow = 2048;

  struct Suffix {
    simd::F64x2 deviations;
    simd::F64x2 squares;
  };
  struct Running {
    simd::F64x2 pivot;
    Suffix sums;
  };
  struct Size {
    simd::F64x2 count;
    simd::F64x2 divisor;
    simd::F64x2 reciprocal;
  };

  double ddof;
  /// A division queues for the same unit as the root, and gains only the last digit.
  bool divides = true;
  simd::F64x2 largest{};

  static Running start(simd::F64x2 pivot) { return {pivot, Suffix{}}; }
  static void add(Running& running, simd::F64x2 x) {
    const simd::F64x2 deviation = x - running.pivot;
    running.sums.deviations += deviation;
    running.sums.squares += deviation * deviation;
  }
  static Suffix keep(const Running& running) { return running.sums; }
  Size sized(double count) const {
    const double divisor = count > ddof ? count * (count - ddof) : kNaN;
    return {simd::both(count), simd::both(divisor), simd::both(1 / divisor)};
  }

  simd::F64x2 finish(const Suffix& suffix, const Running& prefix, const Size& size) {
    const simd::F64x2 deviations = suffix.deviations + prefix.sums.deviations;
    const simd::F64x2 scaled = (suffix.squares + prefix.sums.squares) * size.count;
    largest = simd::greater(largest, scaled);
    const simd::F64x2 dividend = simd::greater(scaled - deviations * deviations, simd::F64x2{});
    if constexpr (!kTakesRoot) return dividend / size.divisor;
    if (divides) return simd::sqrt(dividend / size.divisor);
    return simd::sqrt(dividend * size.reciprocal);
  }

  bool overflowed() const { return largest[0] == kInfinity || largest[1] == kInfinity; }
};

/// The stream's own method, in each lane. It is slower, and right for any window.
struct WelfordScan {
  struct Suffix {
    simd::F64x2 offset;
    simd::F64x2 squares;
  };
  struct Running {
    simd::F64x2 pivot;
    Suffix moments;
    double count;
  };
  struct Size {
    double count;
    double perValue;
    double perDegree;
  };

  double ddof;
  bool takesRoot;

  static Running start(simd::F64x2 pivot) { return {pivot, Suffix{}, 0}; }
  static void add(Running& running, simd::F64x2 x) {
    running.count += 1;
    const simd::F64x2 distance = (x - running.pivot) - running.moments.offset;
    const simd::F64x2 shift = distance * (1 / running.count);
    running.moments.offset += shift;
    running.moments.squares += distance * (distance - shift);
  }
  static Suffix keep(const Running& running) { return running.moments; }
  Size sized(double count) const { return {count, 1 / count, count > ddof ? 1 / (count - ddof) : kNaN}; }

  simd::F64x2 finish(const Suffix& suffix, const Running& prefix, const Size& size) const {
    const simd::F64x2 distance = suffix.offset - prefix.moments.offset;
    const double weight = (size.count - prefix.count) * prefix.count * size.perValue;
    const simd::F64x2 squares = suffix.squares + prefix.moments.squares + distance * weight * distance;
    return takesRoot ? simd::sqrt(squares * size.perDegree) : squares * size.perDegree;
  }
};

template <bool kTakesRoot>
void spread(const Rows& rows, double ddof) {
  if (rows.window <= PowerSumScan<kTakesRoot>::kLongestWindow) {
    // In a short window of whole numbers, a reader expects a round answer to be exactly that.
    constexpr std::size_t kShortWindow = 32;
    PowerSumScan<kTakesRoot> scan{ddof, rows.window <= kShortWindow};
    scanBlocks(scan, rows);
    if (!scan.overflowed()) return;
  }
  WelfordScan scan{ddof, kTakesRoot};
  scanBlocks(scan, rows);
}

inline void variance(const Rows& rows, double ddof = 1) { spread<false>(rows, ddof); }
inline void standardDeviation(const Rows& rows, double ddof = 1) { spread<true>(rows, ddof); }

}  // namespace windrow::rolling
