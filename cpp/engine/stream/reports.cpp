#include "engine/stream/reports.hpp"

#include <vector>

#include "engine/statistics/frequencies.hpp"

namespace windrow::engine {
namespace {

std::vector<const History*> allHistories(Stream& stream) {
  std::vector<const History*> histories;
  stream.forEachLiveSlot([&](Slot slot) { histories.push_back(&stream.history(slot)); });
  return histories;
}

}  // namespace

void writeValueOfEachKey(Stream& stream, std::size_t request, TimeRange range, Writer& writer) {
  // Rates compare only over one range.
  if (stream.plan().settings.isHistory()) range = HistoryView(stream.shared(), allHistories(stream)).withDefault(range);
  const auto requests = stream.plan().wanted().subspan(request, 1);
  stream.forEachLiveSlot([&](Slot slot) {
    double value = 0;
    if (stream.plan().settings.isHistory()) {
      const History* history = &stream.history(slot);
      HistoryView(stream.shared(), {&history, 1}).query(range, requests, &value);
    } else {
      stream.window(slot).read(requests, &value);
    }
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

Coverage queryHistory(Stream& stream, Slot slot, TimeRange range, double* out) {
  if (slot != kAllSlots) {
    const History* history = &stream.history(slot);
    return HistoryView(stream.shared(), {&history, 1}).query(range, stream.plan().wanted(), out);
  }
  return HistoryView(stream.shared(), allHistories(stream)).query(range, stream.plan().wanted(), out);
}

void writeSeries(Stream& stream, Slot slot, TimeRange range, std::size_t points, double every, Writer& writer) {
  const History* history = &stream.history(slot);
  const HistoryView view(stream.shared(), {&history, 1});
  if (every > 0) {
    view.seriesOnGrid(range, every, writer);
  } else {
    view.seriesOfPoints(range, points, writer);
  }
}

void writeLayout(Stream& stream, Slot slot, Writer& writer) {
  const History* history = &stream.history(slot);
  HistoryView(stream.shared(), {&history, 1}).layout(writer);
}

}  // namespace windrow::engine
