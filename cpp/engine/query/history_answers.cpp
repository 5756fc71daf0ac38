#include "engine/query/history_answers.hpp"

#include <cmath>

#include "engine/query/history_rows.hpp"

namespace windrow::engine {

bool answerOfHistories(const Shared& shared, const Question& question, Histories keys, ByteWriter& out) {
  const std::size_t groups = question.groupsAmong(keys.size());
  Answer answer(shared.plan, question, groups, out);
  const HistoryView view(shared, question.now);
  // That spares it the merging of sketches that are not read. Bounds need the flat aggregates.
  const RowLayout layout = shared.plan.layoutFor(answer.requests(), question.withBounds);
  HistoryGroup group(view, layout);
  HistoryRows rows{view, question, layout, group, answer};

  // All groups have one range.
  group.reset(keys);
  Span range = view.rangeOf(question);
  if (question.spans == Question::kGrid && question.byCalendar && std::isnan(range.from)) {
    range.from = view.timeOf(group.firstFilled(view.timeline().oldest()));
  }
  range = group.withDefault(range);
  const HistoryView::Extent extent = view.extentOf(range);

  double filledGroups = static_cast<double>(groups);
  for (std::size_t i = 0; question.skipsEmptyGroups && !question.fillsPrevious && i < groups; ++i) {
    group.reset(question.group(keys, i));
    if (!group.hasAnything(extent.from, extent.to)) filledGroups -= 1;
  }
  for (; rows.index < groups; ++rows.index) {
    group.reset(question.group(keys, rows.index));
    if (question.spans == Question::kWhole) {
      rows.offerWhole(extent);
    } else if (question.spans == Question::kDrawers) {
      rows.offerDrawers();
    } else if (view.hasBegun()) {
      rows.offerSeries(range, filledGroups);
    }
  }
  answer.finish();
  return rows.areExact && !(question.spans == Question::kWhole && extent.lostAny);
}

}  // namespace windrow::engine
