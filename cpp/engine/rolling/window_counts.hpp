#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "engine/rolling/table.hpp"
#include "windrow/rolling/range_scan.hpp"

namespace windrow::engine {

/// Counts the values, or the whole pairs, in each window.
class WindowCounts {
 public:
  WindowCounts(bool ofPairs, std::size_t batchSize)
      : ofPairs_(ofPairs),
        heads_(uninitialized<std::uint32_t>(batchSize)),
        tails_(uninitialized<std::uint32_t>(batchSize)),
        counts_(uninitialized<double>(batchSize + 1)) {}

  /// Batches must come in order, with none left out.
  void count(const Samples& rows, const rolling::Ranges& ranges);

  /// With a 0 after the last.
  const double* counts() const { return counts_.get(); }
  std::size_t most() const { return most_; }

  /// Copies the values that the batch spans to `present`, without the missing ones, and gives the ranges among those.
  /// It has room for one more than all of them. Call it once at most for a batch, and only if the rows are not
  /// complete.
  rolling::Ranges closeUp(const Samples& rows, const rolling::Ranges& ranges, double* present);

 private:
  /// How many count among the rows before some row.
  struct Cursor {
    std::uint32_t row = 0;
    std::uint32_t counted = 0;
  };

  void countBefore(const Samples& rows, const std::uint32_t* edges, std::size_t count, Cursor& cursor,
                   std::uint32_t* out) const;

  bool ofPairs_;
  Cursor head_;
  Cursor tail_;
  std::unique_ptr<std::uint32_t[]> heads_;
  std::unique_ptr<std::uint32_t[]> tails_;
  std::unique_ptr<double[]> counts_;
  std::size_t most_ = 0;
};

}  // namespace windrow::engine
