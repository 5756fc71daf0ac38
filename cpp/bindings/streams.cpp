// Making a stream, the rarer changes to it, and its copies.
#include <emscripten/bind.h>

#include "bindings/boundary.hpp"
#include "engine/statistics/catalog.hpp"
#include "engine/stream/window_answers.hpp"

namespace windrow::bindings {
namespace {

using engine::Reader;
using engine::Slot;
using engine::Stream;
using engine::Writer;

Buffer* makeBuffer(std::size_t bytes) {
  return guarded([=] { return new Buffer{std::vector<std::byte>(bytes)}; });
}

Stream* makeStream(const engine::Settings& settings) {
  return guarded([&] { return new Stream(settings, engine::catalog()); });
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
  using emscripten::nonnull;
  using emscripten::ret_val;
  using emscripten::return_value_policy::take_ownership;

  emscripten::class_<Buffer>("Buffer").function(
      "address", +[](Buffer& buffer) { return addressOf(buffer.bytes.data()); });
  emscripten::function("makeBuffer", &makeBuffer, take_ownership(), nonnull<ret_val>());
  emscripten::function("makeStream", &makeStream, take_ownership(), nonnull<ret_val>());

  // clang-format off
  emscripten::class_<Stream>("Stream")
      .property("listsDrops", &Stream::listsDrops)
      .property("tiesGoByArrival", &Stream::tiesGoByArrival)
      .function("address", +[](Stream& s) { return addressOf(&s); })
      .function("now", +[](Stream& s) { return s.shared().now; })
      .function("late", +[](Stream& s) { return s.shared().late; })
      .function("pop", +[](Stream& s, std::size_t count) { return s.pop(count); })
      .function("replaceLast", &replaceLast)
      .function("remove", +[](Stream& s, Slot slot) { s.remove(slot); })
      .function("clear", +[](Stream& s, bool keepsSlots) { guarded([&] { keepsSlots ? s.rewind() : s.clear(); }); })
      .function("emptyAfter", +[](Stream& s, double time, bool hasValue) { return s.slots().emptyAfter(time, hasValue); })
      .function("sendEmptyBy", +[](Stream& s, double time) { sending([&](Writer& w) { s.writeEmptyBy(time, w); }); })
      .function("sendDrops", &sendDrops)
      .function("sendHeldValues", +[](Stream& s) { sending([&](Writer& w) { writeHeldValues(s, w); }); })
      .function("sendSlots", +[](Stream& s) { sending([&](Writer& w) { s.slots().forEachLive([&](Slot it) { w.f64(it); }); }); })
      .function("stateSize", &stateSize)
      .function("sendState", +[](Stream& s) { sending([&](Writer& w) { s.save(w); }); })
      .function("load", &load)
      .function("roomToMerge", &roomToMerge)
      .function("merge", &merge);
  // clang-format on
}

}  // namespace windrow::bindings
