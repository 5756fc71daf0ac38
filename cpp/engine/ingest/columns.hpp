#pragma once

#include <cstddef>

#include "engine/ingest/inbox.hpp"
#include "engine/series/slots.hpp"

namespace windrow::engine {

/// The most events that go into series at once.
inline constexpr std::size_t kMostAtOnce = 4096;
/// The most doubles that they take, as fields or as columns.
inline constexpr std::size_t kDoublesAtOnce = 16384;

std::size_t eventsAtOnce(const Plan& plan);

/// Turns the fields of at most so many events into the columns that their series get, with missing values marked. It
/// runs the formulas, and has the counters take their readings. An event that is left out whole for a late reading gets
/// a time of NaN. The result is good until the next call, for any stream.
Events columnsOf(const Arrivals& arrivals, Shared& shared, Slots& slots);

}  // namespace windrow::engine
