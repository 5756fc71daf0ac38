#pragma once

#include <cstddef>
#include <span>

#include "engine/series/bounds.hpp"
#include "engine/series/history.hpp"

namespace windrow::engine {

/// [from, to). A `from` of NaN asks for the default: the last `retain`, from the oldest drawer in it that has events.
struct TimeRange {
  double from;
  double to;
};

struct Coverage {
  double from;
  double to;
  /// 1 or 0.
  double exact;
  Bounds bounds;
};

/// Answers questions about some histories of one stream, taken together. They must have caught up with its `now`.
class HistoryView {
 public:
  HistoryView(const Shared& shared, std::span<const History* const> histories)
      : shared_(shared), histories_(histories), layout_(layoutNow(shared)) {}

  TimeRange withDefault(TimeRange range) const;
  Coverage query(TimeRange range, std::span<const Request> requests, double* out) const;

  /// These write from, to, exact and the statistics of each span.
  void seriesOfPoints(TimeRange range, std::size_t points, Writer& writer) const;
  void seriesOnGrid(TimeRange range, double every, Writer& writer) const;

  /// Writes level, from, to, count and the statistics of each closed drawer.
  void layout(Writer& writer) const;

 private:
  /// A range widened to the edges of drawers and cut to what is kept. Its `inner` drawers lie wholly in the range.
  struct Widened {
    Partition from;
    Partition innerFrom;
    Partition innerTo;
    Partition to;
  };

  double timeOf(Partition partition) const { return startOf(shared_, partition); }
  Partition end() const { return layout_.open() + 1; }
  TiltedLayout::Drawer drawerAt(double time) const;
  Widened widen(TimeRange range) const;
  bool lostAnyOf(TimeRange range) const;
  Row rowOf(Partition from, Partition to) const;
  void writeStatistics(const Row& row, Partition from, Partition to, Writer& writer) const;

  const Shared& shared_;
  std::span<const History* const> histories_;
  TiltedLayout layout_;
};

}  // namespace windrow::engine
