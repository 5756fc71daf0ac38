#pragma once

#include <cstddef>

#include "engine/series/history_view.hpp"
#include "engine/stream/stream.hpp"

/// Answers that are lists, or that span keys.
namespace windrow::engine {

/// Stands for all keys of a history together.
inline constexpr Slot kAllSlots = UINT32_MAX;

/// Writes slot and value for each key. A window ignores the range.
void writeValueOfEachKey(Stream& stream, std::size_t request, TimeRange range, Writer& writer);
void writeMostFrequent(Stream& stream, Slot slot, std::size_t request, std::size_t k, Writer& writer);
/// Writes every value that the stream's windows of events hold.
void writeHeldValues(Stream& stream, Writer& writer);
Coverage queryHistory(Stream& stream, Slot slot, TimeRange range, double* out);
/// On the grid of `every` if that is above zero, else in `points` spans.
void writeSeries(Stream& stream, Slot slot, TimeRange range, std::size_t points, double every, Writer& writer);
void writeLayout(Stream& stream, Slot slot, Writer& writer);

}  // namespace windrow::engine
