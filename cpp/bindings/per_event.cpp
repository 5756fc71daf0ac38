// Calls that are made for each event are plain exports, which cost less than embind's.
#include <emscripten/em_macros.h>

#include "bindings/boundary.hpp"

using windrow::bindings::doubleAt;
using windrow::bindings::exchange;
using windrow::bindings::guarded;
using windrow::engine::Event;
using windrow::engine::Glider;
using windrow::engine::Slot;
using windrow::engine::Stream;
using windrow::engine::valueOrMissing;

extern "C" {

EMSCRIPTEN_KEEPALIVE double tryGet(Glider* glider, std::size_t cursor, std::size_t request) {
  return glider->tryGet(doubleAt(cursor), request);
}

EMSCRIPTEN_KEEPALIVE double tryGetMax(Glider* glider, std::size_t cursor) {
  return glider->tryGetMax(doubleAt(cursor));
}

EMSCRIPTEN_KEEPALIVE bool tryRead(Glider* glider, std::size_t cursor) {
  return glider->tryRead(doubleAt(cursor), exchange.results.data());
}

EMSCRIPTEN_KEEPALIVE double commitAndGet(Glider* glider, std::size_t cursor, std::size_t request) {
  return guarded([=] { return glider->commitAndGet(doubleAt(cursor), request); });
}

EMSCRIPTEN_KEEPALIVE void commitAndRead(Glider* glider, std::size_t cursor) {
  guarded([=] { glider->commitAndRead(doubleAt(cursor), exchange.results.data()); });
}

/// If memory is short, `pushOne` will say so.
EMSCRIPTEN_KEEPALIVE bool slideSorted(Glider* glider, double value) {
  try {
    return glider->slideSorted(value);
  } catch (...) {
    return false;
  }
}

EMSCRIPTEN_KEEPALIVE void readWindow(Stream* stream, Slot slot, std::size_t first, std::size_t count) {
  guarded([=] { stream->window(slot).read(stream->plan().wanted().subspan(first, count), exchange.results.data()); });
}

/// Bit 0 of `gaps` says that the value is missing, and bit 1 that y is. The result is 0 if the event was not taken,
/// 1 if it was, and 2 if keys were also forgotten.
EMSCRIPTEN_KEEPALIVE int pushOne(Stream* stream, Slot slot, double value, double time, double y, unsigned gaps) {
  return guarded([=] {
    const bool skipsNaN = stream->plan().settings.skipsNaN;
    const Event event{valueOrMissing(value, (gaps & 1U) != 0, skipsNaN), time,
                      valueOrMissing(y, (gaps & 2U) != 0, skipsNaN)};
    if (!stream->secureAndPush(slot, event)) return 0;
    return stream->hasForgotten() ? 2 : 1;
  });
}
}
