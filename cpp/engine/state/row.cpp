#include "engine/state/row.hpp"

#include <algorithm>

#include "engine/state/missing_values.hpp"

namespace windrow::engine {

void RowLayout::add(const Field& field) {
  fields.push_back(field);
  bytes = field.offset + field.part->bytes();
  sketches += field.part->ownsMemory() ? 1 : 0;
  hasStretches |= field.accumulator->stretch != Accumulator::kInstant;
}

void RowLayout::appendEach(std::byte* const* rows, const Events& events) const {
  for (std::size_t i = 0, size = events.size; i < size; ++i) *reinterpret_cast<double*>(rows[i]) += 1;
  for (const Field& field : fields) field.part->appendEach(rows, field.offset, events.samples(field.inputs));
}

[[gnu::noinline]] void RowLayout::append(std::byte* row, const Events& events) const {
  for (const Field& field : fields) field.part->append(row + field.offset, events.samples(field.inputs));
  *reinterpret_cast<double*>(row) += static_cast<double>(events.size);
}

double RowLayout::sketchRoomFor(std::size_t events, double rows) const {
  constexpr double kPerEvent = 48;
  constexpr double kPerRow = 65536;
  constexpr double kOneHugeSketch = 8e6;
  return static_cast<double>(sketches) *
         std::min(kPerEvent * static_cast<double>(events), kPerRow * rows + kOneHugeSketch);
}

Row::Row(const RowLayout& layout) : layout_(&layout), data_(static_cast<std::byte*>(::operator new(layout.bytes))) {
  construct();
}

void Row::construct() {
  new (data_) double(0);
  for (const Field& field : layout_->fields) field.part->construct(at(field));
}

void Row::destroy() {
  if (layout_->sketches == 0) return;
  for (const Field& field : layout_->fields) field.part->destroy(at(field));
}

[[gnu::noinline]] void Row::release() {
  destroy();
  ::operator delete(data_);
}

[[gnu::noinline]] void Row::reset() {
  destroy();
  construct();
}

[[gnu::noinline]] void Row::absorb(const Row& newer) {
  if (newer.events() == 0) return;
  for (const Field& field : layout_->fields) field.part->absorb(at(field), newer.at(field));
  addEvents(newer.events());
}

void Row::join(const Row& peer) {
  if (peer.events() == 0 && !layout_->hasStretches) return;
  for (const Field& field : layout_->fields) field.part->join(at(field), peer.at(field));
  addEvents(peer.events());
}

void Row::import(const Row& newer, double sources) {
  const double more = newer.events();
  for (const Field& field : layout_->fields) field.part->import(at(field), newer.at(field), sources);
  addEvents(more);
}

void Row::shrink() {
  if (layout_->sketches == 0) return;
  for (const Field& field : layout_->fields) field.part->shrink(at(field));
}

void Row::save(ByteWriter& writer) const {
  writer.f64(events());
  for (const Field& field : layout_->fields) {
    if (field.accumulator == &kMissingValues) {
      writer.f64(count(&field));
    } else {
      field.part->save(at(field), writer);
    }
  }
}

void Row::load(ByteReader& reader) {
  addEvents(reader.wholeNumber(reader.isPartial ? 0 : 1));
  for (const Field& field : layout_->fields) {
    if (field.accumulator == &kMissingValues) {
      *at<double>(field) = events() - reader.wholeNumber(0, events());
    } else {
      field.part->load(at(field), reader);
    }
  }
}

}  // namespace windrow::engine
