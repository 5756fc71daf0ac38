#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "windrow/aggregation.hpp"

/// Days, weeks and months on a wall clock. Times are milliseconds from the epoch. A wall time is a time plus an offset.
namespace windrow {

inline constexpr double kDay = 86'400'000;

/// [from, to).
struct TimeSpan {
  double from;
  double to;
};

/// A wall clock, as the moments when its offset changes. It has no rules of its own, and with no transitions is UTC.
struct TimeZone {
  struct Transition {
    double at;
    /// Less than a day, either way.
    double offset;
  };
  /// A time with one offset.
  struct Stretch : TimeSpan {
    double offset;
  };

  /// In order. The first one's offset also holds before it.
  std::vector<Transition> transitions;

  Stretch stretchAt(double time) const {
    if (transitions.empty()) return {{-kInfinity, kInfinity}, 0};
    const auto next = std::partition_point(transitions.begin() + 1, transitions.end(),
                                           [time](const Transition& it) { return it.at <= time; });
    return {
        {next == transitions.begin() + 1 ? -kInfinity : next[-1].at, next == transitions.end() ? kInfinity : next->at},
        next[-1].offset};
  }

  /// The first moment when the clock reads `wall` or later.
  double firstReaching(double wall) const {
    Stretch stretch = stretchAt(wall - kDay);
    while (stretch.to + stretch.offset <= wall) stretch = stretchAt(stretch.to);
    return std::max(stretch.from, wall - stretch.offset);
  }
};

/// Cuts wall time into numbered cells of one `width`, or of some Gregorian `months`. Cell 0 starts at `origin`.
class CalendarUnit {
 public:
  static CalendarUnit fixed(double width, double origin = 0) { return {width, 0, origin}; }
  /// `firstDay` is 0 for Monday and 6 for Sunday.
  static CalendarUnit week(int firstDay = 0) { return fixed(7 * kDay, (firstDay + 4) * kDay); }
  /// A month too short for the origin's day has its edge on its last.
  static CalendarUnit months(double count, double origin = 0) { return {count * kMeanMonth, count, origin}; }

  /// For months, the mean.
  double width() const { return width_; }
  bool isMonths() const { return months_ > 0; }
  bool isWholeDays() const { return isMonths() || std::floor(width_ / kDay) * kDay == width_; }

  double edge(double number) const { return isMonths() ? edgeOfMonths(number) : origin_ + number * width_; }

  double numberOf(double wall) const {
    const double number = std::clamp(std::floor((wall - origin_) / width_), -0x1p52, 0x1p52);
    // The division can round across an edge, and months stray from their mean.
    if (wall < edge(number)) return number - 1;
    return wall >= edge(number + 1) ? number + 1 : number;
  }

 private:
  static constexpr double kMeanMonth = 146'097 * kDay / 4800;

  CalendarUnit(double width, double months, double origin) : width_(width), months_(months), origin_(origin) {}

  /// Month 0 is January 1970.
  static double startOfMonth(double month) {
    // Years start in March, which puts the leap day last.
    const double sinceYearZero = month + 1970 * 12 - 2;
    const double year = std::floor(sinceYearZero / 12);
    const double leapDays = std::floor(year / 4) - std::floor(year / 100) + std::floor(year / 400);
    return (year * 365 + leapDays + std::floor((153 * (sinceYearZero - 12 * year) + 2) / 5) - 719'468) * kDay;
  }

  [[gnu::noinline]] double edgeOfMonths(double number) const {
    double first = std::floor(origin_ / kMeanMonth) + 1;
    while (startOfMonth(first) > origin_) --first;
    const double day = std::floor(origin_ / kDay) * kDay;
    const double month = first + number * months_;
    const double lastDay = startOfMonth(month + 1) - kDay;
    return std::min(startOfMonth(month) + (day - startOfMonth(first)), lastDay) + (origin_ - day);
  }

  double width_;
  double months_;
  double origin_;
};

/// The cells of a unit on a zone's wall clock. The zone must outlive it.
///
/// A cell of whole days starts when the clock first reaches it, so a day may have 23 or 25 hours, or be skipped. Any
/// other starts whenever the clock reads its start or jumps into it, so a repeated hour is two cells. Either way, where
/// one unit is made of another, so are its cells.
class Calendar {
 public:
  Calendar(CalendarUnit unit, const TimeZone& zone) : unit_(unit), zone_(&zone), isWholeDays_(unit.isWholeDays()) {}

  const CalendarUnit& unit() const { return unit_; }
  const TimeZone& zone() const { return *zone_; }

  /// O(log n) in the zone's transitions.
  [[gnu::noinline]] TimeSpan cellOf(double time) const {
    const TimeZone::Stretch stretch = zone_->stretchAt(time);
    double number = unit_.numberOf(time + stretch.offset);
    // Adding the offset can round up to an edge.
    if (unit_.edge(number) - stretch.offset > time) --number;
    const TimeSpan even{unit_.edge(number) - stretch.offset, unit_.edge(number + 1) - stretch.offset};
    if (even.from >= stretch.from + 2 * kDay && even.to < stretch.to) return even;
    if (!isWholeDays_) return {startOf(number, stretch), endOf(number, stretch)};
    while (firstReaching(number + 1) <= time) ++number;
    return {firstReaching(number), firstReaching(number + 1)};
  }

  /// The cell that holds the last moment before `time`.
  TimeSpan cellEndingBy(double time) const { return cellOf(std::nextafter(time, -kInfinity)); }

  /// The cell `count` before another, in time that follows the transitions between them.
  TimeSpan cellBefore(TimeSpan cell, double count) const {
    if (unit_.isMonths()) {
      return cellOf(firstReaching(unit_.numberOf(cell.from + zone_->stretchAt(cell.from).offset) - count));
    }
    while (count > 0) {
      const double even = std::floor((cell.from - zone_->stretchAt(cell.from).from) / unit_.width()) - 2;
      const double steps = std::clamp(even, 1.0, count);
      cell = steps > 1 ? cellOf(cell.from - (steps - 0.5) * unit_.width()) : cellEndingBy(cell.from);
      count -= steps;
    }
    return cell;
  }

  /// Cells as wide as this one follow it without a break, for as long as they end by the time given.
  double evenUntil(TimeSpan cell) const {
    if (unit_.isMonths() || cell.to - cell.from != unit_.width()) return cell.to;
    return std::max(cell.to, zone_->stretchAt(cell.from).to - 1);
  }

 private:
  [[gnu::noinline]] double firstReaching(double number) const { return zone_->firstReaching(unit_.edge(number)); }

  double startOf(double number, TimeZone::Stretch stretch) const {
    while (unit_.edge(number) - stretch.offset < stretch.from) {
      const TimeZone::Stretch before = zone_->stretchAt(std::nextafter(stretch.from, -kInfinity));
      const double left = before.to + before.offset;
      if (left <= unit_.edge(number) || left > unit_.edge(number + 1)) return stretch.from;
      stretch = before;
    }
    return unit_.edge(number) - stretch.offset;
  }

  double endOf(double number, TimeZone::Stretch stretch) const {
    while (unit_.edge(number + 1) - stretch.offset >= stretch.to) {
      stretch = zone_->stretchAt(stretch.to);
      const double landed = stretch.from + stretch.offset;
      if (landed <= unit_.edge(number) || landed >= unit_.edge(number + 1)) return stretch.from;
    }
    return unit_.edge(number + 1) - stretch.offset;
  }

  CalendarUnit unit_;
  const TimeZone* zone_;
  bool isWholeDays_;
};

}  // namespace windrow
