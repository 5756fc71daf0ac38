#include "engine/series/key_state.hpp"

#include <algorithm>

namespace windrow::engine {

namespace {

void save(const Timed& event, ByteWriter& writer) {
  writer.f64(event.value);
  writer.f64(event.time);
}

double loadTime(ByteReader& reader) {
  const double time = reader.f64();
  ByteReader::expect(time == -kInfinity || std::abs(time) <= kFarthestTime);
  return time;
}

}  // namespace

double KeyState::bytesFor(const Plan& plan) {
  const std::size_t entries = plan.held.size() + plan.settings.counters.size() + plan.spread.size();
  return isNeededBy(plan) ? static_cast<double>(sizeof(KeyState) + 128 + sizeof(Held) * entries) : 0;
}

KeyState::KeyState(const Plan& plan)
    : held(plan.held.size()),
      readings(plan.settings.counters.size()),
      unreported(plan.settings.hasPanes() ? plan.spread.size() : 0) {}

void KeyState::note(const Plan& plan, const Events& events, Timed Held::*which) {
  for (std::size_t i = 0; i < held.size(); ++i) {
    const Holds holds(plan.settings);
    const Samples samples = events.samples(plan.held[i].inputs);
    for (std::size_t k = 0; k < samples.size; ++k) {
      const Timed event{samples.values[k], samples.times[k]};
      if (holds.counts(event)) keepLater(held[i].*which, event);
    }
  }
}

void KeyState::noteDeparture(const Plan& plan, const Events& events) {
  note(plan, events, &Held::before);
  // One that was too old to take has not arrived.
  for (Held& it : held) {
    if (it.before.time > it.newest.time) it.newest = it.before;
  }
}

void KeyState::noteDeparture(const Plan& plan, const Row& row) {
  for (std::size_t i = 0; i < held.size(); ++i) {
    keepLater(held[i].before, Holds::lastOf(*row.at<Holds::Aggregate>(plan.held[i])));
  }
}

void KeyState::absorb(const KeyState& other) {
  now = std::max(now, other.now);
  firstEvent = std::min(firstEvent, other.firstEvent);
  for (std::size_t i = 0; i < held.size(); ++i) {
    keepLater(held[i].before, other.held[i].before);
    keepLater(held[i].newest, other.held[i].newest);
  }
  for (std::size_t i = 0; i < readings.size(); ++i) {
    if (other.readings[i].time > readings[i].time) readings[i] = other.readings[i];
  }
}

double KeyState::endOfHolds(const Plan& plan) const {
  double end = -kInfinity;
  for (const Held& it : held) end = std::max(end, Holds(plan.settings).endOf(it.newest));
  return end;
}

double KeyState::lastCounted() const {
  double last = -kInfinity;
  for (const LastReading& it : readings) last = std::max(last, it.time);
  return last;
}

double KeyState::lastHeard() const {
  double last = lastCounted();
  for (const Held& it : held) last = std::max(last, it.newest.time);
  return last;
}

void KeyState::saveBefore(const Plan& plan, ByteWriter& writer) const {
  if (plan.settings.clockByKey) save({firstEvent, now}, writer);
  for (const Held& it : held) {
    save(it.before, writer);
    save(it.newest, writer);
  }
}

void KeyState::loadBefore(const Plan& plan, ByteReader& reader) {
  if (plan.settings.clockByKey) {
    firstEvent = reader.f64();
    now = loadTime(reader);
    ByteReader::expect(!std::isnan(firstEvent));
  }
  for (Held& it : held) {
    it.before = {reader.f64(), loadTime(reader)};
    it.newest = reader.version < 3 ? it.before : Timed{reader.f64(), loadTime(reader)};
  }
}

void KeyState::saveAfter(ByteWriter& writer) const {
  for (const LastReading& it : readings) {
    save({it.base.value, it.time}, writer);
    writer.f64(it.base.low);
  }
  for (const Sum::Aggregate& share : unreported) {
    writer.f64(share.rounded);
    writer.f64(share.error);
  }
}

void KeyState::loadAfter(ByteReader& reader) {
  for (LastReading& it : readings) {
    it.base.value = reader.f64();
    it.time = loadTime(reader);
    if (reader.version >= 3) it.base.low = reader.f64();
  }
  if (reader.version < 3) return;
  for (Sum::Aggregate& share : unreported) share = {reader.f64(), reader.f64()};
}

}  // namespace windrow::engine
