#pragma once

#include "windrow/aggregations/extremes.hpp"
#include "windrow/rolling/block_scan.hpp"
#include "windrow/rolling/survey.hpp"

namespace windrow::rolling {

/// Right for any values. The greatest of some values is the least of their mirror images, mirrored.
struct ExtremeScan {
  using Running = simd::RunningMinimum;
  using Suffix = simd::F64x2;

  /// The sign bit for the greatest, and nothing for the least.
  simd::Mask flip;

  simd::F64x2 mirror(simd::F64x2 x) const { return simd::fromBits(simd::bits(x) ^ flip); }
  static Running start(simd::F64x2 /*pivot*/) { return {}; }
  void add(Running& running, simd::F64x2 x) const { running.add(mirror(x)); }
  static Suffix keep(const Running& running) { return running.value(); }
  static bool sized(double /*count*/) { return true; }
  simd::F64x2 finish(Suffix suffix, const Running& prefix, bool /*size*/) const {
    return mirror(prefix.valueWith(suffix));
  }
};

/// One instruction a step, where there is no NaN and no -0.
template <bool kGreatest>
struct FiniteExtremeScan {
  using Running = simd::F64x2;
  using Suffix = simd::F64x2;

  static simd::F64x2 pick(simd::F64x2 a, simd::F64x2 b) { return kGreatest ? simd::greater(a, b) : simd::lesser(a, b); }
  static Running start(simd::F64x2 pivot) { return pivot; }
  static void add(Running& running, simd::F64x2 x) { running = pick(running, x); }
  static Suffix keep(Running running) { return running; }
  static bool sized(double /*count*/) { return true; }
  static simd::F64x2 finish(Suffix suffix, Running prefix, bool /*size*/) { return pick(prefix, suffix); }
};

/// Its earlier name.
template <bool kGreatest>
using PlainExtremeScan = FiniteExtremeScan<kGreatest>;

template <bool kGreatest>
void extreme(const Rows& rows) {
  if (const Survey survey(rows.values, rows.count); survey.isFinite() && !survey.mayHaveNegativeZero()) {
    FiniteExtremeScan<kGreatest> scan;
    scanBlocks(scan, rows);
  } else {
    ExtremeScan scan{simd::bits(simd::both(kGreatest ? -0.0 : 0.0))};
    scanBlocks(scan, rows);
  }
}

inline void min(const Rows& rows) { extreme<false>(rows); }
inline void max(const Rows& rows) { extreme<true>(rows); }

}  // namespace windrow::rolling
