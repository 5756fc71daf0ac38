// How a Stream's series go to a snapshot, and come from one or from another stream.
#include <algorithm>
#include <array>
#include <cmath>

#include "engine/statistics/ordered_ends.hpp"
#include "engine/stream/stream.hpp"

namespace windrow::engine {

double Stream::roomToMerge(Stream& other, std::span<const Slot> slots) {
  double bytes = settings().keepsRows() && plan().rows.sketches > 0 ? 2 * other.usage_.held : 0;
  other.slots_.forEachLive([&](Slot theirs) {
    other.slots_[theirs].expire();
    slots_[slots[theirs]].expire();
    bytes += slots_.roomForSeries() + slots_[slots[theirs]].roomToAbsorb(other.slots_[theirs]);
  });
  return bytes;
}

void Stream::merge(Stream& other, std::span<const Slot> slots, std::span<const double> codes) {
  const heap::Usage::Scope scope(usage_, &reservation_);
  if (settings().isHistory()) {
    shared_.timeline->reach(shared_.now);
    other.shared_.timeline->reach(other.shared_.now);
    shared_.timeline->inherit(*other.shared_.timeline, other.shared_.earliest);
  }
  // One that has had no events carries on the other's count of arrivals.
  const bool isBlank = shared_.arrivals == 0 && shared_.sources == 1;
  const Series::Import import{codes, isBlank || &other == this ? 0 : shared_.sources};
  if (isBlank) shared_.arrivals = other.shared_.arrivals;
  shared_.sources = std::min(import.sources + other.shared_.sources, Arrival::kUnknown);
  shared_.late += other.shared_.late;
  shared_.lateReadings += other.shared_.lateReadings;
  shared_.earliest = std::min(shared_.earliest, other.shared_.earliest);
  shared_.firstEvent = std::min(shared_.firstEvent, other.shared_.firstEvent);
  other.slots_.forEachLive([&](Slot from) {
    const Series& theirs = other.slots_[from];
    const Slot slot = slots[from];
    // One whose rates are over the duration has not noted its first event, and stands for all of it.
    if (!other.settings().ratesOverElapsed && theirs.hasEvents()) shared_.firstEvent = -kInfinity;
    if (settings().clockByKey && settings().reportsSteps) {
      stepsLeft_ = SIZE_MAX;
      closeStepsOfKey(slot, theirs.now());
    }
    Series& series = slots_.open(slot);
    if (series.state() != nullptr) series.state()->absorb(*theirs.state());
    series.expire();
    series.absorb(theirs, import);
    slots_.places()[slot].rowUntil = -kInfinity;
    slots_.schedule(slot);
  });
}

void Stream::save(ByteWriter& writer) {
  writer.f64(shared_.now);
  writer.f64(shared_.late);
  if (settings().isHistory()) writer.f64(shared_.earliest);
  if (settings().ratesOverElapsed) writer.f64(shared_.firstEvent);
  if (settings().keepsLateReadings) writer.f64(shared_.lateReadings);
  if (plan().arrivalColumn >= 0) writer.f64s(std::array{shared_.arrivals, shared_.sources});
  slots_.forEachLive([&](Slot slot) {
    slots_[slot].save(writer);
    slots_.places()[slot].rowUntil = -kInfinity;
  });
}

void Stream::load(ByteReader& reader, std::size_t count) {
  const double now = reader.f64();
  const bool hasGrid = settings().hasPanes() || settings().isHistory();
  const bool isPossible = std::abs(now) <= kFarthestTime && (!hasGrid || shared_.grid.covers(now));
  ByteReader::expect(now == -kInfinity || (followsTime_ && isPossible));
  shared_.now = now;
  shared_.late = reader.wholeNumber();
  if (settings().isHistory()) shared_.earliest = reader.f64();
  if (settings().ratesOverElapsed) shared_.firstEvent = reader.f64();
  if (settings().keepsLateReadings) shared_.lateReadings = reader.wholeNumber();
  if (plan().arrivalColumn >= 0 && reader.version >= 3) {
    shared_.arrivals = reader.wholeNumber();
    shared_.sources = reader.wholeNumber(1, Arrival::kUnknown);
  }
  ByteReader::expect(!std::isunordered(shared_.earliest, shared_.firstEvent) && (settings().keyed || count == 1));
  for (Slot slot = 0; slot < count; ++slot) {
    // Room is made as series turn up, so a false count allocates nothing.
    ByteReader::expect(!reader.atEnd());
    slots_.reserve(slot + 1);
    const heap::Usage::Scope scope(usage_, &reservation_);
    slots_.open(slot).load(reader);
    slots_.schedule(slot);
  }
  ByteReader::expect(reader.atEnd());
}

}  // namespace windrow::engine
