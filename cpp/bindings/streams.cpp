#include <emscripten/bind.h>

#include <vector>

#include "bindings/boundary.hpp"

namespace windrow::bindings {
namespace {

using engine::Events;
using engine::Reader;
using engine::Settings;
using engine::Slot;
using engine::Stream;
using engine::Writer;

/// Memory for an argument that is too long for the exchange.
struct Buffer {
  std::vector<std::byte> bytes;
};

Buffer* makeBuffer(std::size_t bytes) {
  return guarded([=] { return new Buffer{std::vector<std::byte>(bytes)}; });
}

Stream* makeStream(const Settings& settings) {
  return guarded([&] { return new Stream(settings); });
}

double roomFor(Stream& stream, Slot slot, std::size_t events, bool ordered) {
  return guarded([&] { return stream.roomFor(slot, events, ordered); });
}

void secure(Stream& stream, double bytes, std::size_t slots) {
  guarded([&] { stream.secure(bytes, slots); });
}

/// Pushes [from, to) of the exchange, and returns where it stopped.
std::size_t push(Stream& stream, std::size_t from, std::size_t to) {
  return guarded([&] {
    // Only a batch that stopped for a step starts past 0, and its gaps are already marked.
    const Events all = from == 0 ? exchange.events(stream.plan(), to)
                                 : Events{exchange.values.data(), exchange.times.data(), exchange.ys.data(), to, false};
    return from + stream.push(all.slice(from, to), &exchange.slots[from]);
  });
}

/// Returns the slot plus one, or 0 if no step is due.
Slot closeStep(Stream& stream, double time) {
  return guarded([&]() -> Slot {
    const auto step = stream.closeStep(time, exchange.results.data());
    if (!step) return 0;
    exchange.step = step->span;
    return step->slot + 1;
  });
}

/// Returns its address, and leaves its length in the first result.
std::uintptr_t openStage(Stream& stream) {
  return guarded([&] {
    const std::span<double> stage = stream.openStage();
    exchange.results[0] = static_cast<double>(stage.size());
    return addressOf(stage.data());
  });
}

void merge(Stream& stream, Stream& other, const Buffer& slots, std::size_t slotCount) {
  guarded([&] {
    stream.merge(other, {reinterpret_cast<const Slot*>(slots.bytes.data()), slots.bytes.size() / sizeof(Slot)},
                 slotCount);
  });
}

void load(Stream& stream, const Buffer& state, std::size_t seriesCount) {
  guarded([&] {
    Reader reader(state.bytes);
    stream.load(reader, seriesCount);
  });
}

}  // namespace

EMSCRIPTEN_BINDINGS(streams) {
  using emscripten::allow_raw_pointers;

  emscripten::class_<Buffer>("Buffer").function(
      "address", +[](Buffer& buffer) { return addressOf(buffer.bytes.data()); });
  emscripten::function("makeBuffer", &makeBuffer, allow_raw_pointers());
  emscripten::function("makeStream", &makeStream, allow_raw_pointers());

  // clang-format off
  emscripten::class_<Stream>("Stream")
      .function("address", +[](Stream& s) { return addressOf(&s); })
      .function("canStage", +[](Stream& s) { return s.single() != nullptr && s.single()->canStage(); })
      .function("openStage", &openStage)
      .function("glider", +[](Stream& s) { return addressOf(&s.glider()); })
      .function("canGlide", +[](Stream& s) { return s.glider().canGlide(); })
      .function("canSlideSorted", +[](Stream& s) { return s.glider().canSlideSorted(); })
      .function("closeStage", +[](Stream& s, std::size_t cursor) { s.glider().close(doubleAt(cursor)); })
      .function("roomFor", &roomFor)
      .function("secure", &secure)
      .function("push", &push)
      .function("pop", +[](Stream& s, std::size_t count) { s.single()->pop(count); })
      .function("advance", +[](Stream& s, double time) { s.advance(time); })
      .function("closeStep", &closeStep)
      .function("length", +[](Stream& s) { return guarded([&] { return s.window(0).length(); }); })
      .function("now", +[](Stream& s) { return s.shared().now; })
      .function("late", +[](Stream& s) { return s.shared().late; })
      .function("clear", +[](Stream& s) { guarded([&] { s.clear(); }); })
      .function("remove", +[](Stream& s, Slot slot) { s.remove(slot); })
      .function("takeForgotten", +[](Stream& s) { return s.takeForgotten().value_or(engine::kAllSlots) + 1; })
      .function("forgetsAt", +[](Stream& s, double newest, double time) { return s.forgetsAt(newest, time); })
      .function("merge", &merge)
      .function("load", &load)
      .function("sendState", +[](Stream& s) { sending([&](Writer& w) { s.save(w); }); })
      .function("sendHeldValues", +[](Stream& s) { sending([&](Writer& w) { writeHeldValues(s, w); }); })
      .function("sendForgottenAt", +[](Stream& s, double time) {
        sending([&](Writer& w) { s.listForgottenAt(time, w); });
      })
      .function("sendValueOfEachKey", +[](Stream& s, std::size_t request) {
        sending([&](Writer& w) { writeValueOfEachKey(s, request, w); });
      })
      .function("sendMostFrequent", +[](Stream& s, Slot slot, std::size_t request, std::size_t k) {
        sending([&](Writer& w) { writeMostFrequent(s, slot, request, k, w); });
      });
  // clang-format on
}

}  // namespace windrow::bindings
