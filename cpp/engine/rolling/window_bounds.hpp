#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "engine/rolling/table.hpp"
#include "engine/schema/settings.hpp"
#include "windrow/rolling/range_scan.hpp"

namespace windrow::engine {

/// The rows of each row's window, by the rules of pandas.
class WindowBounds {
 public:
  WindowBounds(const Settings& settings, const Table& table, std::size_t batchSize);

  /// Good until the next call, which must start where this one ends.
  rolling::Ranges find(std::size_t from, std::size_t to);
  /// The time at which a row's window ends.
  double endOf(std::size_t row) const;

 private:
  void boundBySize(const Table::Run& run, std::uint32_t* heads, std::uint32_t* tails) const;
  void boundByTime(const Table::Run& run, double shift, bool passesEqual, std::uint32_t& cursor);

  const Settings& settings_;
  const Table& table_;
  std::unique_ptr<std::uint32_t[]> heads_;
  std::unique_ptr<std::uint32_t[]> tails_;
  /// Of one run: a time for each row, and the first row that is later.
  std::unique_ptr<double[]> limits_;
  std::unique_ptr<std::uint32_t[]> found_;
  std::uint32_t headByTime_ = 0;
  std::uint32_t tailByTime_ = 0;
};

}  // namespace windrow::engine
