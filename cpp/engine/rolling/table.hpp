#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "engine/base/events.hpp"

namespace windrow::engine {

/// For arrays that are written before they are read.
template <class T>
std::unique_ptr<T[]> uninitialized(std::size_t count) {
  return std::unique_ptr<T[]>(count > 0 ? new T[count] : nullptr);
}

/// All the rows of a call of `rolling`: grouped by key, and in time order within a group.
struct Table {
  Samples rows;
  /// For a counter whose rises are spread: the time of each row's reading before.
  const double* since;
  /// Where each group ends. None is empty.
  const std::uint32_t* groupEnds;
  std::size_t groupCount;

  /// Some consecutive rows of one group, and all the rows of that group.
  struct Run {
    std::size_t from;
    std::size_t to;
    std::size_t groupBegin;
    std::size_t groupEnd;
  };

  template <class Visit>
  void forEachRun(std::size_t from, std::size_t to, const Visit& visit) const {
    for (const std::uint32_t* end = groupEndAfter(from); from < to; from = *end++) {
      visit(Run{from, std::min<std::size_t>(to, *end), end == groupEnds ? 0 : end[-1], *end});
    }
  }

 private:
  [[gnu::noinline]] const std::uint32_t* groupEndAfter(std::size_t row) const {
    return std::upper_bound(groupEnds, groupEnds + groupCount, row);
  }
};

/// The results of a batch of rows: a column for each request of the plan.
struct BatchResults {
  double* columns;
  std::size_t stride;

  double* operator[](std::size_t request) const { return columns + request * stride; }
};

/// One way of giving results to rows, a batch at a time and in order.
class RowMethod {
 public:
  virtual ~RowMethod() = default;
  virtual void roll(std::size_t from, std::size_t to, BatchResults results) = 0;
};

}  // namespace windrow::engine
