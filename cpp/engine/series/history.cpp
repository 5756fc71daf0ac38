#include "engine/series/history.hpp"

#include <algorithm>
#include <cmath>

namespace windrow::engine {
namespace {

bool grows(const Settings& settings) { return !std::isnan(settings.origin); }

/// Before any partition that a time can have, or at the origin.
TiltedLayout firstLayout(const Settings& settings) {
  const double retained = std::ceil(settings.retain / settings.partition);
  // One level that is long enough never merges.
  const double drawers = settings.drawers == kInfinity ? retained + 1 : settings.drawers;
  return {static_cast<std::int64_t>(retained), static_cast<std::int32_t>(drawers), grows(settings),
          grows(settings) ? 0 : static_cast<Partition>(-2 * Grid::kCellLimit)};
}

}  // namespace

TiltedLayout layoutNow(const Shared& shared) {
  TiltedLayout layout = firstLayout(shared.plan.settings);
  layout.advance(shared.now == -kInfinity ? 0 : partitionOf(shared, shared.now));
  return layout;
}

History::History(Shared& shared) : shared_(shared), frame_(firstLayout(shared.plan.settings), {&shared.plan.rows}) {}

double History::roomFor(std::size_t events, bool /*ordered*/) const {
  const RowLayout& rows = shared_.plan.rows;
  const auto drawers = static_cast<double>(frame_.layout().capacity());
  return frame_.roomFor(events, rows.allocatedBytes()) + rows.sketchRoomFor(events, drawers);
}

void History::push(const Events& events) {
  expire();
  for (std::size_t i = 0, end = 0; i < events.size; i = end) {
    const Partition partition = partitionOf(shared_, events.times[i]);
    const double start = startOf(shared_, partition);
    double newest = 0;
    end = events.endOfRunWithin(i, start, startOf(shared_, partition + 1), newest);
    if (partition >= 0 || !grows(shared_.plan.settings)) shared_.earliest = std::min(shared_.earliest, start);
    if (Row* row = frame_.aggregateFor(partition)) {
      row->append(events.slice(i, end));
      shared_.reach(newest);
    } else {
      shared_.late += static_cast<double>(end - i);
    }
  }
}

void History::expire() {
  if (shared_.now >= startOf(shared_, frame_.layout().open() + 1)) frame_.advance(partitionOf(shared_, shared_.now));
}

std::unique_ptr<History> History::mergedWith(const History& other) const {
  auto merged = std::make_unique<History>(shared_);
  merged->frame_ = frame_.mergedWith(other.frame_);
  return merged;
}

void History::save(Writer& writer) {
  frame_.compact();
  const TiltedLayout& layout = frame_.layout();
  const auto pieces = frame_.piecesIn(layout.oldest(), layout.open() + 1);
  writer.u32(pieces.size());
  for (const Frame::Piece& piece : pieces) {
    writer.f64(static_cast<double>(layout.drawerOf(piece.start).from));
    piece.aggregate.save(writer);
  }
}

void History::load(Reader& reader) {
  const std::size_t count = reader.length(sizeof(double) + sizeof(Tally));
  Reader::expect(count == 0 || std::isfinite(shared_.now));
  expire();
  const TiltedLayout& layout = frame_.layout();
  Partition earliest = layout.oldest();
  for (std::size_t i = 0; i < count; ++i) {
    const auto start =
        static_cast<Partition>(reader.wholeNumber(static_cast<double>(earliest), static_cast<double>(layout.open())));
    Reader::expect(start >= earliest && start == layout.drawerOf(start).from);
    frame_.aggregateFor(start)->load(reader);
    earliest = layout.drawerOf(start).to;
  }
}

}  // namespace windrow::engine
