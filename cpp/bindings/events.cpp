// Calls that may be made for each event or read are plain exports, which cost less than embind's. A `cursor` is the end
// of what JavaScript has written to the stream's inbox.
#include <emscripten/emscripten.h>
#include <algorithm>

#include "bindings/boundary.hpp"
#include "engine/stream/stream.hpp"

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
  std::span requests(stream->plan().requests);
  if (only >= 0) requests = requests.subspan(only, 1);
  guarded([&] {
    while (!stream->drain(doubleAt(cursor), now)) continue;
    engine::EventWindow* window = last == 0 ? stream->eventWindow(slot) : nullptr;
    if (window != nullptr && window->catchUp(requests) && tryReadResults(stream, cursor, slot, now, only)) return;
    stream->window(slot).read({requests, stream->shared().now, last}, &exchange.results[std::max(only, 0)]);
  });
}

/// This and the next give false if they stopped early, and must be called again.
EMSCRIPTEN_KEEPALIVE bool drainInbox(Stream* stream, std::size_t cursor, double now) {
  return guarded([=] { return stream->drain(doubleAt(cursor), now); });
}

EMSCRIPTEN_KEEPALIVE bool takeExchange(Stream* stream, std::size_t count) {
  double* cells = exchange.cells.data();
  const engine::Arrivals arrivals{cells, count,
                                  cells + (stream->plan().takesTimes ? stream->settings().fields * count : 0),
                                  stream->settings().keyed ? exchange.slots.data() : nullptr, count};
  const bool isDone = guarded([&] { return stream->take(arrivals); });
  exchange.set(Status::kTaken, stream->taken());
  return isDone;
}

/// Gives how many events, and leaves in the status where they go.
EMSCRIPTEN_KEEPALIVE std::size_t grantEvents(Stream* stream, Slot slot, bool ordered) {
  const std::size_t events = guarded([=] { return stream->grant(slot, ordered); });
  const engine::Inbox& inbox = stream->inbox();
  exchange.set(Status::kCursor, indexOf(inbox.next()));
  exchange.set(Status::kStride, inbox.capacity());
  exchange.set(Status::kTimeOffset, inbox.timeOffset());
  exchange.set(Status::kSlots, addressOf(inbox.slots()) / sizeof(Slot));
  exchange.set(Status::kSlotCount, stream->slots().count());
  return events;
}

EMSCRIPTEN_KEEPALIVE double roomFor(Stream* stream, Slot slot, std::size_t events, bool ordered) {
  return guarded([=] { return stream->roomFor(slot, events, ordered); });
}

EMSCRIPTEN_KEEPALIVE double horizonOf(Stream* stream) { return stream->horizon(); }

/// These two take a row from the exchange's cells. This leaves the outputs after it.
EMSCRIPTEN_KEEPALIVE void runProgram(const engine::Program* program) {
  program->runRow(exchange.cells.data(), exchange.cells.data() + program->inputs());
}

/// The row is followed by a flag for each input.
EMSCRIPTEN_KEEPALIVE int refusedInput(const engine::Program* program) {
  return program->refusedInput(exchange.cells.data(), exchange.cells.data() + program->inputs());
}
}

}  // namespace windrow::bindings
