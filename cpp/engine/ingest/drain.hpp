#pragma once

#include "engine/ingest/inbox.hpp"
#include "engine/series/slots.hpp"

namespace windrow::engine {

/// Gives at most `eventsAtOnce` events to their series, in order of arrival. It closes no step, so if steps are
/// reported none may fall due in it. Unless `movesNow`, the caller moves that afterwards.
void addToSeries(const Arrivals& arrivals, Shared& shared, Slots& slots, ByteWriter& news, bool movesNow = true);

}  // namespace windrow::engine
