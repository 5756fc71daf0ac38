#pragma once

#include <cstddef>
#include <span>

#include "engine/series/bounds.hpp"
#include "engine/series/history.hpp"

namespace windrow::engine {

/// [from, to). A `from` of NaN asks for the default: the last `retain`, from the oldest drawer in it that has events.
using TimeRange = TimeSpan;
/// Some histories of one stream, to be taken together.
using Histories = std::span<const History* const>;

struct Coverage {
  double from;
  double to;
  /// 1 or 0.
  double exact;
  Bounds bounds;
};

/// The drawers of a stream as they lie at some `now`, and answers from them. It changes nothing.
class HistoryView {
 public:
  /// The most rows that a layout or series may have.
  static constexpr double kMostRows = 5'000'000;

  /// A range widened to the edges of drawers and cut to what is kept. Its `inner` drawers lie wholly in the range.
  struct Extent {
    Partition from;
    Partition innerFrom;
    Partition innerTo;
    Partition to;
    /// Whether the range as asked may have had events that were discarded.
    bool lostAny;
  };

  /// A `now` that is earlier than the stream's stands for the stream's.
  HistoryView(const Shared& shared, double now);

  /// Spares it the merging of sketches that these do not read. Bounds need the flat aggregates.
  void narrowTo(std::span<const Request> requests) { rows_ = shared_.plan.layoutFor(requests, true); }
  const RowLayout& rows() const { return rows_; }
  const Shared& shared() const { return shared_; }
  const Timeline& timeline() const { return timeline_; }
  double now() const { return now_; }
  /// False until there is a `now` that lies in a drawer.
  bool hasBegun() const { return now_ >= timeOf(timeline_.oldest()); }
  double timeOf(Partition partition) const { return timeline_.timeOf(partition); }
  /// The nearest drawer, for a time that has none.
  Timeline::Drawer drawerAt(double time) const;
  bool lostAnyOf(TimeRange range) const;

  /// The start of the oldest drawer from `from` on that has events, or else of the open one.
  Partition firstFilled(Histories histories, Partition from) const;
  TimeRange withDefault(Histories histories, TimeRange range) const;
  /// For a range that has its default. One extent serves any number of queries.
  Extent extentOf(TimeRange range) const;

  // The ends of these are edges of drawers.
  static bool hasEvents(Histories histories, Partition from, Partition to);
  /// Adds their events to a row, as newer than what it has. Keys are combined here and nowhere else.
  static void gather(Row& into, Histories histories, Partition from, Partition to);
  /// How many drawers there are, if those narrower than `leastWidth` count as a share of one.
  double countDrawers(Partition from, Partition to, double leastWidth) const;

  /// The time that a rate is over. NaN if none of the span has passed.
  double secondsIn(TimeSpan span) const;
  void writeStatistics(const Row& row, TimeSpan span, std::span<const Request> requests, Writer& writer) const;

  Coverage query(Histories histories, const Extent& extent, std::span<const Request> requests, double* out) const;
  /// Writes level, from, to, count and the statistics of each closed drawer; or gives false, if they are too many.
  bool layout(Histories histories, std::span<const Request> requests, Writer& writer) const;

 private:
  const Shared& shared_;
  RowLayout rows_;
  Timeline timeline_;
  double now_;
};

}  // namespace windrow::engine
