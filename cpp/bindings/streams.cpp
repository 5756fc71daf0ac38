// Making a stream, the rarer changes to it, and its copies.
#include "bindings/boundary.hpp"
#include "bindings/expose.hpp"
#include "engine/statistics/catalog.hpp"
#include "engine/stream/window_answers.hpp"

namespace windrow::bindings {
namespace {

using engine::Reader;
using engine::Slot;
using engine::Stream;
using engine::Writer;

std::uintptr_t makeBuffer(std::size_t bytes) {
  return guarded([=] { return addressOf(new Buffer{std::vector<std::byte>(bytes)}); });
}

std::uintptr_t makeStream(const engine::Settings& settings) {
  return guarded([&] { return addressOf(new Stream(settings, engine::catalog())); });
}

/// The value is the first of the exchange.
bool replaceLast(Stream& stream, Slot slot) {
  return guarded([&] {
    engine::markMissing(exchange.values.data(), 1, stream.settings().skipsNaN);
    return stream.replaceLast(slot, exchange.values[0]);
  });
}

/// Sends slot, time, and then value and y, each after 1 if it is missing or else 0.
void sendDrops(Stream& stream) {
  sending([&](Writer& writer) {
    for (const auto& [slot, event] : stream.drops) {
      writer.f64(slot);
      writer.f64(event.time);
      for (const double x : {event.value, event.y}) {
        writer.f64(engine::isMissing(x) ? 1 : 0);
        writer.f64(x);
      }
    }
    stream.drops = std::vector<Stream::Drop>();
  });
}

double stateSize(Stream& stream) {
  return guarded([&] {
    double size = 0;
    Writer counter([](std::span<const std::byte> bytes, void* total) { *static_cast<double*>(total) += bytes.size(); },
                   &size);
    stream.save(counter);
    counter.flush();
    return size;
  });
}

void load(Stream& stream, const Buffer& state, std::size_t seriesCount) {
  guarded([&] {
    Reader reader(state.bytes);
    stream.load(reader, seriesCount);
  });
}

double roomToMerge(Stream& stream, Stream& other, const Buffer& slots) {
  return guarded([&] { return stream.roomToMerge(other, slots.as<Slot>()); });
}

void merge(Stream& stream, Stream& other, const Buffer& slots, const Buffer& recode) {
  guarded([&] { stream.merge(other, slots.as<Slot>(), recode.as<double>()); });
}

}  // namespace

EMSCRIPTEN_BINDINGS(streams) {
  // clang-format off
  expose<&makeBuffer>("makeBuffer");
  expose<&destroy<Buffer>>("deleteBuffer");
  expose<+[](Buffer& buffer) { return addressOf(buffer.bytes.data()); }>("bufferBytes");

  expose<&makeStream>("makeStream");
  expose<&destroy<Stream>>("deleteStream");
  expose<+[](Stream& s) { s.listsDrops = true; }>("listDrops");
  expose<+[](Stream& s, bool isSo) { s.tiesGoByArrival = isSo; }>("setTiesGoByArrival");
  expose<+[](Stream& s) { return s.shared().now; }>("now");
  expose<+[](Stream& s) { return s.shared().late; }>("late");
  expose<+[](Stream& s, std::size_t count) { return s.pop(count); }>("pop");
  expose<&replaceLast>("replaceLast");
  expose<+[](Stream& s, Slot slot) { s.remove(slot); }>("remove");
  expose<+[](Stream& s, bool keepsSlots) { guarded([&] { keepsSlots ? s.rewind() : s.clear(); }); }>("clear");
  expose<+[](Stream& s, double time, bool hasValue) { return s.slots().emptyAfter(time, hasValue); }>("emptyAfter");
  expose<+[](Stream& s, double time) { sending([&](Writer& w) { s.writeEmptyBy(time, w); }); }>("sendEmptyBy");
  expose<&sendDrops>("sendDrops");
  expose<+[](Stream& s) { sending([&](Writer& w) { writeHeldValues(s, w); }); }>("sendHeldValues");
  expose<+[](Stream& s) { sending([&](Writer& w) { s.slots().forEachLive([&](Slot it) { w.f64(it); }); }); }>("sendSlots");
  expose<&stateSize>("stateSize");
  expose<+[](Stream& s) { sending([&](Writer& w) { s.save(w); }); }>("sendState");
  expose<&load>("load");
  expose<&roomToMerge>("roomToMerge");
  expose<&merge>("merge");
  // clang-format on
}

}  // namespace windrow::bindings
