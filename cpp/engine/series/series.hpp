#pragma once

#include <algorithm>
#include <memory>
#include <span>

#include "engine/series/key_state.hpp"
#include "engine/series/shared.hpp"

namespace windrow::engine {

/// The state of one key, or of a stream without keys. An event is given to it once its `now` has reached the event's
/// time, unless the event is a reading that must be spread before the steps that it closes.
class Series {
 public:
  /// Where the events in [from, to) go for the present. The row is null if they are too old.
  struct Cell {
    Row* row;
    double from;
    double to;
  };

  /// How another stream's events are to be read here.
  struct Import {
    /// Pairs: the code of an item there, and its code here.
    std::span<const double> codes;
    /// How many sources of `Arrival` come before its own.
    double sources;
  };

  explicit Series(Shared& shared)
      : shared_(shared),
        state_(KeyState::isNeededBy(shared.plan) ? std::make_unique<KeyState>(shared.plan) : nullptr) {}
  virtual ~Series() = default;

  double now() const { return state_ ? std::max(shared_.now, state_->now) : shared_.now; }
  /// Null unless the plan needs it.
  KeyState* state() const { return state_.get(); }

  /// The most memory that `events` more can take, in bytes. `ordered` promises that none will be late.
  virtual double roomFor(std::size_t events, bool ordered) const = 0;

  /// Catches up with `now`.
  virtual void expire() = 0;
  /// Tells the key's state of what has left, but has not yet been freed.
  virtual void noteDiscarded() {}
  virtual bool hasEvents() const = 0;
  /// When an event with this time will have left. It may err early, by a rounding.
  virtual double leavesAt(double time) const = 0;
  /// That of its newest event, or of the start of that event's cell. It must have some.
  virtual double newestTime() const = 0;
  /// When all will have left, unless more come.
  double emptiesAt() const { return leavesAt(newestTime()); }
  /// Holds the times of its events from `time` on, or their cells. It must have events. With none so late, it starts at
  /// infinity.
  virtual Span extentFrom(double time) const = 0;

  /// When the key can be forgotten, unless more events come: it has no events, and no reading that still counts.
  double forgottenAt() const;
  /// When it last had an event or such a reading, as far as it knows.
  double idleSince() const;

  /// Gives false if the event is too late. This one is for those that keep rows.
  virtual bool add(const Events& one);
  /// Where `add` would put an event that does not stretch. A cell that holds `now` stays good until `now` leaves it.
  virtual Cell cellFor(double /*time*/) { return {}; }
  /// Whether that `cellFor` could merge or free a row.
  virtual bool mayMoveRows() const { return true; }

  void save(ByteWriter& writer);
  /// Into a new series, once the shared `now` is set.
  void load(ByteReader& reader);

  // Those that merge. The other is of the same kind, in a stream with the same settings that is no further on.

  /// Throws if they cannot be merged.
  virtual double roomToAbsorb(const Series& /*other*/) const { return 0; }
  virtual void absorb(const Series& /*other*/, const Import& /*import*/) {}

 protected:
  const Plan& plan() const { return shared_.plan; }
  const Settings& settings() const { return shared_.plan.settings; }

  virtual void saveEvents(ByteWriter& writer) = 0;
  virtual void loadEvents(ByteReader& reader) = 0;

  /// From the first to the last value of a held field in the cell that has this time.
  virtual Span heldInCell(const Field& /*field*/, double /*time*/) const { return {kInfinity, -kInfinity}; }
  /// A cell knows its first and last values alone, so any between them has no place.
  static bool interleave(Span a, Span b) { return a.from < b.to && a.to > b.from; }

  Shared& shared_;
  std::unique_ptr<KeyState> state_;

 private:
  bool canPlace(const Field& field, const Events& one) const;
};

/// What is asked of a window.
struct WindowQuery {
  std::span<const Request> requests;
  /// It may be later than the window's, and moves nothing.
  double now;
  /// How much of the window to read, or 0 for all.
  double last = 0;
  /// Whether it is about [now - last, now), and so of closed steps, in place of (now - last, now].
  bool endsBeforeNow = false;
};

/// What an answer was made of.
struct Contents {
  double events = 0;
  /// Whether any rise or held value reaches into its span.
  bool hasShare = false;

  /// Of a row that is settled.
  static Contents of(const Row& row);
  bool isEmpty() const { return events == 0 && !hasShare; }
};

/// Whether a settled aggregate has any part of a stretch in it.
bool hasShare(const Field& field, const void* aggregate);

/// One key's events as a query finds them: in a window here, or as a shard has sent them.
class WindowSource {
 public:
  virtual ~WindowSource() = default;

  /// Writes a number for each request.
  virtual Contents read(const WindowQuery& query, double* out) = 0;
  /// Adds its events to a row, and gives the time that they stand for. A row with stretches or times must be empty.
  virtual Span gather(const WindowQuery& /*query*/, Row& /*into*/) { return {}; }
  virtual void writeList(const WindowQuery& query, const Request& request, ByteWriter& writer) = 0;
};

/// A series that is read as a whole: any but a history.
class Window : public Series, public WindowSource {
 public:
  struct Step {
    Span span;
    double seconds;
    /// Good until the stream is next used.
    const Row* row;
  };

  using Series::Series;

  Contents read(const WindowQuery& query, double* out) override;
  void writeList(const WindowQuery& query, const Request& request, ByteWriter& writer) override;

  /// In the first column. Gives false if it has no event.
  virtual bool replaceLast(double /*value*/) { return false; }

  /// When its next step closes.
  virtual double nextStepAt() const { return kInfinity; }
  virtual Step nextStep() { return {}; }
  /// Lets go of what no later step needs.
  virtual void closeStep() {}

 protected:
  double nowOf(const WindowQuery& query) const { return std::max(query.now, now()); }
  /// The part of a span that rates are over.
  Span covered(Span span) const {
    return {std::max(span.from, settings().clockByKey ? state_->firstEvent : shared_.firstEvent), span.to};
  }
};

/// Only the stretches that are asked for count as shares, whatever else the row has.
Contents readRow(const Row& row, std::span<const Request> requests, double seconds, double* out);

}  // namespace windrow::engine
