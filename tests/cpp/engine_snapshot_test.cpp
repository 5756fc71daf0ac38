#include <gtest/gtest.h>

#include <cstring>

#include "support/reference.hpp"
#include "support/streams.hpp"

namespace windrow::test {
namespace {

using engine::BadSnapshot;
using engine::Settings;
using engine::Slot;
using engine::Stream;

template <class Check>
void forEachKindOfStream(const Check& check) {
  for (const Shape& shape : kShapes) {
    for (const bool keyed : {false, true}) {
      SCOPED_TRACE(testing::Message() << shape.name << (keyed ? ", keyed" : ""));
      if (!testing::Test::HasFailure()) check(settingsFor(shape, keyed));
      SCOPED_TRACE("of many columns");
      if (!testing::Test::HasFailure()) check(widened(settingsFor(shape, keyed)));
    }
  }
}

Snapshot snapshotAfter(const Settings& settings, std::size_t events) {
  Stream stream(settings, engine::catalog(), nowhere());
  Feed(1, -40).pushInto(stream, events);
  return save(stream);
}

/// A restored window groups its values in another way, so its moments may round differently.
void expectSameAnswers(Stream& restored, Stream& original) {
  ASSERT_EQ(restored.shared().now, original.shared().now);
  ASSERT_EQ(restored.shared().late, original.shared().late);
  ASSERT_EQ(liveSlots(restored), liveSlots(original));
  for (const Slot slot : liveSlots(original)) {
    const std::vector<double> actual = read(restored, slot);
    const std::vector<double> expected = read(original, slot);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      ASSERT_TRUE(isClose(actual[i], expected[i], 1e-10, 1)) << original.plan().requests[i].statistic->name;
    }
  }
}

TEST(Snapshot, LoadsAsAStreamThatSavesTheSameBytes) {
  forEachKindOfStream([](const Settings& settings) {
    for (const std::size_t events : {0, 1, 10, 300}) {
      const Snapshot snapshot = snapshotAfter(settings, events);
      EXPECT_TRUE(save(*load(settings, snapshot)) == snapshot) << events;
    }
  });
}

TEST(Snapshot, LoadsAsAStreamThatCarriesOnAsTheFirstDoes) {
  forEachKindOfStream([](const Settings& settings) {
    Stream original(settings, engine::catalog(), nowhere());
    Feed feed(2, -40);
    feed.pushInto(original, 200);
    // Loading packs the slots, so all must be in use for them to stay the same.
    for (Slot slot = 0; settings.keyed && slot < Feed::kKeys; ++slot) push(original, slot, {1, feed.time(), 2});
    const auto restored = load(settings, save(original));
    for (int round = 0; round < 10; ++round) {
      expectSameAnswers(*restored, original);
      Feed(feed).pushInto(*restored, 15);
      feed.pushInto(original, 15);
    }
    for (const double pause : {60, 5000}) {
      advance(original, feed.time() + pause);
      advance(*restored, feed.time() + pause);
      expectSameAnswers(*restored, original);
    }
  });
}

TEST(Snapshot, IsRefusedWhenCutShortOrRunningOver) {
  forEachKindOfStream([](const Settings& settings) {
    const Snapshot whole = snapshotAfter(settings, 3);
    const std::size_t stride = settings.columns > 2 ? 52 : 4;
    for (std::size_t size = 0; size <= whole.state.size() + 8; size += size < 40 ? 1 : stride) {
      if (size == whole.state.size()) continue;
      Snapshot damaged = whole;
      damaged.state.resize(size);
      ASSERT_THROW(load(settings, damaged), BadSnapshot) << size;
    }
  });
}

TEST(Snapshot, IsRefusedWithAFalseNumberOfSeries) {
  forEachKindOfStream([](const Settings& settings) {
    const Snapshot whole = snapshotAfter(settings, 20);
    for (const std::size_t count : {whole.seriesCount - 1, whole.seriesCount + 1, std::size_t{UINT32_MAX}}) {
      EXPECT_THROW(load(settings, {whole.state, count}), BadSnapshot) << count;
    }
  });
}

TEST(Snapshot, IsRefusedWithAClockThatDoesNotFitItsEvents) {
  forEachKindOfStream([](const Settings& settings) {
    // Each key may have its own clock, and a reading goes into its pane before the steps that it closes.
    const bool mayLag = settings.clockByKey || (settings.hasPanes() && !settings.counters.empty());
    for (const double now : {kNaN, kInfinity, 1e300, mayLag ? -1e300 : -1e6}) {
      Snapshot damaged = snapshotAfter(settings, 40);
      std::memcpy(damaged.state.data(), &now, sizeof now);
      EXPECT_THROW(load(settings, damaged), BadSnapshot) << now;
    }
  });
}

TEST(Snapshot, IsRefusedWithAValueThatHoldsFromAnImpossibleTime) {
  Settings settings;
  settings.duration = settings.step = 10;
  settings.wanted = {{statisticNamed("integral")}};
  Stream stream(settings, engine::catalog(), nowhere());
  push(stream, 0, {1, 5, 0});
  for (const double time : {kNaN, kInfinity, 1e300}) {
    Snapshot damaged = save(stream);
    // After the time of the pane's last value come its area in two parts, the time held, and the next step.
    std::memcpy(&damaged.state[damaged.state.size() - 5 * sizeof time], &time, sizeof time);
    EXPECT_THROW(load(settings, damaged), BadSnapshot) << time;
  }
}

}  // namespace
}  // namespace windrow::test
