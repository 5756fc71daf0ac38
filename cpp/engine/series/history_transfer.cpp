// A history's drawers to and from bytes and other histories. Unlike history.cpp, this is compiled for size.
#include <cmath>

#include "engine/series/history.hpp"

namespace windrow::engine {

void History::absorb(const Series& other, std::span<const double> /*recode*/) {
  expire();
  store_.absorb(shared_.timeline, rows(), static_cast<const History&>(other).store_);
}

void History::save(Writer& writer) {
  expire();
  const Timeline& timeline = shared_.timeline;
  const auto forEachDrawer = [&](const auto& visit) {
    for (const Store::Piece* first = store_.firstFrom(timeline.oldest()); first != nullptr;) {
      const Timeline::Drawer drawer = timeline.drawerOf(first->start);
      visit(drawer, *first);
      first = store_.firstFrom(drawer.to);
    }
  };
  std::size_t count = 0;
  forEachDrawer([&](const Timeline::Drawer& /*drawer*/, const Store::Piece& /*first*/) { ++count; });
  writer.u32(count);
  forEachDrawer([&](const Timeline::Drawer& drawer, const Store::Piece& first) {
    writer.f64(static_cast<double>(drawer.from));
    if (store_.firstFrom(first.start + 1) == store_.firstFrom(drawer.to)) return first.aggregate.save(writer);
    Row row(shared_.plan.rows);
    store_.forEachIn(drawer.from, drawer.to, [&](const Store::Piece& piece) { row.absorb(piece.aggregate); });
    row.save(writer);
  });
}

void History::load(Reader& reader) {
  const std::size_t count = reader.length(sizeof(double) + sizeof(Tally));
  Reader::expect(count == 0 || std::isfinite(shared_.now));
  expire();
  const Timeline& timeline = shared_.timeline;
  Partition earliest = timeline.oldest();
  for (std::size_t i = 0; i < count; ++i) {
    const auto start = static_cast<Partition>(
        reader.wholeNumber(static_cast<double>(earliest), static_cast<double>(timeline.open().from)));
    Reader::expect(start >= earliest && start == timeline.drawerOf(start).from);
    store_.aggregateFor(timeline, rows(), start).load(reader);
    earliest = timeline.drawerOf(start).to;
  }
}

}  // namespace windrow::engine
