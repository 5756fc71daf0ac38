#include "engine/series/history.hpp"

#include <algorithm>

namespace windrow::engine {

double History::roomFor(std::size_t events, bool /*ordered*/) const {
  const RowLayout& layout = shared_.plan.rows;
  const auto drawers = static_cast<double>(shared_.timeline.capacity());
  return store_.roomFor(shared_.timeline, events, layout.allocatedBytes()) + layout.sketchRoomFor(events, drawers);
}

History::Cell History::cellFor(double time) {
  expire();
  const Timeline& timeline = shared_.timeline;
  const bool isOpen = time >= timeline.openSpan().from;
  const TimeSpan span = isOpen ? timeline.openSpan() : timeline.finestCellOf(time);
  const Partition partition = isOpen ? timeline.open().from : timeline.partitionOf(time);
  if (span.from < shared_.earliest && !(time < shared_.plan.settings.origin)) shared_.earliest = span.from;
  if (partition < timeline.oldest()) return {nullptr, span.from, span.to};
  return {&store_.aggregateFor(timeline, rows(), partition), span.from, span.to};
}

}  // namespace windrow::engine
