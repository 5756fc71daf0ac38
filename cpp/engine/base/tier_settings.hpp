#pragma once

#include <array>
#include <cstddef>

#include "windrow/calendar.hpp"

namespace windrow::engine {

/// A unit as JavaScript gives it: milliseconds, or minus a number of months. `origin` is a wall time.
inline CalendarUnit calendarUnit(double code, double origin) {
  return code < 0 ? CalendarUnit::months(-code, origin) : CalendarUnit::fixed(code, origin);
}

/// The tiers of a history, finest first. With any, `partition` is about the finest unit, and `retain` the longest keep.
struct TierSettings {
  static constexpr std::size_t kMost = 16;

  struct Tier {
    /// As `calendarUnit` takes it.
    double unit;
    double keep;

    bool operator==(const Tier&) const = default;
  };

  std::array<Tier, kMost> list{};
  std::size_t count = 0;
  /// 0 is Monday.
  int weekStart = 0;

  void add(double unit, double keep) {
    if (count < kMost) list[count++] = {unit, keep};
  }
  bool operator==(const TierSettings&) const = default;
};

}  // namespace windrow::engine
