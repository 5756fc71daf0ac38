#include "engine/state/row.hpp"

#include <algorithm>

#include "windrow/simd.hpp"

namespace windrow::engine {
namespace {

Tally& tallyOf(std::byte* row) { return *std::launder(reinterpret_cast<Tally*>(row)); }

}  // namespace

void RowLayout::add(const Field& field) {
  fields.push_back(field);
  bytes = field.offset + field.part->bytes();
  hasSketches |= field.part->ownsMemory();
}

void RowLayout::appendEach(std::byte* const* rows, const Events& events) const {
  for (std::size_t i = 0, size = events.size; i < size; ++i) {
    auto* both = reinterpret_cast<double*>(rows[i]);
    simd::store(both, simd::load(both) + 1);
  }
  for (std::size_t i = 0; !events.complete && i < events.size; ++i) {
    if (isMissing(events.values[i])) tallyOf(rows[i]).count -= 1;
  }
  for (const Field& field : fields) field.part->appendEach(rows, field.offset, events);
}

[[gnu::noinline]] void RowLayout::append(std::byte* row, const Events& events) const {
  for (const Field& field : fields) field.part->append(row + field.offset, events);
  tallyOf(row).events += static_cast<double>(events.size);
  tallyOf(row).count += static_cast<double>(events.size - events.countMissing());
}

double RowLayout::sketchRoomFor(std::size_t events, double rows) const {
  constexpr double kPerEvent = 48;
  constexpr double kPerRow = 65536;
  constexpr double kOneHugeSketch = 8e6;
  if (!hasSketches) return 0;
  return std::min(kPerEvent * static_cast<double>(events), kPerRow * rows + kOneHugeSketch);
}

Row::Row(const RowLayout& layout) : layout_(&layout), data_(static_cast<std::byte*>(::operator new(layout.bytes))) {
  construct();
}

void Row::construct() {
  new (data_) Tally();
  for (const auto& field : layout_->fields) field.part->construct(data_ + field.offset);
}

void Row::destroy() {
  if (!layout_->hasSketches) return;
  for (const auto& field : layout_->fields) field.part->destroy(data_ + field.offset);
}

[[gnu::noinline]] void Row::release() {
  destroy();
  ::operator delete(data_);
}

[[gnu::noinline]] void Row::reset() {
  destroy();
  construct();
}

void Row::count(const Tally& more) {
  tallyOf(data_).events += more.events;
  tallyOf(data_).count += more.count;
}

[[gnu::noinline]] void Row::absorb(const Row& newer) {
  if (newer.tally().events == 0) return;
  for (const auto& field : layout_->fields) field.part->absorb(data_ + field.offset, newer.data_ + field.offset);
  count(newer.tally());
}

void Row::join(const Row& peer) {
  if (peer.tally().events == 0) return;
  for (const auto& field : layout_->fields) field.part->join(data_ + field.offset, peer.data_ + field.offset);
  count(peer.tally());
}

void Row::shrink() {
  for (const auto& field : layout_->fields) field.part->shrink(data_ + field.offset);
}

void Row::save(Writer& writer) const {
  writer.f64(tally().events);
  writer.f64(tally().count);
  for (const auto& field : layout_->fields) field.part->save(data_ + field.offset, writer);
}

void Row::load(Reader& reader) {
  const double events = reader.wholeNumber(1);
  count({events, reader.wholeNumber(0, events)});
  for (const auto& field : layout_->fields) field.part->load(data_ + field.offset, reader);
}

}  // namespace windrow::engine
