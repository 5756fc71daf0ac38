// A push cannot fail halfway only if `roomFor` is never less than what the push takes.
#include <gtest/gtest.h>

#include <vector>

#include "support/peak_memory.hpp"
#include "support/streams.hpp"

namespace windrow::test {
namespace {

using engine::Settings;
using engine::Slot;
using engine::Stream;

struct Load {
  std::size_t events;
  std::size_t largestBatch;
  double meanGap;
  double lateChance;
};

void expectRoomSuffices(const Settings& settings, const Load& load) {
  Random random(load.events);
  Stream stream(settings);
  // `secure` adds this to what it is asked for.
  const double forMerging = stream.plan().rows.hasSketches ? 512 << 10 : 0;
  double now = 0;
  for (std::size_t pushed = 0, count = 0; pushed < load.events; pushed += count) {
    count = 1 + random.below(load.largestBatch);
    const bool ordered = !random.chance(load.lateChance);
    const std::vector<double> values = random.values(count, -1000, 1000);
    std::vector<double> times(count);
    for (double& time : times) {
      now += random.between(0, 2 * load.meanGap);
      time = now - (ordered ? 0 : random.between(0, 90));
    }
    const std::vector<Slot> slots(count, settings.keyed ? random.below(2) : 0);
    const engine::Events events{values.data(), times.data(), values.data(), count, true};

    const double room = stream.roomFor(slots[0], count, ordered);
    stream.secure(room, slots[0] + 1);
    const double taken = PeakMemory::of([&] {
      for (std::size_t at = 0; (at += stream.push(events.slice(at, count), &slots[at])) < count;) {
        closeSteps(stream, times[at]);
      }
    });
    ASSERT_LE(taken, room + forMerging) << count << (ordered ? " ordered" : " late") << " events after " << pushed;
    if (random.chance(0.3)) read(stream, slots[0]);
  }
}

void expectRoomSuffices(std::size_t statistic, const Load& load) {
  for (const Shape& shape : kShapes) {
    for (const bool keyed : {false, true}) {
      const Settings settings = settingsFor(shape, keyed, statistic);
      if (statistic != kEveryStatistic && settings.wantedCount > 1) continue;
      SCOPED_TRACE(testing::Message() << shape.name << (keyed ? ", keyed, " : ", ")
                                      << (settings.wantedCount > 1 ? "all" : engine::catalog()[statistic].name));
      expectRoomSuffices(settings, load);
    }
  }
}

TEST(RoomFor, CoversSinglePushesOfEveryStatisticTogether) { expectRoomSuffices(kEveryStatistic, {1200, 1, 0.1, 0.2}); }

TEST(RoomFor, CoversBatchesOfEveryStatisticTogether) { expectRoomSuffices(kEveryStatistic, {6000, 2000, 0.02, 0.3}); }

// Alone, a statistic cannot hide behind the slack of the others.
TEST(RoomFor, CoversSinglePushesOfEachStatisticAlone) {
  for (std::size_t i = 0; i < engine::catalog().size(); ++i) expectRoomSuffices(i, {200, 1, 1, 0.2});
}

TEST(RoomFor, CoversBatchesOfEachStatisticAlone) {
  for (std::size_t i = 0; i < engine::catalog().size(); ++i) expectRoomSuffices(i, {1500, 500, 0.2, 0.3});
}

TEST(RoomFor, RefusesMoreEventsThanAWindowMayHold) {
  Settings settings = settingsFor(kShapes[0], false);
  settings.eventLimit = 10;
  Stream stream(settings);
  Feed(1, 0).pushInto(stream, 9);
  EXPECT_NO_THROW(stream.roomFor(0, 1, true));
  EXPECT_THROW(stream.roomFor(0, 2, true), engine::TooManyEvents);
}

}  // namespace
}  // namespace windrow::test
