// The calendar and the frame of tiers, beside a walk of the clock one step at a time.
#include "windrow/calendar.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <string>
#include <vector>

#include "support/peak_memory.hpp"
#include "support/probes.hpp"
#include "windrow/aggregations/count.hpp"
#include "windrow/algorithms/tier_layout.hpp"
#include "windrow/algorithms/tilted_frame.hpp"
#include "windrow/containers/packed_histogram.hpp"

namespace windrow::test {
namespace {

constexpr double kQuarterHour = 900'000;
constexpr double kHour = 4 * kQuarterHour;
constexpr double kSpan = 60 * kDay;

/// Wilder than any real zone: every few days, the offset may move by most of a day.
TimeZone randomZone(Random& random) {
  TimeZone zone;
  for (double at = -kSpan; at < kSpan; at += kQuarterHour * static_cast<double>(1 + random.below(900))) {
    const std::size_t choices = random.chance(0.3) ? 96 : 8;
    zone.transitions.push_back({at, kQuarterHour * (static_cast<double>(random.below(choices)) - 4)});
  }
  return zone;
}

std::vector<double> edgesByWalking(const TimeZone& zone, double width) {
  std::vector<double> edges;
  double previous = -kInfinity;
  for (double time = -2 * kSpan; time < 2 * kSpan; time += kQuarterHour) {
    const double wall = time + zone.stretchAt(time).offset;
    const double number = std::floor(wall / width);
    if (width >= kDay ? number > previous : number != previous || number * width == wall) edges.push_back(time);
    previous = width >= kDay ? std::max(previous, number) : number;
  }
  return edges;
}

TEST(Calendar, FindsTheCellsThatAWalkOfTheClockDoes) {
  for (int seed = 0; seed < 12; ++seed) {
    Random random(seed);
    const TimeZone zone = randomZone(random);
    for (const double width : {kHour, 6 * kHour, kDay, 7 * kDay}) {
      SCOPED_TRACE(testing::Message() << "seed " << seed << ", width " << width);
      const Calendar calendar(CalendarUnit::fixed(width), zone);
      const std::vector<double> edges = edgesByWalking(zone, width);
      for (std::size_t i = 1; i + 1 < edges.size(); ++i) {
        for (const double time : {edges[i], edges[i + 1] - 0.001}) {
          ASSERT_EQ(calendar.cellOf(time).from, edges[i]);
          ASSERT_EQ(calendar.cellOf(time).to, edges[i + 1]);
        }
        const std::size_t back = random.below(i);
        ASSERT_EQ(calendar.cellBefore({edges[i], edges[i + 1]}, static_cast<double>(back)).from, edges[i - back]);
      }
    }
  }
}

TEST(CalendarUnit, StartsMonthsWhereTheStandardLibraryDoes) {
  namespace chrono = std::chrono;
  const CalendarUnit months = CalendarUnit::months(1);
  for (int month = -12'000; month < 12'000; ++month) {
    const chrono::sys_days first = chrono::year{1970} / 1 / 1 + chrono::months{month};
    const double start = static_cast<double>(first.time_since_epoch().count()) * kDay;
    ASSERT_EQ(months.edge(month), start);
    ASSERT_EQ(months.numberOf(start), month);
    ASSERT_EQ(months.numberOf(start - 1), month - 1);
  }
}

TEST(CalendarUnit, EndsAShortMonthOnItsLastDay) {
  const CalendarUnit fromThe31st = CalendarUnit::months(1, 30 * kDay + kHour);
  EXPECT_EQ(fromThe31st.edge(1), (31 + 27) * kDay + kHour);
  EXPECT_EQ(fromThe31st.edge(2), (31 + 28 + 30) * kDay + kHour);
}

std::vector<TierLayout::Tier> someTiers() {
  return {{CalendarUnit::fixed(kHour), 30 * kHour},
          {CalendarUnit::fixed(kDay), 9 * kDay},
          {CalendarUnit::week(), 30 * kDay}};
}

TEST(TierLayout, KeepsEachEdgeForItsKeepAndForetellsWhatChanges) {
  for (int seed = 0; seed < 6; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const TimeZone zone = randomZone(random);
    TierLayout layout(someTiers(), zone);
    for (double now = 0; now < kSpan; now += std::floor(random.between(0, 20 * kHour))) {
      layout.advance(static_cast<Partition>(now));
      std::vector<double> edges{static_cast<double>(layout.oldest())};
      while (edges.back() <= now) {
        const TierLayout::Drawer drawer = layout.drawerOf(static_cast<Partition>(edges.back()));
        ASSERT_EQ(drawer.from, edges.back());
        const Partition width = drawer.to - drawer.from;
        for (Partition at = drawer.to; at + width <= layout.evenUntil(drawer); at += width) {
          ASSERT_EQ(layout.drawerOf(at).to, at + width);
        }
        edges.push_back(static_cast<double>(drawer.to));
      }
      ASSERT_LE(std::ssize(edges) - 1, layout.capacity());
      for (const TierLayout::Tier& tier : someTiers()) {
        const Calendar calendar(tier.unit, zone);
        for (double edge = calendar.cellEndingBy(now - tier.keep).to; edge <= now; edge = calendar.cellOf(edge).to) {
          ASSERT_TRUE(std::binary_search(edges.begin(), edges.end(), edge)) << edge << " at " << now;
        }
      }
      TierLayout later = layout;
      later.advance(static_cast<Partition>(layout.changesAt()) - 1);
      for (int level = 0; level < layout.levels(); ++level) ASSERT_EQ(later.startOf(level), layout.startOf(level));
      later.advance(layout.discardedAt(layout.open()) - 1);
      ASSERT_LE(later.oldest(), layout.open());
      later.advance(later.open() + 1);
      ASSERT_GT(later.oldest(), layout.open());
    }
  }
}

TEST(TiltedFrame, OnTiersKeepsOperandsInOrder) {
  Random random(1);
  const TimeZone zone = randomZone(random);
  TiltedFrame<Concatenation, TierLayout> frame(TierLayout(someTiers(), zone));
  std::map<Partition, char> letters;
  for (Partition now = 0; static_cast<double>(now) < kSpan;
       now += 1 + static_cast<Partition>(random.below(9'000'000))) {
    ASSERT_TRUE(frame.add(now, letters[now] = randomLetter(random)));
    std::string expected;
    for (auto it = letters.lower_bound(frame.layout().oldest()); it != letters.end(); ++it) expected += it->second;
    std::string actual;
    frame.appendRange(actual, frame.layout().oldest(), now + 1);
    ASSERT_EQ(actual, expected);
  }
  EXPECT_FALSE(frame.add(0, 'a'));
}

struct CountInBytes : Count<> {
  static constexpr bool kMovesAsBytes = true;
};

template <class A>
void expectShortRunsHold() {
  for (int seed = 0; seed < 10; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    TiltedLayout layout(2000, 20 + 60 * seed, true, 1000);
    TiltedStore<A, 8> store;
    std::vector<Partition> added;
    for (int step = 0; step < 3000; ++step) {
      layout.advance(layout.open() + static_cast<Partition>(random.below(random.chance(0.002) ? 3000 : 2)));
      added.push_back(std::max(layout.open() - static_cast<Partition>(random.below(900)), layout.oldest()));
      const double room = store.roomFor(layout, 1, 0);
      ASSERT_LE(PeakMemory::of([&] { append(A{}, store.aggregateFor(layout, {}, added.back()), 1); }), room);
      if (step % 10 != 0) continue;
      const Partition from = layout.drawerOf(std::max(added[random.below(added.size())], layout.oldest())).from;
      const Partition to = layout.drawerOf(from + static_cast<Partition>(random.below(500))).to;
      double count = 0;
      store.forEachIn(from, to, [&](const auto& piece) { count += static_cast<double>(piece.aggregate); });
      ASSERT_EQ(count, std::ranges::count_if(added, [=](Partition at) { return from <= at && at < to; }));
    }
  }
}

TEST(TiltedStore, TakesValuesInAnyOrderWithinTheRoomItAsksFor) {
  expectShortRunsHold<Count<>>();
  expectShortRunsHold<CountInBytes>();
}

TEST(TiltedStore, AbsorbsWithACombineForEachPieceOfTheOther) {
  std::size_t combines = 0;
  const CountedSum sum{&combines};
  const TiltedLayout layout(10'000, 10'001, true, 10'000);
  TiltedStore<CountedSum, 16> large;
  TiltedStore<CountedSum, 16> small;
  for (Partition at = 0; at < 10'000; ++at) (at % 1000 == 0 ? small : large).aggregateFor(layout, sum, at) = 1;
  large.absorb(layout, sum, small);
  EXPECT_EQ(combines, 10U);
  EXPECT_EQ(large.size(), 10'000U);
}

TEST(PackedHistogram, GivesBackEveryBucket) {
  Random random(1);
  LogHistogram histogram;
  EXPECT_TRUE(PackedHistogram(histogram).empty());
  for (const std::int32_t index : {INT32_MIN, -1, 0, INT32_MAX}) histogram.add(index, 0x1p50);
  for (int i = 0; i < 5000; ++i) histogram.add(static_cast<std::int32_t>(random.below(1 + i % 700)));
  LogHistogram unpacked;
  unpacked.merge(PackedHistogram(histogram));
  EXPECT_EQ(unpacked.total(), histogram.total());
  EXPECT_TRUE(std::ranges::equal(unpacked.buckets(), histogram.buckets(), [](const auto& a, const auto& b) {
    return a.index == b.index && a.count == b.count;
  }));
}

}  // namespace
}  // namespace windrow::test
