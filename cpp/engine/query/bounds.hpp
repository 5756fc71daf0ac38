#pragma once

#include <span>

#include "engine/state/plan.hpp"

namespace windrow::engine {

struct Interval {
  double low = -kInfinity;
  double high = kInfinity;
};

/// Of the first column.
struct Bounds {
  static constexpr std::size_t kNumbers = 8;

  Interval count;
  Interval sum;
  Interval min;
  Interval max;
};

/// Holds the answer for all of `whole` together with any subset of the events in `cut`.
Bounds boundsOf(const Plan& plan, const Row& whole, std::span<const Row> cut);

}  // namespace windrow::engine
