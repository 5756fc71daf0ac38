#include "engine/query/history_rows.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace windrow::engine {

void HistoryRows::offer(const Row& row, const SeriesSpan& span, int level) {
  areExact = areExact && span.exact;
  if (answer.isHidden(index)) return;
  double* results = RowFormat::resultsIn(answer.row());
  if (question.skipsEmpty && Contents::of(row).isEmpty()) return;
  const double seconds = view.secondsIn(span.times);
  const double least = view.shared().plan.settings.leastRateSeconds();
  // A share of a rise is as small as its time, and needs no floor.
  const double floored = seconds < least ? least : seconds;
  double* result = results;
  for (const Request& request : answer.requests())
    *result++ = row.read(request, request.stretches() ? seconds : floored);
  for (std::size_t i = 0; question.fillsPrevious && i < answer.requests().size(); ++i) {
    const Request& request = answer.requests()[i];
    if (!request.has(kFillsFromLast) || row.count(request.missing) > 0) continue;
    if (const Field* last = view.shared().plan.basics[request.inputs.x].last)
      results[i] = group.lastValueBefore(*last, span.from);
  }
  RowFormat::setHeader(answer.row(), index, span.times, span.exact, row.events(), level);
  if (ByteWriter* lists = answer.offer()) answer.format().writeLists(row, *lists);
}

void HistoryRows::offerWhole(const HistoryView::Extent& extent) {
  const Plan& plan = view.shared().plan;
  SeriesSpan span{extent.from, extent.to, {view.timeOf(extent.from), view.timeOf(extent.to)}, !extent.lostAny};
  Row whole(layout);
  group.gather(whole, extent.innerFrom, extent.innerTo);
  if (!group.hasAnything(extent.from, extent.innerFrom) && !group.hasAnything(extent.innerTo, extent.to)) {
    if (question.withBounds) answer.format().setBounds(answer.row(), boundsOf(plan, whole, {}));
    return offer(whole, span);
  }
  std::array<Row, 2> cut{Row(layout), Row(layout)};
  group.gather(cut[0], extent.from, extent.innerFrom);
  group.gather(cut[1], extent.innerTo, extent.to);
  if (question.withBounds) answer.format().setBounds(answer.row(), boundsOf(plan, whole, cut));
  cut[0].join(whole);
  cut[0].join(cut[1]);
  span.exact = false;
  offer(cut[0], span);
}

void HistoryRows::offerDrawers() {
  const Timeline& timeline = view.timeline();
  answer.expectRows(view.countDrawers(timeline.oldest(), timeline.open().from, 0));
  Row row(layout);
  for (Partition from = timeline.oldest(); from < timeline.open().from;) {
    const Timeline::Drawer drawer = timeline.drawerOf(from);
    row.reset();
    group.gather(row, drawer.from, drawer.to);
    offer(row, {drawer.from, drawer.to, {view.timeOf(drawer.from), view.timeOf(drawer.to)}, true}, drawer.level);
    from = drawer.to;
  }
}

void HistoryRows::offerSeries(Span range, double groups) {
  const bool choosesRows = question.latest < kInfinity;
  if (question.spans == Question::kPoints) {
    PointSpans spans(view, group, range, static_cast<std::size_t>(question.points), question.byAge);
    if (choosesRows) seekFirstRow(spans, range, kInfinity);
    return offerAdjoining(spans);
  }
  const Calendar grid(calendarUnit(question.every, question.everyMonths, question.origin), view.shared().zone);
  GridSpans spans(view, range, grid, question.over, question.byCalendar, view.shiftedNow(question));
  if (question.skipsEmptyGroups && !group.hasAnything(spans.from(), spans.to()) && !hasValueToFill(spans.from()))
    return;
  if (choosesRows) {
    answer.expectRows(seekFirstRow(spans, range, std::max(grid.unit().width(), view.shared().plan.settings.partition)));
  } else if (!question.skipsEmpty) {
    answer.expectRows(std::round(spans.estimate()) * groups);
  }
  question.over > 1 ? offerOverlapping(spans) : offerAdjoining(spans);
}

bool HistoryRows::hasValueToFill(Partition edge) const {
  return question.fillsPrevious && group.hasAnything(view.timeline().oldest(), edge);
}

/// The next span that makes a row.
std::optional<SeriesSpan> HistoryRows::nextRow(Spans& spans) const {
  for (;;) {
    const auto span = spans.next();
    if (!span || !question.skipsEmpty || group.hasAnything(span->from, span->to)) return span;
    spans.skipToward(view.timeOf(group.firstFilled(span->to)));
  }
}

/// Starts the spans at the first row that is wanted, and gives how many are.
double HistoryRows::seekFirstRow(Spans& spans, Span range, double width) const {
  const double oldest = std::max(range.from, view.timeOf(view.timeline().oldest()));
  double start = -kInfinity;
  double count = 0;
  // A few more than are wanted, since the first spans after a restart may be cut differently.
  const double enough = question.latest + 3;
  for (double back = enough * width;; back *= 2) {
    start = std::min(range.to, view.now()) - back;
    spans.restart(start);
    for (count = 0; nextRow(spans);) ++count;
    if (count >= enough || start <= oldest) break;
  }
  spans.restart(start);
  while (count > question.latest) {
    nextRow(spans);
    --count;
  }
  return count;
}

void HistoryRows::offerAdjoining(Spans& spans) {
  Row row(layout);
  while (const auto span = nextRow(spans)) {
    row.reset();
    group.gather(row, span->from, span->to);
    offer(row, *span);
  }
}

/// Two stacks: spans that all hold one edge are each a suffix up to it and a prefix from it.
void HistoryRows::offerOverlapping(Spans& spans) {
  std::vector<SeriesSpan> block;
  for (auto span = nextRow(spans); span;) {
    block.clear();
    for (const Partition pivot = span->to; span && span->from < pivot; span = nextRow(spans)) block.push_back(*span);
    offerBlock(block);
  }
}

void HistoryRows::offerBlock(std::span<const SeriesSpan> block) {
  std::vector<Row> suffixes;
  suffixes.reserve(block.size());
  Partition edge = block[0].to;
  for (auto span = block.rbegin(); span != block.rend(); edge = (span++)->from) {
    Row suffix(layout);
    group.gather(suffix, span->from, edge);
    if (!suffixes.empty()) suffix.join(suffixes.back());
    suffix.shrink();
    suffixes.push_back(std::move(suffix));
  }
  Row prefix(layout);
  edge = block[0].to;
  for (const SeriesSpan& span : block) {
    group.gather(prefix, edge, span.to);
    edge = span.to;
    suffixes.back().join(prefix);
    offer(suffixes.back(), span);
    suffixes.pop_back();
  }
}

}  // namespace windrow::engine
