#pragma once

#include <cstddef>

#include "engine/query/answer.hpp"
#include "engine/query/history_spans.hpp"

namespace windrow::engine {

/// Turns the spans of one group after another into rows of an answer.
struct HistoryRows {
  const HistoryView& view;
  const Question& question;
  const RowLayout& layout;
  HistoryGroup& group;
  Answer& answer;
  std::size_t index = 0;
  bool areExact = true;

  void offer(const Row& row, const SeriesSpan& span, int level = 0);

  void offerWhole(const HistoryView::Extent& extent);
  void offerDrawers();
  /// For `kPoints` and `kGrid`.
  void offerSeries(Span range, double groups);

 private:
  std::optional<SeriesSpan> nextRow(Spans& spans) const;
  double seekFirstRow(Spans& spans, Span range, double width) const;
  bool hasValueToFill(Partition edge) const;
  void offerAdjoining(Spans& spans);
  void offerOverlapping(Spans& spans);
  void offerBlock(std::span<const SeriesSpan> block);
};

}  // namespace windrow::engine
