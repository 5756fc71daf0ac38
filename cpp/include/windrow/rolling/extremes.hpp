#pragma once

#include "windrow/aggregations/extremes.hpp"
#include "windrow/rolling/block_scan.hpp"

namespace windrow::rolling {

template <class E>
struct ExtremeScan {
  using Running = simd::RunningMinimum;
  using Suffix = simd::F64x2;

  static Running start(simd::F64x2 /*pivot*/) { return {}; }
  static void add(Running& running, simd::F64x2 x) { running.add(E::mirror(x)); }
  static Suffix keep(const Running& running) { return running.value(); }
  static bool sized(double /*count*/) { return true; }
  static simd::F64x2 finish(Suffix suffix, const Running& prefix, bool /*size*/) {
    return E::mirror(prefix.valueWith(suffix));
  }
};

inline void min(const Rows& rows) {
  ExtremeScan<Min> scan;
  scanBlocks(scan, rows);
}

inline void max(const Rows& rows) {
  ExtremeScan<Max> scan;
  scanBlocks(scan, rows);
}

}  // namespace windrow::rolling
