#pragma once

#include <cstddef>
#include <vector>

#include "engine/series/history_view.hpp"
#include "engine/stream/stream.hpp"

/// Answers that are lists, or that span keys.
namespace windrow::engine {

/// Stands for all keys of a history together.
inline constexpr Slot kAllSlots = UINT32_MAX;

/// Writes slot and value for each key of a window.
void writeValueOfEachKey(Stream& stream, std::size_t request, Writer& writer);
void writeMostFrequent(Stream& stream, Slot slot, std::size_t request, std::size_t k, Writer& writer);
/// Writes every value that the stream's windows of events hold.
void writeHeldValues(Stream& stream, Writer& writer);
/// That of one slot, or of `kAllSlots`.
std::vector<const History*> historiesOf(Stream& stream, Slot slot);
Coverage queryHistory(Stream& stream, Slot slot, TimeRange range, double* out, double now = -kInfinity);

}  // namespace windrow::engine
