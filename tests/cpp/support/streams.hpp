#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include "engine/series/history_view.hpp"
#include "engine/statistics/catalog.hpp"
#include "engine/stream/history_answers.hpp"
#include "engine/stream/stream.hpp"
#include "random.hpp"

/// Drives the engine as the TypeScript side does, for the tests and the fuzzer.
namespace windrow::test {

using Bytes = std::vector<std::byte>;

struct Shape {
  const char* name;
  void (*apply)(engine::Settings&);
};

// clang-format off
inline constexpr auto kShapes = std::to_array<Shape>({
    {"unbounded", [](engine::Settings& s) { s.eventLimit = 100'000; }},
    {"small size", [](engine::Settings& s) { s.size = 5; }},
    {"size", [](engine::Settings& s) { s.size = 40; }},
    {"size, daba", [](engine::Settings& s) { s.size = 40; s.daba = true; }},
    {"duration", [](engine::Settings& s) { s.duration = 100; }},
    {"duration, daba", [](engine::Settings& s) { s.duration = 100; s.daba = true; }},
    {"size and duration", [](engine::Settings& s) { s.size = 20; s.duration = 100; }},
    {"hopping", [](engine::Settings& s) { s.duration = 100; s.step = 5; }},
    {"hopping, reported", [](engine::Settings& s) { s.duration = 100; s.step = 10; s.grace = 25; s.reportsSteps = true; }},
    {"tumbling, reported", [](engine::Settings& s) { s.duration = s.step = 0.7; s.reportsSteps = true; }},
    {"history", [](engine::Settings& s) { s.partition = 10; s.retain = 1000; s.drawers = 4; }},
    {"history from an origin", [](engine::Settings& s) { s.partition = 3; s.retain = 200; s.drawers = 2; s.origin = -20; }},
    {"unmerged history", [](engine::Settings& s) { s.partition = 10; s.retain = 300; s.drawers = kInfinity; }},
    {"deep history", [](engine::Settings& s) { s.partition = 0.3; s.retain = 1e13; s.drawers = 2; }},
    {"tiers", [](engine::Settings& s) { s.partition = 10; s.retain = 3000; s.tiers.add(10, 60); s.tiers.add(50, 200); s.tiers.add(200, 3000); }},
    {"duration, rates over the elapsed time", [](engine::Settings& s) { s.duration = 100; s.ratesOverElapsed = true; }},
    {"duration, values that go stale", [](engine::Settings& s) { s.duration = 100; s.staleAfter = 8; }},
    {"sessions", [](engine::Settings& s) { s.gap = 4; s.grace = 60; }},
    {"sessions, reported", [](engine::Settings& s) { s.gap = 4; s.grace = 60; s.reportsSteps = true; }},
    {"decay by event", [](engine::Settings& s) { s.alpha = 0.1; s.adjust = false; }},
    {"decay by time", [](engine::Settings& s) { s.halfLife = 20; }},
    {"counter by size", [](engine::Settings& s) { s.size = 20; s.counter = true; }},
    {"counter that goes stale", [](engine::Settings& s) { s.duration = 100; s.counter = true; s.staleAfter = 150; }},
    {"history of a counter", [](engine::Settings& s) { s.partition = 10; s.retain = 1000; s.drawers = 4; s.counter = true; }},
});
// clang-format on

inline constexpr std::size_t kEveryStatistic = SIZE_MAX;

/// Asks for the catalog's statistic at `choice`, or for all that the shape allows if it does not allow that one.
inline engine::Settings settingsFor(const Shape& shape, bool keyed, std::size_t choice = kEveryStatistic) {
  engine::Settings settings;
  shape.apply(settings);
  settings.keyed = keyed;
  settings.buckets = {0, 10, 100};
  const auto isAllowed = [&](std::size_t i) {
    const unsigned traits = engine::catalog()[i].traits;
    if (!settings.followsTime() && (traits & engine::kNeedsDuration) != 0) return false;
    if (settings.decays()) return engine::catalog()[i].ofDecay != nullptr;
    return settings.keepsEvents() || (traits & engine::kMerges) != 0;
  };
  const bool isAlone = choice < engine::catalog().size() && isAllowed(choice);
  for (std::size_t i = 0; i < engine::catalog().size(); ++i) {
    const bool hasBuckets = (engine::catalog()[i].traits & engine::kHasBuckets) != 0;
    if (isAlone ? i == choice : isAllowed(i)) settings.want(i, hasBuckets ? 0 : 0.75);
  }
  return settings;
}

inline bool canMerge(const engine::Settings& settings) {
  return !settings.counter && (settings.isHistory() || (settings.duration > 0 && settings.size == 0));
}

template <class Write>
Bytes written(const Write& write) {
  Bytes bytes;
  engine::Writer writer(
      [](std::span<const std::byte> piece, void* into) {
        auto& all = *static_cast<Bytes*>(into);
        all.insert(all.end(), piece.begin(), piece.end());
      },
      &bytes);
  write(writer);
  writer.flush();
  return bytes;
}

inline std::vector<engine::Slot> liveSlots(engine::Stream& stream) {
  std::vector<engine::Slot> slots;
  stream.slots().forEachLive([&](engine::Slot slot) { slots.push_back(slot); });
  return slots;
}

struct Snapshot {
  Bytes state;
  std::size_t seriesCount;

  bool operator==(const Snapshot&) const = default;
};

inline Snapshot save(engine::Stream& stream) {
  return {written([&](engine::Writer& writer) { stream.save(writer); }), liveSlots(stream).size()};
}

inline std::unique_ptr<engine::Stream> load(const engine::Settings& settings, const Snapshot& snapshot) {
  auto stream = std::make_unique<engine::Stream>(settings, engine::catalog());
  engine::Reader reader(snapshot.state);
  stream->load(reader, snapshot.seriesCount);
  return stream;
}

inline void closeSteps(engine::Stream& stream, double time) {
  std::array<double, engine::kMaxResults> results;
  while (stream.closeStep(time, results.data())) continue;
}

inline void advance(engine::Stream& stream, double time) {
  closeSteps(stream, time);
  stream.advance(time);
}

/// Writes an event at `cursor`, and gives the next. A field that is not kept has an offset of 0, so the value goes
/// last.
inline double* writeToInbox(const engine::Inbox& inbox, double* cursor, engine::Slot slot, const engine::Event& event) {
  if (inbox.slots() != nullptr) inbox.slots()[cursor - inbox.values()] = slot;
  cursor[inbox.yOffset()] = event.y;
  cursor[inbox.timeOffset()] = event.time;
  *cursor = event.value;
  return cursor + 1;
}

inline void push(engine::Stream& stream, engine::Slot slot, const engine::Event& event) {
  stream.grant(slot, event.time >= stream.shared().now);
  closeSteps(stream, event.time);
  stream.drain(writeToInbox(stream.inbox(), stream.inbox().values(), slot, event), -kInfinity);
}

/// Takes a batch whose room has been proved, in the longest pieces in which no step closes.
inline void take(engine::Stream& stream, const engine::Arrivals& batch) {
  for (std::size_t from = 0, to = 0; from < batch.size; from = to) {
    closeSteps(stream, batch.times[from]);
    // A late event can open a session that closes sooner than any other.
    const double horizon =
        stream.settings().hasSessions() && stream.settings().reportsSteps ? -kInfinity : stream.horizon();
    const std::size_t end = std::min(batch.size, from + engine::Stream::kMostAtOnce);
    for (to = from + 1; to < end && batch.times[to] < horizon;) ++to;
    stream.take({batch.values + from, batch.times + from, batch.ys + from, batch.slots + from, to - from});
  }
}

inline engine::Question everythingOf(const engine::Stream& stream) {
  return {stream.plan().wanted(), stream.shared().now};
}

/// The wanted statistics of a window, or of a history's default range.
inline std::vector<double> read(engine::Stream& stream, engine::Slot slot) {
  std::vector<double> results(stream.plan().wanted().size());
  if (stream.settings().isHistory()) {
    const engine::HistoryView view(stream.shared(), -kInfinity);
    const auto histories = engine::historiesOf(stream, {&slot, 1});
    view.query(histories, view.extentOf(view.withDefault(histories, {kNaN, kInfinity})), stream.plan().wanted(),
               results.data());
  } else {
    stream.window(slot).read(everythingOf(stream), results.data());
  }
  return results;
}

/// The slots for a merge in which each key of `other` keeps its own.
inline std::vector<engine::Slot> sameSlots(engine::Stream& other) {
  std::vector<engine::Slot> slots(other.slots().count());
  std::iota(slots.begin(), slots.end(), 0);
  return slots;
}

/// Events for a few keys, with ties, late ones and missing values among them.
class Feed {
 public:
  static constexpr engine::Slot kKeys = 3;

  Feed(std::uint64_t seed, double start) : random_(seed), time_(start) {}

  double time() const { return time_; }

  void pushInto(engine::Stream& stream, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      time_ += random_.wholeBelow(4);
      const bool isLate = stream.settings().followsTime() && random_.chance(0.2);
      const engine::Event event{value(), time_ - (isLate ? random_.wholeBelow(130) : 0), value()};
      // Most go to one key, so that the keys of a stream are held in different forms.
      const auto slot = static_cast<engine::Slot>(random_.chance(0.7) ? 0 : random_.below(kKeys));
      push(stream, stream.settings().keyed ? slot : 0, event);
    }
  }

 private:
  double value() { return random_.chance(0.05) ? engine::missing() : random_.wholeBelow(200) - 50; }

  Random random_;
  double time_;
};

}  // namespace windrow::test
