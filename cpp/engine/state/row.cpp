#include "engine/state/row.hpp"

#include <algorithm>

namespace windrow::engine {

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

void Row::count(double events, double values) {
  Tally& tally = *std::launder(reinterpret_cast<Tally*>(data_));
  tally.events += events;
  tally.count += values;
}

[[gnu::noinline]] void Row::append(const Events& events) {
  for (const auto& field : layout_->fields) field.part->append(data_ + field.offset, events);
  count(static_cast<double>(events.size), static_cast<double>(events.size - events.countMissing()));
}

[[gnu::noinline]] void Row::absorb(const Row& newer) {
  if (newer.tally().events == 0) return;
  for (const auto& field : layout_->fields) field.part->absorb(data_ + field.offset, newer.data_ + field.offset);
  count(newer.tally().events, newer.tally().count);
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
  count(events, reader.wholeNumber(0, events));
  for (const auto& field : layout_->fields) field.part->load(data_ + field.offset, reader);
}

}  // namespace windrow::engine
