#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "windrow/calendar.hpp"

namespace windrow::engine {

/// A stretch of time. Which of its ends belong to it depends on the kind of series.
using Span = TimeSpan;

/// No time that a caller can give is further from the epoch.
inline constexpr double kFarthestTime = 1e16;

/// The greatest double that is less than a time. An infinite one stays as it is.
inline double justBefore(double time) {
  if (time == 0) return -std::numeric_limits<double>::denorm_min();
  if (std::isinf(time)) return time;
  return std::bit_cast<double>(std::bit_cast<std::int64_t>(time) + (time > 0 ? -1 : 1));
}

inline double justAfter(double time) { return std::nextafter(time, kInfinity); }

/// A unit of `months`, unless that is 0. `origin` is a wall time.
inline CalendarUnit calendarUnit(double milliseconds, double months, double origin) {
  return months > 0 ? CalendarUnit::months(months, origin) : CalendarUnit::fixed(milliseconds, origin);
}

}  // namespace windrow::engine
