#include "engine/series/history_view.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace windrow::engine {

TiltedLayout::Drawer HistoryView::drawerAt(double time) const {
  return layout_.drawerOf(std::max(partitionOf(shared_, time), layout_.oldest()));
}

TimeRange HistoryView::withDefault(TimeRange range) const {
  if (!std::isnan(range.from)) return range;
  const double retainedFrom = std::max(shared_.now - shared_.plan.settings.retain, timeOf(layout_.oldest()));
  const Partition first = drawerAt(retainedFrom).from;
  Partition oldest = layout_.open();
  for (const History* history : histories_) {
    const auto pieces = history->frame().piecesIn(first, end());
    if (!pieces.empty()) oldest = std::min(oldest, pieces.front().start);
  }
  return {std::min(std::max(retainedFrom, timeOf(layout_.drawerOf(oldest).from)), range.to), range.to};
}

HistoryView::Widened HistoryView::widen(TimeRange range) const {
  const auto nothingAt = [](Partition at) { return Widened{at, at, at, at}; };
  if (shared_.now == -kInfinity) return nothingAt(0);
  if (range.from >= timeOf(end())) return nothingAt(end());
  const TiltedLayout::Drawer first = drawerAt(range.from);
  if (range.to <= range.from || range.to <= timeOf(first.from)) return nothingAt(first.from);
  const TiltedLayout::Drawer last = drawerAt(range.to);
  const Partition to = range.to == timeOf(last.from) ? last.from : last.to;
  const Partition innerFrom = timeOf(first.from) < range.from ? first.to : first.from;
  const Partition innerTo = timeOf(to) > range.to ? last.from : to;
  return {first.from, innerFrom, std::max(innerFrom, innerTo), to};
}

bool HistoryView::lostAnyOf(TimeRange range) const {
  return std::max(range.from, shared_.earliest) < std::min(range.to, timeOf(layout_.oldest()));
}

Row HistoryView::rowOf(Partition from, Partition to) const {
  Row row(shared_.plan.rows);
  if (from == to) return row;
  for (const History* history : histories_) history->frame().appendRange(row, from, to);
  return row;
}

Coverage HistoryView::query(TimeRange range, std::span<const Request> requests, double* out) const {
  range = withDefault(range);
  const Widened widened = widen(range);
  const Row whole = rowOf(widened.innerFrom, widened.innerTo);
  const std::array<Row, 2> cut{rowOf(widened.from, widened.innerFrom), rowOf(widened.innerTo, widened.to)};
  const bool cutsEvents = cut[0].tally().events + cut[1].tally().events > 0;
  const Coverage coverage{timeOf(widened.from), timeOf(widened.to), cutsEvents || lostAnyOf(range) ? 0.0 : 1.0,
                          boundsOf(shared_.plan, whole, cut)};
  Row all(shared_.plan.rows);
  if (cutsEvents) {
    for (const Row* row : {&cut[0], &whole, &cut[1]}) all.absorb(*row);
  }
  const Row& covered = cutsEvents ? all : whole;
  for (const Request& request : requests) *out++ = covered.read(request, (coverage.to - coverage.from) / 1000);
  return coverage;
}

void HistoryView::writeStatistics(const Row& row, Partition from, Partition to, Writer& writer) const {
  for (const Request& request : shared_.plan.wanted())
    writer.f64(row.read(request, (timeOf(to) - timeOf(from)) / 1000));
}

void HistoryView::seriesOfPoints(TimeRange range, std::size_t points, Writer& writer) const {
  range = withDefault(range);
  const Widened widened = widen(range);
  const bool cutsFirst = rowOf(widened.from, widened.innerFrom).tally().events > 0 || lostAnyOf(range);
  const bool cutsLast = rowOf(widened.innerTo, widened.to).tally().events > 0;
  const auto length = static_cast<double>(widened.to - widened.from);
  Partition from = widened.from;
  for (std::size_t point = 1; from != widened.to; ++point) {
    const auto even =
        widened.from + static_cast<Partition>(length * static_cast<double>(point) / static_cast<double>(points));
    const Partition to = point == points || even >= widened.to ? widened.to : layout_.drawerOf(even).from;
    if (to == from) continue;
    writer.f64(timeOf(from));
    writer.f64(timeOf(to));
    writer.f64((from == widened.from && cutsFirst) || (to == widened.to && cutsLast) ? 0 : 1);
    writeStatistics(rowOf(from, to), from, to, writer);
    from = to;
  }
}

void HistoryView::seriesOnGrid(TimeRange range, double every, Writer& writer) const {
  range = withDefault(range);
  if (range.to <= range.from || range.to <= timeOf(layout_.oldest())) return;
  const Grid grid{0, every};
  const double lastCell = grid.cellOf(std::min(range.to, shared_.now));
  const double gridEnd = grid.edge(lastCell) == range.to ? range.to : grid.edge(lastCell + 1);
  const Widened widened = widen({std::min(grid.edge(grid.cellOf(range.from)), range.from), gridEnd});
  double cell = -kInfinity;
  for (Partition from = widened.from, to = 0; from != widened.to; from = to) {
    const double ownCell = grid.cellOf(timeOf(from));
    cell = std::max(cell + 1, ownCell);
    const double edge = grid.edge(cell + 1);
    to = widened.to;
    if (edge < gridEnd && edge < timeOf(widened.to)) {
      const TiltedLayout::Drawer drawer = drawerAt(std::max(edge, timeOf(from)));
      const bool startIsNearer = edge - timeOf(drawer.from) <= timeOf(drawer.to) - edge;
      to = startIsNearer && drawer.from > from ? drawer.from : drawer.to;
    }
    // The last span runs on to the grid: nothing has happened there yet.
    const double toTime = to == end() ? std::max(timeOf(to), gridEnd) : timeOf(to);
    writer.f64(timeOf(from));
    writer.f64(toTime);
    writer.f64(timeOf(from) == grid.edge(ownCell) && toTime == grid.edge(ownCell + 1) ? 1 : 0);
    writeStatistics(rowOf(from, to), from, to, writer);
  }
}

void HistoryView::layout(Writer& writer) const {
  for (Partition from = layout_.oldest(); from < layout_.open();) {
    const TiltedLayout::Drawer drawer = layout_.drawerOf(from);
    const Row row = rowOf(drawer.from, drawer.to);
    writer.f64(drawer.level);
    writer.f64(timeOf(drawer.from));
    writer.f64(timeOf(drawer.to));
    writer.f64(row.tally().count);
    writeStatistics(row, drawer.from, drawer.to, writer);
    from = drawer.to;
  }
}

}  // namespace windrow::engine
