#pragma once

#include <cmath>
#include <memory>
#include <optional>

#include "engine/base/grid.hpp"
#include "engine/base/span.hpp"
#include "engine/series/timeline.hpp"
#include "engine/state/followers.hpp"

namespace windrow::engine {

/// What all keys of a stream have in common.
struct Shared {
  Shared(const Settings& settings, Catalog catalog) : planOwner(settings, catalog), plan(*planOwner) {
    const double origin = std::isnan(settings.origin) ? 0 : settings.origin;
    if (settings.hasPanes()) grid = {origin, settings.step};
    if (settings.isHistory()) {
      grid = {origin, settings.partition};
      timeline = std::make_unique<Timeline>(plan.settings, zone);
    }
    if (settings.keepsEvents() && plan.hasEagerFollowers) blankFollowers.makeAll(plan);
    if (settings.hasPanes() && settings.reportsSteps) spareRow.emplace(plan.rows);
  }

  /// What rates divide by, given the span that a window's `gather` gave.
  double secondsOf(Span covered, double last) const {
    const Settings& settings = plan.settings;
    // Where there is no session, a rate is 0 over any time.
    if (settings.hasSessions()) {
      return covered.from <= covered.to ? std::max((covered.to - covered.from) / 1000, settings.leastRateSeconds()) : 1;
    }
    return settings.rateDivisor(last > 0 ? last : settings.duration, covered.to - covered.from) / 1000;
  }

  SharedPlan planOwner;
  const Plan& plan;
  /// The caller decides it. This copy has reached the latest time that came with an event or a call; under
  /// `clockByKey`, only with a call.
  double now = -kInfinity;
  /// For rates over the elapsed time.
  double firstEvent = kInfinity;
  Grid grid;
  TimeZone zone;
  /// Null but in a history. It may lag behind `now` until something asks it to `reach` that.
  std::unique_ptr<Timeline> timeline;
  /// How many events were too old to take.
  double late = 0;
  /// How many were taken, but left out of a counter or a held value.
  double lateReadings = 0;
  /// The earliest time that a history was given, which tells whether it has lost anything.
  double earliest = kInfinity;
  /// How many events have been given an `Arrival`, and how many sources there are.
  double arrivals = 0;
  double sources = 1;
  /// Whether a counter's reading with the time of the last is newer, as it is where the clock gave both their times.
  bool tiesGoByArrival = false;
  /// Never given events: they tell what new followers would need.
  Followers blankFollowers;
  /// Lent to reads, so that they allocate nothing.
  std::optional<Row> spareRow;
};

}  // namespace windrow::engine
