#pragma once

#include <cstddef>
#include <cstdint>

#include "windrow/simd.hpp"

/// Windows of any lengths over an array, for statistics whose running state is one vector. It is two stacks again: a
/// row's total is a suffix of the values before some point, with a prefix of those from that point on.
namespace windrow::rolling {

/// Window i is the rows [heads[i], tails[i]). Neither end ever moves back.
struct Ranges {
  const std::uint32_t* heads;
  const std::uint32_t* tails;
  std::size_t count;
  /// True only if each window ends one row after the one before it.
  bool endsStepByOne = false;

  /// The first window from `i` on that starts at `row` or later, or else `count`.
  std::size_t firstFrom(std::size_t row, std::size_t i) const {
    constexpr std::size_t kStride = 16;
    while (i + kStride < count && heads[i + kStride] < row) i += kStride;
    while (i < count && heads[i] < row) ++i;
    return i;
  }
};

/// Writes each window's total. `scratch` has room for twice the longest window, and one more. A scan has:
///   F64x2 empty()
///   F64x2 unit(x, pivot)     x in both lanes; the pivot is one of the values of every window that gets this unit
///   F64x2 combine(a, b)      which commutes
template <class Scan>
void scanRanges(const Scan scan, const double* values, const Ranges ranges, simd::F64x2* scratch, simd::F64x2* totals) {
  for (std::size_t i = 0; i < ranges.count;) {
    const std::size_t first = ranges.heads[i];
    const std::size_t middle = ranges.tails[i];
    if (first == middle) {
      totals[i++] = scan.empty();
      continue;
    }
    const std::size_t stop = ranges.firstFrom(middle, i);
    const simd::F64x2 pivot = simd::both(values[middle - 1]);
    const auto unit = [&](const double* at) { return scan.unit(simd::both(*at), pivot); };

    // Each row from `first` on gets the total of the values between it and the middle, on whichever side that is.
    simd::F64x2* const centre = scratch + (middle - first);
    simd::F64x2 running = *centre = scan.empty();
    const double* value = values + middle;
    for (simd::F64x2* at = centre; at != scratch;) *--at = running = scan.combine(running, unit(--value));
    running = scan.empty();
    value = values + middle;
    if (ranges.endsStepByOne) {
      totals[i++] = scratch[0];
      for (; i != stop; ++i) {
        running = scan.combine(running, unit(value++));
        totals[i] = scan.combine(scratch[ranges.heads[i] - first], running);
      }
      continue;
    }
    for (simd::F64x2 *at = centre, *last = scratch + (ranges.tails[stop - 1] - first); at != last;) {
      *++at = running = scan.combine(running, unit(value++));
    }
    for (; i != stop; ++i) totals[i] = scan.combine(scratch[ranges.heads[i] - first], scratch[ranges.tails[i] - first]);
  }
}

struct AddingRangeScan {
  static simd::F64x2 empty() { return simd::F64x2{}; }
  static simd::F64x2 combine(simd::F64x2 a, simd::F64x2 b) { return a + b; }
};

/// Splits each value in two at the last place of an `exactBase`, so that both parts add up with no rounding.
struct ExactSumRangeScan : AddingRangeScan {
  double base;

  simd::F64x2 unit(simd::F64x2 x, simd::F64x2 /*pivot*/) const {
    const simd::F64x2 coarse = (x + base) - base;
    return __builtin_shufflevector(coarse, x - coarse, 0, 3);
  }
};

/// The sums of deviations from the pivot and of their squares, as in `PowerSumScan`.
struct PowerSumRangeScan : AddingRangeScan {
  static simd::F64x2 unit(simd::F64x2 x, simd::F64x2 pivot) {
    const simd::F64x2 deviation = x - pivot;
    return __builtin_shufflevector(deviation, deviation * deviation, 0, 3);
  }
};

/// The least value and the mirror image of the greatest, where there is no NaN and no -0.
struct ExtremesRangeScan {
  static simd::F64x2 empty() { return simd::both(INFINITY); }
  static simd::F64x2 unit(simd::F64x2 x, simd::F64x2 /*pivot*/) { return x * simd::F64x2{1, -1}; }
  static simd::F64x2 combine(simd::F64x2 a, simd::F64x2 b) { return simd::lesser(a, b); }
};

}  // namespace windrow::rolling
