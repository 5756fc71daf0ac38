#pragma once

#include "engine/query/question.hpp"
#include "engine/series/history.hpp"

namespace windrow::engine {

/// The drawers of a stream as they lie at the `now` of a question. It changes nothing.
class HistoryView {
 public:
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

  const Shared& shared() const { return shared_; }
  const Timeline& timeline() const { return timeline_; }
  double now() const { return now_; }
  /// False until there is a `now` that lies in a drawer.
  bool hasBegun() const { return now_ >= timeOf(timeline_.oldest()); }

  double timeOf(Partition partition) const { return timeline_.timeOf(partition); }
  /// The nearest drawer, for a time that has none.
  Timeline::Drawer drawerAt(double time) const;
  bool lostAnyOf(Span range) const;

  /// Where a question's `shift` ends its range, or Infinity.
  double shiftedNow(const Question& question) const;
  /// [from, to), with a `from` of NaN for the default.
  Span rangeOf(const Question& question) const;
  /// The earliest time that the default range may have.
  double retainedFrom() const;
  /// For a range that has its default. One extent serves any number of groups.
  Extent extentOf(Span range) const;

  /// How many drawers there are, if those narrower than `leastWidth` count as a share of one.
  double countDrawers(Partition from, Partition to, double leastWidth) const;
  /// The time that a rate is over. NaN if none of the span has passed.
  double secondsIn(Span span) const;

 private:
  const Shared& shared_;
  Timeline timeline_;
  double now_;
};

}  // namespace windrow::engine
