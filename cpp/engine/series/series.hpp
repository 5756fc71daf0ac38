#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>

#include "engine/base/grid.hpp"
#include "engine/series/timeline.hpp"
#include "engine/state/columns.hpp"

namespace windrow::engine {

struct Span {
  double from;
  double to;
};

/// What all keys of a stream have in common.
struct Shared {
  Shared(const Settings& settings, Catalog catalog)
      : planOwner(settings, catalog), plan(*planOwner), timeline(plan.settings, zone) {
    const double origin = std::isnan(settings.origin) ? 0 : settings.origin;
    if (settings.hasPanes()) grid = {origin, settings.step};
    if (settings.isHistory()) grid = {origin, settings.partition};
    if (settings.keepsEvents() && plan.hasEagerColumns) blankColumns.makeAll(plan);
  }

  /// What the rates of a window of this length divide by, if it has covered `span` so far.
  double secondsOf(double length, Span span) const {
    return plan.settings.rateDivisor(length, span.to - std::max(span.from, firstEvent)) / 1000;
  }

  SharedPlan planOwner;
  const Plan& plan;
  Grid grid;
  TimeZone zone;
  /// Of a history. It may lag behind `now` until something asks it to `reach` that.
  Timeline timeline;
  /// The caller decides it. This copy has reached the latest time that came with an event or a call.
  double now = -kInfinity;
  /// How many events were too old to take.
  double late = 0;
  /// The earliest time that a history was given, which tells whether it has lost anything.
  double earliest = kInfinity;
  /// For rates over the elapsed time.
  double firstEvent = kInfinity;
  /// Never given events: they tell what new columns would need.
  Columns blankColumns;
  /// Lent to reads, so that they allocate nothing.
  std::optional<Row> spareRow;
};

/// What is asked of a window.
struct Question {
  std::span<const Request> requests;
  /// It may be later than the stream's, and moves nothing.
  double now;
  /// How much of the window to read, or 0 for all.
  double last = 0;
};

/// The state of one key, or of a stream without keys. An event is given to it once the shared `now` has reached its
/// time.
class Series {
 public:
  /// Where the events in [from, to) go for the present. The row is null if they are too old.
  struct Cell {
    Row* row;
    double from;
    double to;
  };

  virtual ~Series() = default;

  /// The most memory that `events` more can take, in bytes. `ordered` promises that none will be late.
  virtual double roomFor(std::size_t events, bool ordered) const = 0;
  /// Catches up with the shared `now`.
  virtual void expire() = 0;
  /// Whether the key can be forgotten.
  virtual bool empty() const = 0;
  /// When it would become empty if its newest event had this time. It may err early, by a rounding.
  virtual double emptyAfter(double newest) const = 0;
  /// When it will, unless more events come. It must not be empty.
  virtual double emptyAt() const = 0;
  virtual void save(Writer& writer) = 0;
  /// Into a new series, once the shared `now` is set.
  virtual void load(Reader& reader) = 0;

  // A series takes events in one of two ways, as `Settings::keepsRows` says.

  /// Gives false if the event is too old.
  virtual bool add(const Event& /*event*/) { return false; }
  /// Into a row. A cell that holds `now` stays good until `now` leaves it.
  virtual Cell cellFor(double /*time*/) { return {}; }
  /// Whether that `cellFor` could merge or free a row.
  virtual bool mayMoveRows(double /*time*/) const { return true; }

  // Those that merge. The other is of the same kind, in a stream with the same settings that is no further on.

  virtual double roomToAbsorb(const Series& /*other*/) const { return 0; }
  /// `recode` has pairs: a value of the other, and what it is here.
  virtual void absorb(const Series& /*other*/, std::span<const double> /*recode*/) {}
};

/// A series that is read as a whole: any but a history.
class Window : public Series {
 public:
  /// Writes a number for each request, and gives how many events that took in.
  virtual double read(const Question& question, double* out) = 0;
  /// Adds those events to a row, and gives the time that they stand for.
  virtual Span gather(const Question& /*question*/, Row& /*into*/) { return {}; }
  /// Writes the first request, which is a list.
  virtual void writeList(const Question& /*question*/, std::size_t /*length*/, Writer& /*writer*/) {}
  /// Gives false if it has no event.
  virtual bool replaceLast(double /*value*/) { return false; }

  /// When its next step closes.
  virtual double nextStepAt() const { return kInfinity; }
  /// Reads that step, and lets go of what no later one needs.
  virtual Span closeStep(double* /*out*/) { return {}; }
};

/// What the rates of an answer divide by, given the span that `gather` gave.
inline double secondsOf(const Shared& shared, const Question& question, Span span) {
  const Settings& settings = shared.plan.settings;
  // Where there is no session, a rate is 0 over any time.
  if (settings.hasSessions()) return span.from <= span.to ? (span.to - span.from) / 1000 : 1;
  return shared.secondsOf(question.last > 0 ? question.last : settings.duration, span);
}

inline void readRow(const Row& row, std::span<const Request> requests, double seconds, double* out) {
  for (const Request& request : requests) *out++ = row.read(request, seconds);
}

}  // namespace windrow::engine
