// Calls that may be made for each event or read are plain exports, which cost less than embind's. A `cursor` is the end
// of what JavaScript has written to the stream's inbox.
#include <emscripten/em_macros.h>

#include <algorithm>

#include "bindings/boundary.hpp"

namespace windrow::bindings {

using engine::Slot;
using engine::Stream;

extern "C" {

/// Leaves each statistic in its place among the results, or `only` the one at that index, unless that is -1. It gives
/// false unless the read follows closely on the last, and `readResults` must then do it.
[[gnu::noinline]] EMSCRIPTEN_KEEPALIVE bool tryReadResults(Stream* stream, std::size_t cursor, Slot slot, double now,
                                                           int only) {
  const engine::Plan& plan = stream->plan();
  const std::uint64_t wanted = only < 0 ? plan.everyStatistic : plan.requests[only].bit;
  return stream->tryRead(doubleAt(cursor), now, slot, wanted, exchange.results.data());
}

/// `last` is how much of the window to read, or 0 for all.
EMSCRIPTEN_KEEPALIVE void readResults(Stream* stream, std::size_t cursor, Slot slot, double now, int only,
                                      double last) {
  auto requests = stream->plan().wanted();
  if (only >= 0) requests = requests.subspan(only, 1);
  double* out = &exchange.results[std::max(only, 0)];
  guarded([&] {
    stream->drain(doubleAt(cursor), now);
    engine::EventWindow* window = last == 0 ? stream->eventWindow(slot) : nullptr;
    if (window != nullptr && window->catchUp(requests) && tryReadResults(stream, cursor, slot, now, only)) return;
    stream->window(slot).read({requests, stream->shared().now, last}, out);
  });
}

EMSCRIPTEN_KEEPALIVE void drainInbox(Stream* stream, std::size_t cursor, double now) {
  guarded([=] { stream->drain(doubleAt(cursor), now); });
}

/// Whether keys were forgotten or events dropped, which JavaScript has yet to hear of.
EMSCRIPTEN_KEEPALIVE bool hasNews(Stream* stream) { return stream->slots().hasForgotten() || !stream->drops.empty(); }

/// Gives the slot plus one, or 0 if there are no more.
EMSCRIPTEN_KEEPALIVE Slot takeForgotten(Stream* stream) {
  return stream->slots().takeForgotten().value_or(kNoSlot) + 1;
}

/// Gives how many events, and leaves in the results where they go.
EMSCRIPTEN_KEEPALIVE std::size_t grantEvents(Stream* stream, Slot slot, bool ordered) {
  const std::size_t events = guarded([=] { return stream->grant(slot, ordered); });
  const engine::Inbox& inbox = stream->inbox();
  std::size_t i = 0;
  for (const std::size_t number : {addressOf(inbox.next()), inbox.timeOffset(), inbox.yOffset(),
                                   addressOf(inbox.slots()), stream->slots().count()}) {
    exchange.results[i++] = number;
  }
  return events;
}

EMSCRIPTEN_KEEPALIVE double roomFor(Stream* stream, Slot slot, std::size_t events, bool ordered) {
  return guarded([=] { return stream->roomFor(slot, events, ordered); });
}

EMSCRIPTEN_KEEPALIVE double ampleRoomFor(Stream* stream, std::size_t events, bool ordered) {
  return guarded([=] { return stream->ampleRoomFor(events, ordered); });
}

EMSCRIPTEN_KEEPALIVE void proveRoom(Stream* stream, double bytes, std::size_t slots) {
  guarded([=] { stream->prove(bytes, slots); });
}

EMSCRIPTEN_KEEPALIVE void takeExchange(Stream* stream, std::size_t count) {
  guarded([=] {
    stream->take({exchange.values.data(), exchange.times.data(),
                  (stream->plan().has(engine::kTakesPairs) ? exchange.ys : exchange.values).data(),
                  exchange.slots.data(), count});
  });
}

EMSCRIPTEN_KEEPALIVE double horizonOf(Stream* stream) { return stream->horizon(); }

/// Gives the slot plus one, or 0 if no step is due.
EMSCRIPTEN_KEEPALIVE Slot closeStep(Stream* stream, double time) {
  return guarded([=]() -> Slot {
    const auto step = stream->closeStep(time, exchange.results.data());
    if (!step) return 0;
    exchange.step = step->span;
    return step->slot + 1;
  });
}
}

}  // namespace windrow::bindings
