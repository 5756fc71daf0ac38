#include "engine/series/history_view.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace windrow::engine {

HistoryView::HistoryView(const Shared& shared, double now)
    : shared_(shared), rows_(shared.plan.rows), timeline_(shared.timeline), now_(std::max(now, shared.now)) {
  timeline_.reach(now_ == -kInfinity && !timeline_.hasTiers() ? timeOf(0) : now_);
}

Timeline::Drawer HistoryView::drawerAt(double time) const {
  return timeline_.drawerOf(std::max(timeline_.partitionOf(time), timeline_.oldest()));
}

bool HistoryView::lostAnyOf(TimeRange range) const {
  return std::max(range.from, shared_.earliest) < std::min(range.to, timeline_.lostBefore());
}

Partition HistoryView::firstFilled(Histories histories, Partition from) const {
  Partition first = timeline_.open().from;
  for (const History* history : histories) {
    if (const auto* piece = history->store().firstFrom(from)) first = std::min(first, piece->start);
  }
  return timeline_.drawerOf(first).from;
}

TimeRange HistoryView::withDefault(Histories histories, TimeRange range) const {
  if (!std::isnan(range.from)) return range;
  // All that tiers keep is asked for, so that the default range cuts no cell.
  const double kept = timeOf(timeline_.oldest());
  const double retained = timeline_.hasTiers() ? kept : std::max(now_ - shared_.plan.settings.retain, kept);
  return {std::min(std::max(retained, timeOf(firstFilled(histories, drawerAt(retained).from))), range.to), range.to};
}

HistoryView::Extent HistoryView::extentOf(TimeRange range) const {
  const bool lostAny = lostAnyOf(range);
  const auto nothingAt = [=](Partition at) { return Extent{at, at, at, at, lostAny}; };
  if (!hasBegun()) return nothingAt(0);
  if (timeline_.hasTiers()) {
    // No event is after now, so an edge there cuts none off.
    if (range.from > now_) range.from = kInfinity;
    if (range.to > now_) range.to = kInfinity;
  }
  if (range.from >= timeline_.openSpan().to) return nothingAt(timeline_.open().to);
  const Timeline::Drawer first = drawerAt(range.from);
  if (range.to <= range.from || range.to <= timeOf(first.from)) return nothingAt(first.from);
  const Timeline::Drawer last = drawerAt(range.to);
  const Partition to = range.to == timeOf(last.from) ? last.from : last.to;
  const Partition innerFrom = timeOf(first.from) < range.from ? first.to : first.from;
  const Partition innerTo = timeOf(to) > range.to ? last.from : to;
  return {first.from, innerFrom, std::max(innerFrom, innerTo), to, lostAny};
}

bool HistoryView::hasEvents(Histories histories, Partition from, Partition to) {
  return from < to && std::any_of(histories.begin(), histories.end(), [=](const History* history) {
           const auto* piece = history->store().firstFrom(from);
           return piece != nullptr && piece->start < to;
         });
}

void HistoryView::gather(Row& into, Histories histories, Partition from, Partition to) {
  if (from >= to) return;
  // No two pieces of one key have an event at the same time, so only those of different keys can tie.
  for (const History* history : histories) {
    history->store().forEachIn(from, to, [&](const History::Store::Piece& piece) { into.join(piece.aggregate); });
  }
}

double HistoryView::countDrawers(Partition from, Partition to, double leastWidth) const {
  double count = 0;
  while (from < to) {
    const Timeline::Drawer drawer = timeline_.drawerOf(from);
    const Partition width = drawer.to - drawer.from;
    const Partition alike = std::max<Partition>((std::min(timeline_.evenUntil(drawer), to) - from) / width, 1);
    count += std::min(static_cast<double>(alike), (timeOf(from + alike * width) - timeOf(from)) / leastWidth);
    from += alike * width;
  }
  return count;
}

double HistoryView::secondsIn(TimeSpan span) const {
  const double passed = std::min(span.to, now_) - span.from;
  return passed > 0 ? passed / 1000 : kNaN;
}

void HistoryView::writeStatistics(const Row& row, TimeSpan span, std::span<const Request> requests,
                                  Writer& writer) const {
  const double seconds = secondsIn(span);
  for (const Request& request : requests) writer.f64(row.read(request, seconds));
}

Coverage HistoryView::query(Histories histories, const Extent& extent, std::span<const Request> requests,
                            double* out) const {
  const TimeSpan span{timeOf(extent.from), timeOf(extent.to)};
  const auto read = [&](const Row& row) {
    for (const Request& request : requests) *out++ = row.read(request, secondsIn(span));
  };
  const RowLayout& rows = rows_;
  Row whole(rows);
  gather(whole, histories, extent.innerFrom, extent.innerTo);
  if (!hasEvents(histories, extent.from, extent.innerFrom) && !hasEvents(histories, extent.innerTo, extent.to)) {
    read(whole);
    return {span.from, span.to, extent.lostAny ? 0.0 : 1.0, boundsOf(shared_.plan, whole, {})};
  }
  std::array<Row, 2> cut{Row(rows), Row(rows)};
  gather(cut[0], histories, extent.from, extent.innerFrom);
  gather(cut[1], histories, extent.innerTo, extent.to);
  const Bounds bounds = boundsOf(shared_.plan, whole, cut);
  cut[0].absorb(whole);
  cut[0].absorb(cut[1]);
  read(cut[0]);
  return {span.from, span.to, 0, bounds};
}

bool HistoryView::layout(Histories histories, std::span<const Request> requests, Writer& writer) const {
  if (countDrawers(timeline_.oldest(), timeline_.open().from, 0) > kMostRows) return false;
  Row row(rows_);
  for (Partition from = timeline_.oldest(); from < timeline_.open().from;) {
    const Timeline::Drawer drawer = timeline_.drawerOf(from);
    const TimeSpan span{timeOf(drawer.from), timeOf(drawer.to)};
    row.reset();
    gather(row, histories, drawer.from, drawer.to);
    writer.f64(drawer.level);
    writer.f64(span.from);
    writer.f64(span.to);
    writer.f64(row.tally().count);
    writeStatistics(row, span, requests, writer);
    from = drawer.to;
  }
  return true;
}

}  // namespace windrow::engine
