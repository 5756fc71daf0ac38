#include "engine/query/history_spans.hpp"

#include <algorithm>

#include "windrow/logarithm.hpp"

namespace windrow::engine {

PointSpans::PointSpans(const HistoryView& view, HistoryGroup& group, Span range, std::size_t points, bool byAge)
    : view_(view) {
  const HistoryView::Extent extent = view.extentOf(range);
  cutsFirst_ = extent.lostAny || group.hasAnything(extent.from, extent.innerFrom);
  cutsLast_ = group.hasAnything(extent.innerTo, extent.to);
  if (byAge) {
    cutByAge(extent.from, extent.to, points);
  } else {
    cutEvenly(extent.from, extent.to, points);
  }
}

void PointSpans::cutEvenly(Partition from, Partition to, std::size_t points) {
  edges_.push_back(from);
  for (std::size_t point = 1; edges_.back() != to; ++point) {
    const double share = static_cast<double>(to - from) * static_cast<double>(point) / static_cast<double>(points);
    const Partition even = from + static_cast<Partition>(share);
    const Partition edge = point == points || even >= to ? to : view_.timeline().drawerOf(even).from;
    if (edge != edges_.back()) edges_.push_back(edge);
  }
}

void PointSpans::cutByAge(Partition from, Partition to, std::size_t points) {
  const Timeline::Drawer& open = view_.timeline().open();
  // Ages count from a drawer ahead, so that none is zero.
  const Partition birth = 2 * open.to - open.from;
  edges_.push_back(to);
  for (Partition width = 1; edges_.back() != from; --points) {
    const Partition newer = edges_.back();
    const auto age = static_cast<double>(birth - newer);
    const double growth = exponential(logarithm(static_cast<double>(birth - from) / age) / static_cast<double>(points));
    width = std::max(width, static_cast<Partition>(age * (growth - 1)));
    Partition edge = view_.timeline().drawerOf(std::max(newer - width, from)).from;
    width = newer - edge;
    if (points == 1 || edge - from < width) edge = from;
    edges_.push_back(edge);
  }
  std::reverse(edges_.begin(), edges_.end());
}

std::optional<SeriesSpan> PointSpans::next() {
  if (next_ >= edges_.size()) return std::nullopt;
  const Partition from = edges_[next_ - 1];
  const Partition to = edges_[next_++];
  const Span times{view_.timeOf(from), view_.timeOf(to)};
  const bool cuts = (from == edges_.front() && cutsFirst_) || (to == edges_.back() && cutsLast_);
  return SeriesSpan{from, to, times, !cuts && !view_.lostAnyOf(times)};
}

GridSpans::GridSpans(const HistoryView& view, Span range, const Calendar& grid, double over, bool wholeCells,
                     double until)
    : view_(view), grid_(grid), over_(over), wholeCells_(wholeCells), until_(until) {
  const double kept = view.timeOf(view.timeline().oldest());
  if (!view.hasBegun() || range.to <= std::max(range.from, kept) || range.from == kInfinity) return;
  const Span last = grid.cellOf(std::min(range.to, view.now()));
  gridEnd_ = last.from == range.to ? range.to : last.to;
  const double from = std::max(range.from, kept);
  const HistoryView::Extent extent = view.extentOf({std::min(grid.cellOf(from).from, from), std::min(gridEnd_, until)});
  from_ = first_ = extent.from;
  end_ = extent.to;
}

void GridSpans::restart(double time) {
  from_ = first_;
  edge_ = -kInfinity;
  skipToward(time);
}

void GridSpans::skipToward(double time) {
  // Where an edge moves depends on the span before it, so this stops a few short.
  Partition from = view_.drawerAt(std::min(time, view_.timeOf(end_))).from;
  for (int i = 0; i < 3 && from > from_; ++i) {
    from = std::min(from, view_.drawerAt(grid_.cellEndingBy(view_.timeOf(from)).from).from);
  }
  if (from > from_) from_ = std::min(from, end_);
}

std::optional<SeriesSpan> GridSpans::next() {
  if (from_ >= end_) return std::nullopt;
  const double start = view_.timeOf(from_);
  const Span own = grid_.cellOf(start);
  edge_ = edge_ < own.to ? own.to : grid_.cellOf(edge_).to;
  Partition to = end_;
  if (edge_ < gridEnd_ && edge_ < view_.timeOf(end_)) {
    const Timeline::Drawer drawer = view_.drawerAt(std::max(edge_, start));
    const bool startIsNearer = edge_ - view_.timeOf(drawer.from) <= view_.timeOf(drawer.to) - edge_;
    to = startIsNearer && drawer.from > from_ ? drawer.from : drawer.to;
  }
  // The last span runs on to the grid: nothing has happened there yet.
  const double end =
      to == view_.timeline().open().to && until_ == kInfinity ? std::max(view_.timeOf(to), gridEnd_) : view_.timeOf(to);
  SeriesSpan span{from_, to, {start, end}, false};
  Span meant = own;
  if (over_ > 1) {
    const Span last = grid_.cellEndingBy(end == until_ ? gridEnd_ : end);
    meant = {grid_.cellBefore(last, over_ - 1).from, last.to};
  }
  if (over_ > 1 || (wholeCells_ && from_ == view_.timeline().oldest())) reachBack(span, meant.from);
  span.exact = span.times.from == meant.from && end == std::min(meant.to, until_) && !view_.lostAnyOf(span.times);
  from_ = to;
  return span;
}

void GridSpans::reachBack(SeriesSpan& span, double start) const {
  span.from = std::min(span.from, view_.drawerAt(start).from);
  span.times.from = view_.timeOf(span.from);
  if (start < span.times.from && !view_.lostAnyOf({start, span.times.from})) span.times.from = start;
}

}  // namespace windrow::engine
