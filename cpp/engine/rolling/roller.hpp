#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "engine/rolling/table.hpp"
#include "engine/state/plan.hpp"

namespace windrow::engine {

/// `rolling` for every statistic and option. The caller writes all rows into it, and takes results a batch at a time.
class Roller {
 public:
  Roller(const Settings& settings, Catalog catalog, std::size_t rowCount, std::size_t groupCount, bool hasTimes);

  /// By number: the values, the times, the ys, the ends of the groups, and the bits of a missing value to copy.
  const void* input(std::size_t column) const;
  /// Call it once the inputs are in.
  void start();

  std::size_t rowsAtOnce() const { return rowsAtOnce_; }
  void roll(std::size_t rows);
  const double* results(std::size_t request) const { return columns()[request]; }

 private:
  /// Kernels write two results at a time.
  BatchResults columns() const { return {results_.get(), rowsAtOnce_ + 1}; }
  void turnReadingsIntoRises();

  Plan plan_;
  std::size_t rowsAtOnce_;
  std::unique_ptr<double[]> values_;
  std::unique_ptr<double[]> times_;
  std::unique_ptr<double[]> ys_;
  std::unique_ptr<std::uint32_t[]> groupEnds_;
  std::unique_ptr<double[]> results_;
  Table table_;
  std::unique_ptr<RowMethod> method_;
  std::size_t row_ = 0;
};

}  // namespace windrow::engine
