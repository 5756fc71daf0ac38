#include "engine/series/history.hpp"

#include <algorithm>
#include <cmath>

namespace windrow::engine {

Span History::extentFrom(double time) const {
  const Timeline& timeline = *shared_.timeline;
  const Store::Piece* first = store_.firstFrom(timeline.partitionOf(time));
  return {first != nullptr ? timeline.timeOf(first->start) : kInfinity,
          timeline.timeOf(timeline.drawerOf(store_.newest()).to)};
}

double History::roomFor(std::size_t events, bool /*ordered*/) const {
  const RowLayout& layout = plan().rows;
  const auto drawers = static_cast<double>(shared_.timeline->capacity());
  return store_.roomFor(*shared_.timeline, events, layout.allocatedBytes()) + layout.sketchRoomFor(events, drawers);
}

History::Cell History::cellFor(double time) {
  expire();
  const Timeline& timeline = *shared_.timeline;
  const bool isOpen = time >= timeline.openSpan().from;
  const Span span = isOpen ? timeline.openSpan() : timeline.finestCellOf(time);
  const Partition partition = isOpen ? timeline.open().from : timeline.partitionOf(time);
  if (span.from < shared_.earliest && !(time < settings().origin)) shared_.earliest = span.from;
  if (partition < timeline.oldest()) return {nullptr, span.from, span.to};
  return {&store_.aggregateFor(timeline, rows(), partition), span.from, span.to};
}

/// Of the whole drawer, so that it does not matter whether its pieces have been merged yet.
Span History::heldInCell(const Field& field, double time) const {
  shared_.timeline->reach(shared_.now);
  const Partition partition = shared_.timeline->partitionOf(time);
  return partition < shared_.timeline->oldest() ? Span{kInfinity, -kInfinity}
                                                : heldIn(field, shared_.timeline->drawerOf(partition));
}

Span History::heldIn(const Field& field, const Timeline::Drawer& drawer) const {
  Span held{kInfinity, -kInfinity};
  store_.forEachIn(drawer.from, drawer.to, [&](const Store::Piece& piece) {
    const auto& holds = *piece.aggregate.at<Holds::Aggregate>(field);
    if (!Holds::isBlank(holds)) held = {std::min(held.from, holds.start), holds.last.time};
  });
  return held;
}

template <class Visit>
void History::forEachDrawer(const Timeline& timeline, const Visit& visit) const {
  for (const Store::Piece* first = store_.firstFrom(timeline.oldest()); first != nullptr;) {
    const Timeline::Drawer drawer = timeline.drawerOf(first->start);
    visit(drawer);
    first = store_.firstFrom(drawer.to);
  }
}

const Row& History::rowOf(const Timeline::Drawer& drawer, std::optional<Row>& spare) const {
  const Store::Piece* first = store_.firstFrom(drawer.from);
  if (store_.firstFrom(first->start + 1) == store_.firstFrom(drawer.to)) return first->aggregate;
  spare.emplace(plan().rows);
  store_.forEachIn(drawer.from, drawer.to, [&](const Store::Piece& piece) { spare->absorb(piece.aggregate); });
  return *spare;
}

void History::noteDiscarded() {
  if (plan().held.empty()) return;
  store_.forEachIn(INT64_MIN, shared_.timeline->oldest(),
                   [&](const Store::Piece& piece) { rows().discard(piece.aggregate); });
}

double History::roomToAbsorb(const Series& other) const {
  const auto& theirs = static_cast<const History&>(other);
  if (!plan().held.empty()) {
    Timeline merged = *shared_.timeline;
    merged.reach(std::max(shared_.now, theirs.shared_.now));
    merged.inherit(*theirs.shared_.timeline, theirs.shared_.earliest);
    theirs.forEachDrawer(merged, [&](const Timeline::Drawer& drawer) {
      for (const Field& field : plan().held) {
        if (interleave(heldIn(field, drawer), theirs.heldIn(field, drawer))) throw InterleavedHolds{};
      }
    });
  }
  return roomFor(theirs.store_.size(), false) + plan().rows.allocatedBytes();
}

void History::absorb(const Series& other, const Import& import) {
  expire();
  const Timeline& timeline = *shared_.timeline;
  const auto& theirs = static_cast<const History&>(other);
  if (&theirs == this) return store_.absorb(timeline, rows(), store_);
  // Values that hold must come before or after all of a drawer's.
  if (!plan().held.empty()) store_.compact(timeline, rows());
  theirs.store_.forEachIn(INT64_MIN, timeline.oldest(),
                          [&](const Store::Piece& piece) { rows().discard(piece.aggregate); });
  std::optional<Row> spare;
  theirs.forEachDrawer(timeline, [&](const Timeline::Drawer& drawer) {
    Row& ours = store_.aggregateFor(timeline, rows(), drawer.to - 1);
    ours.import(theirs.rowOf(drawer, spare), import.sources);
    ours.shrink();
  });
}

void History::saveEvents(ByteWriter& writer) {
  std::size_t count = 0;
  forEachDrawer(*shared_.timeline, [&](const Timeline::Drawer& /*drawer*/) { ++count; });
  writer.u32(count);
  std::optional<Row> spare;
  forEachDrawer(*shared_.timeline, [&](const Timeline::Drawer& drawer) {
    writer.f64(static_cast<double>(drawer.from));
    rowOf(drawer, spare).save(writer);
  });
}

void History::loadEvents(ByteReader& reader) {
  const std::size_t count = reader.length(2 * sizeof(double));
  ByteReader::expect(count == 0 || std::isfinite(shared_.now));
  expire();
  const Timeline& timeline = *shared_.timeline;
  Partition earliest = timeline.oldest();
  for (std::size_t i = 0; i < count; ++i) {
    const auto start = static_cast<Partition>(
        reader.wholeNumber(static_cast<double>(earliest), static_cast<double>(timeline.open().from)));
    ByteReader::expect(start >= earliest && start == timeline.drawerOf(start).from);
    store_.aggregateFor(timeline, rows(), start).load(reader);
    earliest = timeline.drawerOf(start).to;
  }
}

}  // namespace windrow::engine
