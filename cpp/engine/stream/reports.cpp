#include "engine/stream/reports.hpp"

#include <vector>

#include "engine/statistics/frequencies.hpp"

namespace windrow::engine {

void writeValueOfEachKey(Stream& stream, std::size_t request, Writer& writer) {
  stream.forEachLiveSlot([&](Slot slot) {
    double value = 0;
    stream.window(slot).read(stream.plan().wanted().subspan(request, 1), &value);
    writer.f64(slot);
    writer.f64(value);
  });
}

void writeMostFrequent(Stream& stream, Slot slot, std::size_t request, std::size_t k, Writer& writer) {
  stream.eventWindow(slot)
      .columns.column<FrequencyColumn>(stream.plan().requests[request])
      .writeMostFrequent(k, writer);
}

void writeHeldValues(Stream& stream, Writer& writer) {
  stream.forEachLiveSlot(
      [&](Slot slot) { stream.eventWindow(slot).forEachEvent([&](const Event& event) { writer.f64(event.value); }); });
}

std::vector<const History*> historiesOf(Stream& stream, Slot slot) {
  if (slot != kAllSlots) return {&stream.history(slot)};
  std::vector<const History*> histories;
  stream.forEachLiveSlot([&](Slot live) { histories.push_back(&stream.history(live)); });
  return histories;
}

Coverage queryHistory(Stream& stream, Slot slot, TimeRange range, double* out, double now) {
  const HistoryView view(stream.shared(), now);
  const auto histories = historiesOf(stream, slot);
  return view.query(histories, view.extentOf(view.withDefault(histories, range)), stream.plan().wanted(), out);
}

}  // namespace windrow::engine
