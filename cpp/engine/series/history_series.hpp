#pragma once

#include <cstddef>
#include <span>

#include "engine/series/history_view.hpp"

namespace windrow::engine {

/// All doubles, in the order in which js/src/history/calls.ts writes them. A flag is 1 or 0.
struct SeriesOptions {
  TimeRange range{kNaN, kInfinity};
  double points = 200;
  double byAge = 0;
  /// As `calendarUnit` takes them. An `every` of 0 leaves it to `points`.
  double every = 0;
  double origin = 0;
  /// How many cells of `every` each row covers.
  double over = 1;
  /// Whether rows are whole cells, and by default start at that of the oldest event.
  double byCalendar = 0;
  double skipsEmpty = 0;
  /// How many of the latest rows to give.
  double limit = kInfinity;
};

/// Writes from, to, exact and the statistics of each row; or gives false, if they are too many.
bool writeSeries(const HistoryView& view, Histories histories, const SeriesOptions& options,
                 std::span<const Request> requests, Writer& writer);

}  // namespace windrow::engine
