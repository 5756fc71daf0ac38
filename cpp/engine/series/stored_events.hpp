#pragma once

#include <cstddef>

#include "engine/series/series.hpp"
#include "engine/state/columns.hpp"

/// How a snapshot holds the events of a window, however the window holds them.
namespace windrow::engine {

void saveEventsHeader(const Plan& plan, const ValueBefore& before, std::size_t length, Writer& writer);
void saveEvent(const Plan& plan, const Event& event, Writer& writer);
/// Sets `before`, and then pushes the events into `window`.
void loadEvents(const Shared& shared, Reader& reader, ValueBefore& before, Series& window);

}  // namespace windrow::engine
