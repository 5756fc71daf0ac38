// How a Stream's series go to a snapshot, and come from one or from another stream.
#include <algorithm>
#include <cmath>

#include "engine/stream/stream.hpp"

namespace windrow::engine {

double Stream::roomToMerge(Stream& other, std::span<const Slot> slots) {
  double bytes = settings().keepsRows() && plan().rows.hasSketches ? 2 * other.usage_.held : 0;
  other.slots_.forEachLive([&](Slot theirs) {
    other.slots_[theirs].expire();
    slots_[slots[theirs]].expire();
    bytes += Slots::kEmptySeriesBytes + slots_[slots[theirs]].roomToAbsorb(other.slots_[theirs]);
  });
  return bytes;
}

void Stream::merge(Stream& other, std::span<const Slot> slots, std::span<const double> recode) {
  const heap::Usage::Scope scope(usage_, &reservation_);
  if (settings().isHistory()) {
    shared_.timeline.reach(shared_.now);
    other.shared_.timeline.reach(other.shared_.now);
    shared_.timeline.inherit(other.shared_.timeline, other.shared_.earliest);
  }
  shared_.late += other.shared_.late;
  shared_.earliest = std::min(shared_.earliest, other.shared_.earliest);
  shared_.firstEvent = std::min(shared_.firstEvent, other.shared_.firstEvent);
  other.slots_.forEachLive([&](Slot theirs) {
    // One whose rates are over the duration has not noted its first event, and stands for all of it.
    if (!other.settings().ratesOverElapsed && !other.slots_[theirs].empty()) shared_.firstEvent = -kInfinity;
    const Slot slot = slots[theirs];
    Series& series = slots_.open(slot);
    series.expire();
    series.absorb(other.slots_[theirs], recode);
    slots_.places()[slot].rowUntil = -kInfinity;
    slots_.schedule(slot);
  });
}

void Stream::save(Writer& writer) {
  writer.f64(shared_.now);
  writer.f64(shared_.late);
  if (settings().isHistory()) writer.f64(shared_.earliest);
  if (settings().ratesOverElapsed) writer.f64(shared_.firstEvent);
  slots_.forEachLive([&](Slot slot) {
    slots_[slot].expire();
    slots_[slot].save(writer);
    slots_.places()[slot].rowUntil = -kInfinity;
    if (!settings().counter) return;
    writer.f64(slots_.lastReading(slot).value);
    writer.f64(slots_.lastReading(slot).time);
  });
}

void Stream::load(Reader& reader, std::size_t count) {
  const double now = reader.f64();
  constexpr double kLatestTime = 1e16;
  const bool hasGrid = settings().hasPanes() || settings().isHistory();
  const bool isPossible = std::abs(now) <= kLatestTime && (!hasGrid || shared_.grid.covers(now));
  Reader::expect(now == -kInfinity || (followsTime_ && isPossible));
  shared_.now = now;
  shared_.late = reader.wholeNumber();
  if (settings().isHistory()) shared_.earliest = reader.f64();
  if (settings().ratesOverElapsed) shared_.firstEvent = reader.f64();
  Reader::expect(!std::isunordered(shared_.earliest, shared_.firstEvent) && (settings().keyed || count == 1));
  for (Slot slot = 0; slot < count; ++slot) {
    // Room is made as series turn up, so a false count allocates nothing.
    Reader::expect(!reader.atEnd());
    slots_.reserve(slot + 1);
    const heap::Usage::Scope scope(usage_, &reservation_);
    slots_.open(slot).load(reader);
    if (settings().counter) {
      slots_.lastReading(slot) = {reader.f64(), reader.f64()};
      Reader::expect(slots_.lastReading(slot).time <= kLatestTime);
    }
    Reader::expect(!settings().keyed || settings().counter || !slots_[slot].empty());
    slots_.schedule(slot);
  }
  Reader::expect(reader.atEnd());
}

}  // namespace windrow::engine
