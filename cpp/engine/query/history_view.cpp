#include "engine/query/history_view.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace windrow::engine {

HistoryView::HistoryView(const Shared& shared, double now)
    : shared_(shared), timeline_(*shared.timeline), now_(std::max(now, shared.now)) {
  timeline_.reach(now_ == -kInfinity && !timeline_.hasTiers() ? timeOf(0) : now_);
}

Timeline::Drawer HistoryView::drawerAt(double time) const {
  return timeline_.drawerOf(std::max(timeline_.partitionOf(time), timeline_.oldest()));
}

bool HistoryView::lostAnyOf(Span range) const {
  return std::max(range.from, shared_.earliest) < std::min(range.to, timeline_.lostBefore());
}

double HistoryView::shiftedNow(const Question& question) const {
  if ((question.shift == 0 && question.shiftMonths == 0) || now_ == -kInfinity) return kInfinity;
  const double wall = now_ + shared_.zone.stretchAt(now_).offset;
  const CalendarUnit unit = calendarUnit(question.shift, question.shiftMonths, wall);
  return unit.isWholeDays() ? shared_.zone.firstReaching(unit.edge(-1)) : now_ - question.shift;
}

Span HistoryView::rangeOf(const Question& question) const {
  const double end = shiftedNow(question);
  const double now = std::min(now_, end);
  Span range{question.from, question.to};
  if (question.last > 0) range = {now - question.last, kInfinity};
  if ((question.period > 0 || question.periodMonths > 0) && now > -kInfinity) {
    const Calendar calendar(calendarUnit(question.period, question.periodMonths, question.periodOrigin), shared_.zone);
    range = calendar.cellBefore(calendar.cellOf(now), question.ago);
  }
  return {range.from, std::min(range.to, end)};
}

double HistoryView::retainedFrom() const {
  // All that tiers keep is asked for, so that the default range cuts no cell.
  const double kept = timeOf(timeline_.oldest());
  return timeline_.hasTiers() ? kept : std::max(now_ - shared_.plan.settings.retain, kept);
}

HistoryView::Extent HistoryView::extentOf(Span range) const {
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

double HistoryView::secondsIn(Span span) const {
  const double passed = std::min(span.to, now_) - span.from;
  return passed > 0 ? passed / 1000 : kNaN;
}

}  // namespace windrow::engine
