#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace windrow::engine {

/// Cuts time into the cells [edge(i), edge(i + 1)).
struct Grid {
  /// Cell numbers stay whole doubles, with room for arithmetic.
  static constexpr double kCellLimit = 0x1p52;

  double origin = 0;
  double width = 1;

  double edge(double cell) const { return origin + cell * width; }

  double cellOf(double time) const {
    const double cell = std::clamp(std::floor((time - origin) / width), -kCellLimit, kCellLimit);
    // The division can round across an edge.
    if (time < edge(cell)) return cell - 1;
    return time >= edge(cell + 1) ? cell + 1 : cell;
  }

  bool covers(double time) const { return std::abs((time - origin) / width) < kCellLimit; }
};

}  // namespace windrow::engine
