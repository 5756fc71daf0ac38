// A change cannot fail halfway only if it never takes more memory than was made sure of beforehand.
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

/// What merging sketches takes and gives back, which `prove` and `grant` add to what they are asked for.
double passingBytes(const Stream& stream) {
  const std::size_t pairsOfSketches = (stream.plan().rows.sketches + 1) / 2;
  return stream.settings().keepsRows() ? static_cast<double>(pairsOfSketches) * (512 << 10) : 0;
}

void expectRoomSuffices(const Settings& settings, const Load& load) {
  Random random(load.events);
  Stream stream(settings, engine::catalog(), nowhere());
  double now = 0;
  for (std::size_t pushed = 0, count = 0; pushed < load.events; pushed += count) {
    count = 1 + random.below(load.largestBatch);
    const bool ordered = !random.chance(load.lateChance);
    std::vector<double> values = random.values(count, -1000, 1000);
    std::vector<double> times(count);
    for (double& time : times) {
      now += random.between(0, 2 * load.meanGap);
      time = now - (ordered ? 0 : random.between(0, 90));
    }
    const std::vector<Slot> slots(count, settings.keyed ? random.below(2) : 0);

    const double room = stream.roomFor(slots[0], count, ordered);
    stream.prove(room, slots[0] + 1);
    const double taken = PeakMemory::of([&] {
      take(stream, {values.data(), times.data(), values.data(), slots.data(), count});
    });
    ASSERT_LE(taken, room + passingBytes(stream))
        << count << (ordered ? " ordered" : " late") << " events after " << pushed;
    if (random.chance(0.3)) read(stream, slots[0]);
  }
}

/// In place of a statistic: every one, of each of several columns.
constexpr std::size_t kManyColumns = kEveryStatistic - 1;

template <class Check>
void forEachShapeWith(std::size_t statistic, const Check& check) {
  PeakMemory::install();
  for (const Shape& shape : kShapes) {
    for (const bool keyed : {false, true}) {
      const Settings settings = settingsFor(shape, keyed, statistic);
      const bool isAlone = settings.wanted.size() == 1;
      if (statistic < kManyColumns && !isAlone) continue;
      SCOPED_TRACE(testing::Message() << shape.name << (keyed ? ", keyed, " : ", ")
                                      << (isAlone ? engine::catalog()[statistic].name : "all"));
      check(statistic == kManyColumns ? widened(settings) : settings);
    }
  }
}

void expectRoomSuffices(std::size_t statistic, const Load& load) {
  forEachShapeWith(statistic, [&](const Settings& settings) { expectRoomSuffices(settings, load); });
}

TEST(RoomFor, CoversSinglePushesOfEveryStatisticTogether) { expectRoomSuffices(kEveryStatistic, {1200, 1, 0.1, 0.2}); }

TEST(RoomFor, CoversBatchesOfEveryStatisticTogether) { expectRoomSuffices(kEveryStatistic, {6000, 2000, 0.02, 0.3}); }

TEST(RoomFor, CoversManyColumns) {
  expectRoomSuffices(kManyColumns, {200, 1, 0.5, 0.2});
  expectRoomSuffices(kManyColumns, {1500, 700, 0.05, 0.3});
}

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
  Stream stream(settings, engine::catalog(), nowhere());
  Feed(1, 0).pushInto(stream, 9);
  EXPECT_NO_THROW(stream.roomFor(0, 1, true));
  EXPECT_THROW(stream.roomFor(0, 2, true), engine::TooManyEvents);
}

struct Traffic {
  std::size_t events;
  std::size_t keys;
  double lateChance;
};

/// Fills each grant as a caller would, who may read, and so drain, at any point in it.
class GrantUser {
 public:
  GrantUser(const Settings& settings, const Traffic& traffic)
      : stream_(settings, engine::catalog(), nowhere()), traffic_(traffic), random_(traffic.events + traffic.keys) {}

  void run() {
    for (std::size_t pushed = 0; pushed < traffic_.events && !testing::Test::HasFatalFailure();) {
      SCOPED_TRACE(testing::Message() << "after " << pushed << " events");
      pushed += useOneGrant();
    }
  }

  std::size_t largestGrant() const { return largestGrant_; }

 private:
  /// Half go to one key, so that it outgrows the others.
  Slot nextSlot() { return stream_.settings().keyed && random_.chance(0.5) ? random_.below(traffic_.keys) : 0; }

  std::size_t useOneGrant() {
    const bool ordered = traffic_.lateChance == 0;
    Slot slot = nextSlot();
    const std::size_t events = stream_.grant(slot, ordered);
    largestGrant_ = std::max(largestGrant_, events);
    // One event is proved, and not reserved.
    provedBytes_ = events == 1 ? stream_.roomFor(slot, 1, ordered) : 0;
    cursor_ = stream_.inbox().start();
    for (std::size_t i = 0; i < events; ++i, slot = nextSlot() % stream_.slots().count()) {
      now_ += random_.between(0, 0.2);
      const bool isLate = random_.chance(traffic_.lateChance);
      const double time = now_ - (isLate ? random_.between(0, 90) : 0);
      const bool closesSteps = time >= stream_.horizon();
      cursor_ = writeToInbox(stream_, cursor_, slot, {random_.between(-1000, 1000), time, random_.uniform()});
      const bool reads = random_.chance(0.01);
      if (reads || closesSteps || (isLate && stream_.settings().hasSessions())) drain();
      if (reads) read(stream_, slot);
    }
    drain();
    return events;
  }

  void drain() {
    const double allowed = static_cast<double>(stream_.grantedBytes()) + provedBytes_ + passingBytes(stream_);
    ASSERT_LE(PeakMemory::of([&] { test::drain(stream_, cursor_); }), allowed);
  }

  Stream stream_;
  Traffic traffic_;
  Random random_;
  double* cursor_ = nullptr;
  double now_ = 0;
  double provedBytes_ = 0;
  std::size_t largestGrant_ = 0;
};

void expectGrantsSuffice(std::size_t statistic, const Traffic& traffic) {
  forEachShapeWith(statistic, [&](const Settings& settings) {
    if (traffic.keys > 3 && !settings.keyed) return;
    GrantUser user(settings, traffic);
    user.run();
    // Otherwise no reservation was put to the test.
    if (!settings.daba && !settings.keyed && !testing::Test::HasFatalFailure()) {
      EXPECT_GT(user.largestGrant(), 1U);
    }
  });
}

TEST(Grant, CoversEventsInOrder) { expectGrantsSuffice(kEveryStatistic, {3000, 3, 0}); }
TEST(Grant, CoversLateEvents) { expectGrantsSuffice(kEveryStatistic, {3000, 3, 0.2}); }
TEST(Grant, CoversManyKeys) { expectGrantsSuffice(kEveryStatistic, {3000, 500, 0.05}); }
TEST(Grant, CoversManyColumns) { expectGrantsSuffice(kManyColumns, {800, 3, 0.1}); }

TEST(Grant, CoversEachStatisticAlone) {
  for (std::size_t i = 0; i < engine::catalog().size(); ++i) expectGrantsSuffice(i, {1500, 3, i % 2 == 0 ? 0 : 0.1});
}

void expectMergeFits(const Settings& settings, std::size_t ourEvents, std::size_t theirEvents) {
  SCOPED_TRACE(testing::Message() << theirEvents << " events into " << ourEvents);
  Stream ours(settings, engine::catalog(), nowhere());
  Stream theirs(settings, engine::catalog(), nowhere());
  // They end at about the same time, so that their events interleave, unless that is refused.
  const bool mustFollow = settings.keepsRows() && !ours.plan().held.empty();
  Feed(1, -1.5 * static_cast<double>(ourEvents)).pushInto(ours, ourEvents);
  Feed(2, mustFollow ? 200 : -1.5 * static_cast<double>(theirEvents)).pushInto(theirs, theirEvents);
  advance(ours, theirs.shared().now);
  const std::vector<Slot> slots = sameSlots(theirs);
  const double room = ours.roomToMerge(theirs, slots);
  ours.prove(room, slots.size());
  EXPECT_LE(PeakMemory::of([&] { ours.merge(theirs, slots, {}); }), room + passingBytes(ours));
}

void expectMergesFit(std::size_t statistic) {
  forEachShapeWith(statistic, [](const Settings& settings) {
    if (!canMerge(settings)) return;
    expectMergeFits(settings, 0, 200);
    expectMergeFits(settings, 200, 3);
    expectMergeFits(settings, 200, 200);
  });
}

TEST(RoomToMerge, CoversEveryStatisticTogether) { expectMergesFit(kEveryStatistic); }

TEST(RoomToMerge, CoversManyColumns) { expectMergesFit(kManyColumns); }

TEST(RoomToMerge, CoversEachStatisticAlone) {
  for (std::size_t i = 0; i < engine::catalog().size(); ++i) expectMergesFit(i);
}

TEST(RoomToMerge, CoversWindowsOfManyChunks) {
  for (const bool daba : {false, true}) {
    Settings settings = settingsFor(kShapes[0], false);
    settings.duration = 1e6;
    settings.daba = daba;
    expectMergeFits(settings, 3000, 5000);
  }
}

}  // namespace
}  // namespace windrow::test
