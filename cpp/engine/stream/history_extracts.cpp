#include "engine/stream/history_extracts.hpp"

#include <map>
#include <vector>

#include "engine/stream/history_answers.hpp"

namespace windrow::engine {

void writeExtracts(Stream& stream, const Groups& groups, double now, TimeRange range, bool eachDrawer, Writer& writer) {
  const HistoryView view(stream.shared(), now);
  const HistoryView::Extent extent = view.extentOf(view.withDefault(historiesOf(stream, groups.slots), range));
  std::vector<std::size_t> ends;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const std::vector<const History*> histories = historiesOf(stream, groups[group]);
    // A default range starts at the first drawer that has events, so that is where the inner ones go.
    const Partition inner = view.firstFilled(histories, extent.innerFrom);
    std::map<Partition, Row> drawers;
    for (const History* history : histories) {
      history->store().forEachIn(extent.from, extent.to, [&](const History::Store::Piece& piece) {
        const bool isInner = !eachDrawer && piece.start >= extent.innerFrom && piece.start < extent.innerTo;
        const Partition start = isInner ? inner : view.timeline().drawerOf(piece.start).from;
        drawers.try_emplace(start, stream.plan().rows).first->second.join(piece.aggregate);
      });
    }
    writer.u32(drawers.size());
    for (const auto& [start, row] : drawers) {
      writer.f64(static_cast<double>(start));
      row.save(writer);
    }
    ends.push_back(writer.size());
  }
  for (const std::size_t end : ends) writer.u32(end);
}

}  // namespace windrow::engine
