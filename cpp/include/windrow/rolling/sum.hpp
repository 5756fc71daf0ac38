#pragma once

#include "windrow/aggregations/sum.hpp"
#include "windrow/rolling/block_scan.hpp"

namespace windrow::rolling {

template <bool kDivides>
struct SumScan {
  using Running = Compensated<simd::F64x2>;
  using Suffix = Running;

  static Running start(simd::F64x2 /*pivot*/) { return {}; }
  static void add(Running& running, simd::F64x2 x) { running.add(x); }
  static Suffix keep(const Running& running) { return running; }
  static simd::F64x2 sized(double count) { return simd::both(count); }

  static simd::F64x2 finish(Suffix all, const Running& prefix, simd::F64x2 count) {
    all.add(prefix);
    const simd::F64x2 sum = all.rounded + simd::fromBits(simd::bits(all.error) & ~simd::isNaN(all.error));
    return kDivides ? sum / count : sum;
  }
};

inline void sum(const Rows& rows) {
  SumScan<false> scan;
  scanBlocks(scan, rows);
}

inline void mean(const Rows& rows) {
  SumScan<true> scan;
  scanBlocks(scan, rows);
}

}  // namespace windrow::rolling
