#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/stream/reports.hpp"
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
});
// clang-format on

inline constexpr std::size_t kEveryStatistic = SIZE_MAX;

/// Asks for the catalog's statistic at `choice`, or for all that the shape allows if it does not allow that one.
inline engine::Settings settingsFor(const Shape& shape, bool keyed, std::size_t choice = kEveryStatistic) {
  engine::Settings settings;
  shape.apply(settings);
  settings.keyed = keyed;
  const auto isAllowed = [&](std::size_t i) {
    const unsigned traits = engine::catalog()[i].traits;
    return (settings.keepsEvents() || (traits & engine::kMerges) != 0) &&
           (settings.followsTime() || (traits & engine::kNeedsDuration) == 0);
  };
  const bool isAlone = choice < engine::catalog().size() && isAllowed(choice);
  for (std::size_t i = 0; i < engine::catalog().size(); ++i) {
    if (isAlone ? i == choice : isAllowed(i)) settings.want(i, 0.75);
  }
  return settings;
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

inline std::vector<engine::Slot> liveSlots(const engine::Stream& stream) {
  std::vector<engine::Slot> slots;
  stream.forEachLiveSlot([&](engine::Slot slot) { slots.push_back(slot); });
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
  auto stream = std::make_unique<engine::Stream>(settings);
  engine::Reader reader(snapshot.state);
  stream->load(reader, snapshot.seriesCount);
  return stream;
}

inline void closeSteps(engine::Stream& stream, double time) {
  std::array<double, engine::kMaxStatistics> results;
  while (stream.closeStep(time, results.data())) continue;
}

inline void advance(engine::Stream& stream, double time) {
  closeSteps(stream, time);
  stream.advance(time);
}

inline void push(engine::Stream& stream, engine::Slot slot, const engine::Event& event) {
  while (!stream.secureAndPush(slot, event)) closeSteps(stream, event.time);
}

/// The wanted statistics of a window, or of a history's default range.
inline std::vector<double> read(engine::Stream& stream, engine::Slot slot) {
  std::vector<double> results(stream.plan().wanted().size());
  if (stream.plan().settings.isHistory()) {
    engine::queryHistory(stream, slot, {kNaN, kInfinity}, results.data());
  } else {
    stream.window(slot).read(stream.plan().wanted(), results.data());
  }
  return results;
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
      const bool isLate = stream.plan().settings.followsTime() && random_.chance(0.2);
      const engine::Event event{value(), time_ - (isLate ? random_.wholeBelow(130) : 0), value()};
      // Most go to one key, so that the keys of a stream are held in different forms.
      const auto slot = static_cast<engine::Slot>(random_.chance(0.7) ? 0 : random_.below(kKeys));
      push(stream, stream.plan().settings.keyed ? slot : 0, event);
    }
  }

 private:
  double value() { return random_.chance(0.05) ? engine::missing() : random_.wholeBelow(200) - 50; }

  Random random_;
  double time_;
};

}  // namespace windrow::test
