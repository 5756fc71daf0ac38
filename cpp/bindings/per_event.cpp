// Calls that are made for each event are plain exports, which cost less than embind's.
#include <emscripten/em_macros.h>

#include "bindings/boundary.hpp"

using windrow::bindings::exchange;
using windrow::bindings::guarded;
using namespace windrow::engine;

extern "C" {

/// For a stream that is one window of events: takes in the staged values, then reads a statistic.
EMSCRIPTEN_KEEPALIVE double commitAndGet(Stream* stream, std::size_t staged, std::size_t request) {
  return guarded([=] { return stream->glider().commitAndGet(staged, request); });
}

EMSCRIPTEN_KEEPALIVE void commitAndRead(Stream* stream, std::size_t staged) {
  guarded([=] { stream->glider().commitAndRead(staged, exchange.results.data()); });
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
