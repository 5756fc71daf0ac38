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

  // Where the caller writes the rows. Each is null if it is not read.
  double* values() const { return values_.get(); }
  double* times() const { return times_.get(); }
  double* ys() const { return ys_.get(); }
  /// What a double could not hold of a counter's readings.
  double* lows() const { return lows_.get(); }
  std::uint32_t* groupEnds() const { return groupEnds_.get(); }

  /// Call it once those are in. It gives how many rows get results: a counter's late readings are taken out.
  std::size_t start();
  /// If any were: for each row, the one whose results it has.
  const std::uint32_t* resultRows() const { return resultRows_.get(); }

  std::size_t rowsAtOnce() const { return rowsAtOnce_; }
  void roll(std::size_t rows);
  const double* results(std::size_t request) const { return columns()[request]; }

 private:
  /// Kernels write two results at a time.
  BatchResults columns() const { return {results_.get(), rowsAtOnce_ + 1}; }
  void removeLateReadings();
  void turnReadingsIntoRises();

  Plan plan_;
  std::size_t rowsAtOnce_;
  std::unique_ptr<double[]> values_;
  std::unique_ptr<double[]> times_;
  std::unique_ptr<double[]> ys_;
  std::unique_ptr<double[]> lows_;
  std::unique_ptr<double[]> since_;
  std::unique_ptr<std::uint32_t[]> resultRows_;
  std::unique_ptr<std::uint32_t[]> groupEnds_;
  std::unique_ptr<double[]> results_;
  Table table_;
  std::unique_ptr<RowMethod> method_;
  std::size_t row_ = 0;
};

}  // namespace windrow::engine
