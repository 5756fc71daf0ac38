#pragma once

#include <cstddef>
#include <memory>

#include "engine/kernels/kernels.hpp"
#include "engine/state/plan.hpp"
#include "windrow/rolling/quantiles.hpp"

namespace windrow::engine {

/// Runs the block kernels over an array that comes in pieces small enough to stay in the cache. Each piece after the
/// first starts with the `size` values before its own. No value may be missing.
class BlockRunner {
 public:
  /// The window must be no longer than the longest array.
  BlockRunner(const Settings& settings, Catalog catalog, std::size_t arrayLength, std::size_t spareLength);

  /// The most values that a piece holds, those before its own included.
  std::size_t capacity() const { return capacity_; }
  double* values() const { return values_.get(); }
  double* results() const { return results_.get(); }
  /// For the caller, to whom memory that the module already has costs less than a new array.
  double* spare() const { return spare_.get(); }

  /// Call it once the values are in.
  void start(std::size_t count, bool isStart);
  void run(std::size_t request);

  const rolling::Rows& rows() const { return rows_; }
  /// The kernel whose results are in place, which the next may build on.
  const kernels::Kernel* lastKernel() const { return lastKernel_; }

  struct Sorting {
    Sorting(std::size_t capacity, std::size_t window) : blocks(capacity, window), filter(window) {}

    rolling::SortedBlocks blocks;
    rolling::QuantileFilter filter;
  };
  /// Made on first use.
  Sorting& sorting();

 private:
  Plan plan_;
  std::size_t capacity_;
  std::unique_ptr<double[]> values_;
  std::unique_ptr<double[]> results_;
  std::unique_ptr<double[]> spare_;
  std::unique_ptr<simd::F64x2[]> scratch_;
  std::unique_ptr<Sorting> sorting_;
  rolling::Rows rows_{};
  const kernels::Kernel* lastKernel_ = nullptr;
};

}  // namespace windrow::engine
