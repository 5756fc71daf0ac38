#pragma once

#include <cstddef>
#include <span>

#include "engine/base/grid.hpp"
#include "engine/series/timeline.hpp"
#include "engine/state/plan.hpp"

namespace windrow::engine {

/// What all keys of a stream have in common.
struct Shared {
  explicit Shared(const Settings& settings) : plan(settings), timeline(settings, zone) {
    if (settings.hasPanes()) grid = {0, settings.step};
    if (settings.isHistory()) grid = {std::isnan(settings.origin) ? 0 : settings.origin, settings.partition};
  }

  void reach(double time) {
    if (time > now) now = time;
  }

  /// Before the histories of another stream are absorbed. Only how long they are kept may differ.
  void takeIn(Shared& other) {
    reach(other.now);
    timeline.reach(now);
    other.timeline.reach(other.now);
    timeline.inherit(other.timeline, other.earliest);
    late += other.late;
    earliest = std::min(earliest, other.earliest);
  }

  Plan plan;
  Grid grid;
  TimeZone zone;
  /// Of a history. It may lag behind `now` until something asks it to `reach` that.
  Timeline timeline;
  double now = -kInfinity;
  /// How many events were too old to take.
  double late = 0;
  /// The earliest time that a history was given, which tells whether it has lost anything.
  double earliest = kInfinity;
};

/// The state of one key, or of a stream without keys.
class Series {
 public:
  virtual ~Series() = default;

  /// The most memory that `events` more can take, in bytes. `ordered` promises that none will be late.
  virtual double roomFor(std::size_t events, bool ordered) const = 0;
  /// Moves the shared `now` along with the events, and counts those that are too old.
  virtual void push(const Events& events) = 0;
  /// Catches up with the shared `now`.
  virtual void expire() = 0;
  /// Whether the key can be forgotten.
  virtual bool empty() const = 0;
  /// When it would become empty if its newest event had this time. It may err early, by a rounding.
  virtual double emptyAfter(double newest) const = 0;
  /// The time of the newest event, or another in the same pane or drawer. It must not be empty.
  virtual double newest() const = 0;
  /// When it next needs attention.
  virtual double deadline() const { return emptyAfter(newest()); }
  virtual void save(Writer& writer) = 0;
  /// Into a new series, once the shared `now` is set.
  virtual void load(Reader& reader) = 0;
};

/// A series that is read as a whole: any but a history.
class Window : public Series {
 public:
  virtual double length() = 0;
  virtual void read(std::span<const Request> requests, double* out) = 0;
};

}  // namespace windrow::engine
