#include "engine/series/history_series.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "engine/series/history_spans.hpp"

namespace windrow::engine {
namespace {

struct SeriesWriter {
  const HistoryView& view;
  Histories histories;
  const SeriesOptions& options;
  std::span<const Request> requests;
  Writer& writer;

  /// The next span that makes a row.
  std::optional<SeriesSpan> nextRow(Spans& spans) const {
    for (;;) {
      const auto span = spans.next();
      if (!span || options.skipsEmpty == 0 || HistoryView::hasEvents(histories, span->from, span->to)) return span;
      spans.skipToward(view.timeOf(view.firstFilled(histories, span->to)));
    }
  }

  /// Starts the spans at the first row that is wanted, and gives how many are.
  double seekFirstRow(Spans& spans, TimeRange range, double width) const {
    const double oldest = std::max(range.from, view.timeOf(view.timeline().oldest()));
    double start = -kInfinity;
    double count = 0;
    // A few more than the limit, since the first spans after a restart may be cut differently.
    const double enough = options.limit + 3;
    for (double back = enough * width;; back *= 2) {
      start = std::min(range.to, view.now()) - back;
      spans.restart(start);
      for (count = 0; nextRow(spans);) ++count;
      if (count >= enough || start <= oldest) break;
    }
    spans.restart(start);
    while (count > options.limit) {
      nextRow(spans);
      --count;
    }
    return count;
  }

  void write(const SeriesSpan& span, const Row& row) const {
    writer.f64(span.times.from);
    writer.f64(span.times.to);
    writer.f64(span.exact ? 1 : 0);
    view.writeStatistics(row, span.times, requests, writer);
  }

  void writeAdjoining(Spans& spans) const {
    Row row(view.rows());
    while (const auto span = nextRow(spans)) {
      row.reset();
      HistoryView::gather(row, histories, span->from, span->to);
      write(*span, row);
    }
  }

  /// Two stacks: spans that all hold one edge are each a suffix up to it and a prefix from it.
  void writeOverlapping(Spans& spans) const {
    std::vector<SeriesSpan> block;
    for (auto span = nextRow(spans); span;) {
      block.clear();
      for (const Partition pivot = span->to; span && span->from < pivot; span = nextRow(spans)) block.push_back(*span);
      writeBlock(block);
    }
  }

  void writeBlock(std::span<const SeriesSpan> block) const {
    const RowLayout& rows = view.rows();
    std::vector<Row> suffixes;
    suffixes.reserve(block.size());
    Partition edge = block[0].to;
    for (auto span = block.rbegin(); span != block.rend(); edge = (span++)->from) {
      Row suffix(rows);
      HistoryView::gather(suffix, histories, span->from, edge);
      if (!suffixes.empty()) suffix.absorb(suffixes.back());
      suffix.shrink();
      suffixes.push_back(std::move(suffix));
    }
    Row prefix(rows);
    edge = block[0].to;
    for (const SeriesSpan& span : block) {
      HistoryView::gather(prefix, histories, edge, span.to);
      edge = span.to;
      suffixes.back().absorb(prefix);
      write(span, suffixes.back());
      suffixes.pop_back();
    }
  }
};

}  // namespace

bool writeSeries(const HistoryView& view, Histories histories, const SeriesOptions& options,
                 std::span<const Request> requests, Writer& writer) {
  if (!view.hasBegun()) return true;
  const SeriesWriter series{view, histories, options, requests, writer};
  const bool choosesRows = options.skipsEmpty != 0 || options.limit < kInfinity;
  TimeRange range = view.withDefault(histories, options.range);
  if (options.every == 0) {
    PointSpans spans(view, histories, range, static_cast<std::size_t>(options.points), options.byAge != 0);
    if (choosesRows) series.seekFirstRow(spans, range, kInfinity);
    series.writeAdjoining(spans);
    return true;
  }
  if (options.byCalendar != 0 && std::isnan(options.range.from)) {
    range.from = view.timeOf(view.firstFilled(histories, view.timeline().oldest()));
  }
  const Calendar grid(calendarUnit(options.every, options.origin), view.shared().zone);
  GridSpans spans(view, range, grid, options.over, options.byCalendar != 0);
  const double width = std::max(grid.unit().width(), view.shared().plan.settings.partition);
  const double rows = choosesRows ? series.seekFirstRow(spans, range, width) : std::round(spans.estimate());
  if (rows > HistoryView::kMostRows) return false;
  if (options.over > 1) {
    series.writeOverlapping(spans);
  } else {
    series.writeAdjoining(spans);
  }
  return true;
}

}  // namespace windrow::engine
