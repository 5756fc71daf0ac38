#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "engine/base/events.hpp"
#include "windrow/aggregations/counter.hpp"

namespace windrow::engine {

/// Of a stream, counting those that it is given, those that it stores and those on the way between.
inline constexpr std::size_t kMaxColumns = 4000;

/// Milliseconds hold a microsecond only roughly, and a sum of two could miss the time that it should equal.
[[gnu::always_inline]] inline double shiftedInTicks(double time, double by, double ticks) {
  const double wholeTime = std::rint(time * ticks);
  const double wholeShift = std::rint(by * ticks);
  const bool areWhole = wholeTime / ticks == time && wholeShift / ticks == by;
  return areWhole && std::abs(wholeTime) + std::abs(wholeShift) < 0x1p53 ? (wholeTime + wholeShift) / ticks : time + by;
}

/// A statistic of some columns.
struct Wanted {
  /// An index into `catalog()`.
  std::size_t statistic;
  /// Which quantile, or how long a list.
  double parameter = 0;
  /// Those that only count may have no x, and then count events.
  Inputs inputs{};
  /// The counter whose rise x is, or -1.
  int counter = -1;
  /// The upper edges of a histogram's buckets, rising.
  std::vector<double> buckets{};

  bool operator==(const Wanted&) const = default;
};

/// What the caller asked for, already checked against the limits. Times are in milliseconds, and 0 means "not given".
struct Settings {
  struct Counter {
    CounterRule rule;
    /// Among the outputs of `readingProgram`, or with none, among the fields.
    int reading = 0;
    /// Likewise: what a double could not hold of the reading, or -1.
    int low = -1;

    bool operator==(const Counter&) const = default;
  };

  struct Tier {
    double milliseconds;
    double months;
    double keep;

    bool operator==(const Tier&) const = default;
  };

  std::vector<Wanted> wanted;
  /// How many numbers come with an event, and how many columns are made of them.
  std::size_t fields = 1;
  std::size_t columns = 1;
  std::vector<Counter> counters;
  /// The code of a `Program` from the fields to the counters' readings.
  std::vector<double> readingProgram;
  /// From the fields, then the counters' rises, to the columns. With none, the first fields are the columns, and a
  /// rise takes the place of its reading.
  std::vector<double> columnProgram;
  /// From the wanted statistics to further results, for steps.
  std::vector<double> stepProgram;

  double ddof = 1;
  double accuracy = 0.01;
  /// A `windrow::Interpolation`.
  int interpolation = 0;
  int precision = 14;

  std::size_t size = 0;
  std::size_t eventLimit = 100'000'000;
  double duration = 0;
  double step = 0;
  double grace = 0;
  double gap = 0;
  double alpha = 0;
  double halfLife = 0;
  double seed = 0;
  /// NaN if not given.
  double staleAfter = kNaN;
  /// For times that came in another unit: how many of its finest ticks make a millisecond.
  double ticks = 0;

  double partition = 0;
  double retain = 0;
  /// Infinity keeps every partition apart.
  double drawers = 32;
  double origin = kNaN;
  /// Finest first. With any, `partition` is about the finest unit, and `retain` the longest keep.
  std::vector<Tier> tiers;
  /// 0 is Monday.
  int weekStart = 0;

  double minCount = 0;
  bool centered = false;
  bool closedLeft = false;
  bool closedRight = true;

  bool keyed = false;
  /// Whether each key's `now` is its own newest time.
  bool clockByKey = false;
  bool skipsNaN = false;
  bool daba = false;
  bool adjust = true;
  bool ratesOverElapsed = false;
  /// Whether an event that is too late for a counter or a held value still counts for the other statistics.
  bool keepsLateReadings = false;
  bool reportsSteps = false;
  bool reportsDrops = false;

  /// The fields that JavaScript sets by name.
  template <class Visit>
  static void forEachField(const Visit& visit) {
    visit("fields", &Settings::fields);
    visit("columns", &Settings::columns);
    visit("ddof", &Settings::ddof);
    visit("accuracy", &Settings::accuracy);
    visit("interpolation", &Settings::interpolation);
    visit("precision", &Settings::precision);
    visit("size", &Settings::size);
    visit("eventLimit", &Settings::eventLimit);
    visit("duration", &Settings::duration);
    visit("step", &Settings::step);
    visit("grace", &Settings::grace);
    visit("gap", &Settings::gap);
    visit("alpha", &Settings::alpha);
    visit("halfLife", &Settings::halfLife);
    visit("seed", &Settings::seed);
    visit("staleAfter", &Settings::staleAfter);
    visit("ticks", &Settings::ticks);
    visit("partition", &Settings::partition);
    visit("retain", &Settings::retain);
    visit("drawers", &Settings::drawers);
    visit("origin", &Settings::origin);
    visit("weekStart", &Settings::weekStart);
    visit("minCount", &Settings::minCount);
    visit("centered", &Settings::centered);
    visit("closedLeft", &Settings::closedLeft);
    visit("closedRight", &Settings::closedRight);
    visit("keyed", &Settings::keyed);
    visit("clockByKey", &Settings::clockByKey);
    visit("skipsNaN", &Settings::skipsNaN);
    visit("daba", &Settings::daba);
    visit("adjust", &Settings::adjust);
    visit("ratesOverElapsed", &Settings::ratesOverElapsed);
    visit("keepsLateReadings", &Settings::keepsLateReadings);
    visit("reportsSteps", &Settings::reportsSteps);
    visit("reportsDrops", &Settings::reportsDrops);
  }

  bool operator==(const Settings&) const = default;

  /// Unlike ==, this takes one absent number to equal another.
  bool isSameAs(Settings other) const {
    Settings ours = *this;
    for (double* number : {&ours.origin, &ours.staleAfter, &other.origin, &other.staleAfter}) {
      if (std::isnan(*number)) *number = -kInfinity;
    }
    return ours == other;
  }

  bool isHistory() const { return partition > 0; }
  bool hasPanes() const { return step > 0; }
  bool hasSessions() const { return gap > 0; }
  bool decays() const { return alpha > 0 || halfLife > 0; }
  bool keepsRows() const { return isHistory() || hasPanes() || hasSessions(); }
  bool keepsEvents() const { return !keepsRows() && !decays(); }
  bool followsTime() const { return duration > 0 || halfLife > 0 || keepsRows(); }
  bool valuesGoStale() const { return !std::isnan(staleAfter); }
  /// For how long a value holds, and a counter's reading can be risen from.
  double longestHold() const { return valuesGoStale() ? staleAfter : kInfinity; }
  bool spreadsRises() const { return duration > 0 || isHistory(); }

  /// What the rates of a span of this length divide by, if it has `covered` so much. Without the floor of a second,
  /// two events a millisecond apart would read as thousands a second.
  double rateDivisor(double length, double covered) const {
    return ratesOverElapsed ? std::max(std::min(length, 1000.0), covered) : length;
  }

  /// The same floor for a history or a session, in seconds. One that is set up for finer times has none.
  double leastRateSeconds() const { return std::max(partition, gap) >= 1000 ? 1 : 0; }

  /// The latest time that is no longer in a window which ends at `now`.
  double startFor(double now) const { return shifted(now, -duration); }
  double shifted(double time, double by) const { return ticks == 0 ? time + by : shiftedOutOfLine(time, by); }

 private:
  [[gnu::noinline]] double shiftedOutOfLine(double time, double by) const { return shiftedInTicks(time, by, ticks); }
};

}  // namespace windrow::engine
