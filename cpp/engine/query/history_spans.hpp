#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "engine/query/history_group.hpp"

/// Ways to cut a range of a history into the spans of a series. Each gives them oldest first, from `next`.
namespace windrow::engine {

struct SeriesSpan {
  /// Edges of drawers.
  Partition from;
  Partition to;
  /// What it stands for, which may run on into time that has no drawers.
  Span times;
  bool exact;
};

class Spans {
 public:
  virtual ~Spans() = default;

  /// Starts again, and may leave out spans that end well before `time`.
  virtual void restart(double time) = 0;
  /// May pass over spans that end well before `time`.
  virtual void skipToward(double /*time*/) {}
  virtual std::optional<SeriesSpan> next() = 0;
};

/// At most so many spans: as even as the drawers allow, or each at least as wide as the one after it.
class PointSpans final : public Spans {
 public:
  PointSpans(const HistoryView& view, HistoryGroup& group, Span range, std::size_t points, bool byAge);

  void restart(double /*time*/) override { next_ = 1; }
  std::optional<SeriesSpan> next() override;

 private:
  void cutEvenly(Partition from, Partition to, std::size_t points);
  void cutByAge(Partition from, Partition to, std::size_t points);

  const HistoryView& view_;
  std::vector<Partition> edges_;
  std::size_t next_ = 1;
  bool cutsFirst_;
  bool cutsLast_;
};

/// A span for each cell of a grid. An edge inside a drawer moves to one of that drawer's edges.
class GridSpans final : public Spans {
 public:
  /// Each span reaches back to cover `over` cells. With `wholeCells`, the first is not cut to what is kept unless
  /// something was lost. The last ends at `until`, if that comes first.
  GridSpans(const HistoryView& view, Span range, const Calendar& grid, double over, bool wholeCells, double until);

  Partition from() const { return first_; }
  Partition to() const { return end_; }
  /// About how many there are, found without walking them.
  double estimate() const { return view_.countDrawers(first_, end_, grid_.unit().width()); }

  void restart(double time) override;
  void skipToward(double time) override;
  std::optional<SeriesSpan> next() override;

 private:
  void reachBack(SeriesSpan& span, double start) const;

  const HistoryView& view_;
  Calendar grid_;
  double over_;
  bool wholeCells_;
  double until_;
  double gridEnd_ = 0;
  Partition first_ = 0;
  Partition end_ = 0;
  Partition from_ = 0;
  /// The edge of the grid that `from_` stands for.
  double edge_ = -kInfinity;
};

}  // namespace windrow::engine
