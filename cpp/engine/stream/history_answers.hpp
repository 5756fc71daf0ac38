#pragma once

#include <span>
#include <vector>

#include "engine/series/history_view.hpp"
#include "engine/stream/groups.hpp"
#include "engine/stream/stream.hpp"

/// Answers about the histories of several keys.
namespace windrow::engine {

/// A slot that has no series gives an empty history.
std::vector<const History*> historiesOf(Stream& stream, std::span<const Slot> slots);

/// For each group: 1 if it has events in the range or else 0, its `Coverage`, and a number for each request. All have
/// the same default range, since rates compare only over one.
void writeQueries(Stream& stream, const Groups& groups, std::span<const Request> requests, double now, TimeRange range,
                  Writer& writer);

}  // namespace windrow::engine
