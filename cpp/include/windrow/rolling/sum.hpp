#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

#include "windrow/aggregations/sum.hpp"
#include "windrow/rolling/block_scan.hpp"
#include "windrow/rolling/survey.hpp"

namespace windrow::rolling {

/// The stream's own method, in each lane. It is right for any values.
struct SumScan {
  using Running = Compensated<simd::F64x2>;
  using Suffix = Running;

  bool divides;

  static Running start(simd::F64x2 /*pivot*/) { return {}; }
  static void add(Running& running, simd::F64x2 x) { running.add(x); }
  static Suffix keep(const Running& running) { return running; }
  simd::F64x2 sized(double count) const { return simd::both(divides ? count : 1); }

  static simd::F64x2 finish(Suffix all, const Running& prefix, simd::F64x2 divisor) {
    all.addLoosely(prefix);
    return (all.rounded + simd::zeroIfNaN(all.error)) / divisor;
  }
};

/// In a long window whose values can cancel, even the rounding of the errors matters, so that is kept too.
struct LongSumScan : SumScan {
  static constexpr std::size_t kShortestWindow = 4097;

  struct Running {
    Compensated<simd::F64x2> sum;
    simd::F64x2 residue{};
  };

  static Running start(simd::F64x2 /*pivot*/) { return {}; }
  static void add(Running& running, simd::F64x2 x) {
    // Adding to -0 changes nothing, so the compiler drops that addition.
    Compensated<simd::F64x2> step{running.sum.rounded, -simd::F64x2{}};
    step.addLoosely(x);
    Compensated<simd::F64x2> errors{running.sum.error, running.residue};
    errors.addLoosely(step.error);
    running = {{step.rounded, errors.rounded}, errors.error};
    running.sum.keepErrorSmall();
  }
  static Suffix keep(const Running& running) { return {running.sum.rounded, running.sum.error + running.residue}; }
  static simd::F64x2 finish(Suffix all, const Running& prefix, simd::F64x2 divisor) {
    return SumScan::finish(all, keep(prefix), divisor);
  }
};

/// Sums on top of a base that dwarfs them (Rump, Ogita and Oishi's extraction), at half the cost of TwoSum. It serves
/// only where the errors too add up with no rounding, so each result is the exact sum, rounded once.
template <bool kDivides>
struct ExactSumScan {
  using Running = Compensated<simd::F64x2>;
  using Suffix = Running;

  simd::F64x2 base;

  Running start(simd::F64x2 /*pivot*/) const { return {base, simd::F64x2{}}; }
  static void add(Running& running, simd::F64x2 x) {
    const simd::F64x2 sum = running.rounded + x;
    running.error += x - (sum - running.rounded);
    running.rounded = sum;
  }
  /// Its base and that of the prefix cancel.
  Running startSuffix() const { return {-base, simd::F64x2{}}; }
  static Suffix keep(const Running& running) { return running; }
  static simd::F64x2 sized(double count) { return simd::both(count); }

  static simd::F64x2 finish(const Suffix& suffix, const Running& prefix, simd::F64x2 count) {
    const simd::F64x2 sum = (suffix.rounded + prefix.rounded) + (suffix.error + prefix.error);
    return kDivides ? sum / count : sum;
  }
};

/// 1.5 × 2^k, which no window's sum can move out of [2^k, 2^(k+1)); or 0 if the values' sizes differ too much.
[[gnu::noinline]] inline double exactBase(const Rows& rows) {
  const Survey survey(rows.values, rows.count);
  const int windowBits = static_cast<int>(std::bit_width(rows.window));
  const int exponent = survey.largestExponent() + windowBits + 3;
  // A window's errors are each under 2^(k-53), and are multiples of the last place of the smallest value.
  const bool errorsFit = exponent + windowBits - survey.smallestExponent() <= 54;
  if (!errorsFit || exponent + 1 >= Survey::kExponentOfInfinity) return 0;
  return 1.5 * std::bit_cast<double>(static_cast<std::uint64_t>(exponent) << 52U);
}

template <bool kDivides>
void total(const Rows& rows) {
  if (const double base = exactBase(rows); base != 0) {
    ExactSumScan<kDivides> scan{simd::both(base)};
    scanBlocks(scan, rows);
  } else if (rows.window >= LongSumScan::kShortestWindow && Survey(rows.values, rows.count).hasNegative()) {
    LongSumScan scan{{kDivides}};
    scanBlocks(scan, rows);
  } else {
    SumScan scan{kDivides};
    scanBlocks(scan, rows);
  }
}

inline void sum(const Rows& rows) { total<false>(rows); }
inline void mean(const Rows& rows) { total<true>(rows); }

}  // namespace windrow::rolling
