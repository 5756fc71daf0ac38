#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>

#include "engine/kernels/kernels.hpp"
#include "windrow/rolling/range_scan.hpp"

namespace windrow::engine {

/// Runs the vector scans over a batch of windows. They keep nothing from one batch to the next, so each batch's values
/// decide whether a scan is accurate there; where it is not, the caller uses `RangeStacks`.
class RangeRunner {
 public:
  /// A longer window costs too much to scan anew for each batch.
  static constexpr std::size_t kLongestWindow = 16384;

  struct Batch {
    /// What the ranges index. None that they span is missing.
    const double* values;
    rolling::Ranges ranges;
    /// The length of each range, with one more after them.
    const double* counts;
    std::size_t longest;
  };

  RangeRunner(std::size_t batchSize, std::size_t rowCount)
      : scratch_(new simd::F64x2[std::min(rowCount, 2 * kLongestWindow) + 1]),
        totals_(new simd::F64x2[batchSize + 1]) {}

  void start(const Batch& batch) {
    batch_ = batch;
    lastScan_ = nullptr;
    totals_[batch.ranges.count] = simd::F64x2{};
  }

  /// False if the results are not to be used. They need room for one more.
  bool run(const kernels::Kernel& kernel, const Settings& settings, double* results) {
    if (kernel.scan != lastScan_) isScanned_ = kernel.scan(*this);
    lastScan_ = kernel.scan;
    return isScanned_ && kernel.finish(*this, settings, results);
  }

  /// The values from the start of the first window to the end of the last.
  std::span<const double> values() const {
    return {batch_.values + batch_.ranges.heads[0], batch_.values + batch_.ranges.tails[batch_.ranges.count - 1]};
  }
  std::size_t longest() const { return batch_.longest; }

  template <class Scan>
  void scan(const Scan& how) {
    rolling::scanRanges(how, batch_.values, batch_.ranges, scratch_.get(), totals_.get());
  }

  /// Sets the results to `finish(first lanes, second lanes, counts)` of the totals, two rows at a time.
  template <class Finish>
  void finish(double* results, const Finish& finish) const {
    const simd::F64x2* totals = totals_.get();
    const double* counts = batch_.counts;
    for (std::size_t i = 0, count = batch_.ranges.count; i < count; i += 2) {
      const auto [first, second] = simd::transpose(totals[i], totals[i + 1]);
      simd::store(results + i, finish(first, second, simd::load(counts + i)));
    }
  }

 private:
  Batch batch_{};
  std::unique_ptr<simd::F64x2[]> scratch_;
  std::unique_ptr<simd::F64x2[]> totals_;
  kernels::Kernel::Scan lastScan_ = nullptr;
  bool isScanned_ = false;
};

}  // namespace windrow::engine
