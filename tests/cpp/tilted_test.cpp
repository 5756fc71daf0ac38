// The time-tilted frame and its layout, beside a plain simulation of the cascade.
#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <string>
#include <vector>

#include "support/peak_memory.hpp"
#include "support/probes.hpp"
#include "windrow/aggregations/count.hpp"
#include "windrow/algorithms/tilted_frame.hpp"

namespace windrow::test {
namespace {

using Drawer = TiltedLayout::Drawer;
using Frame = TiltedFrame<Concatenation>;

class Cascade {
 public:
  Cascade(int levels, std::size_t drawers) : levels_(levels), drawers_(drawers) {}

  void close(Partition partition) { receive({partition, partition + 1, 0}); }

  std::vector<Drawer> oldestFirst() const {
    std::vector<Drawer> all;
    for (auto level = levels_.rbegin(); level != levels_.rend(); ++level)
      all.insert(all.end(), level->begin(), level->end());
    return all;
  }

 private:
  void receive(const Drawer& drawer) {
    if (drawer.level == std::ssize(levels_)) return;
    std::deque<Drawer>& level = levels_[drawer.level];
    if (level.size() == drawers_) {
      receive({level[0].from, level[1].to, drawer.level + 1});
      level.erase(level.begin(), level.begin() + 2);
    }
    level.push_back(drawer);
  }

  std::vector<std::deque<Drawer>> levels_;
  std::size_t drawers_;
};

bool isSame(const Drawer& a, const Drawer& b) { return a.from == b.from && a.to == b.to && a.level == b.level; }

/// Oldest first, with the staging drawer last.
std::vector<Drawer> drawersOf(const TiltedLayout& layout) {
  std::vector<Drawer> all;
  for (Partition at = layout.oldest(); at <= layout.open(); at = all.back().to) all.push_back(layout.drawerOf(at));
  return all;
}

/// Calls `check` with layouts of several shapes, at each of many partitions.
template <class Check>
void forEachLayout(bool grows, const Check& check) {
  for (const int drawers : {2, 3, 4, 7, 32}) {
    for (const int retained : {1, 6, 31, 200}) {
      SCOPED_TRACE(testing::Message() << drawers << " drawers, " << retained << " retained");
      TiltedLayout layout(retained, drawers, grows, grows ? 0 : -300);
      for (; layout.open() < 700 && !testing::Test::HasFailure(); layout.advance(layout.open() + 1)) {
        check(layout, drawers, retained);
      }
    }
  }
}

TEST(TiltedLayout, Holds33PartitionsAsThePaperDoes) {
  std::vector<int> drawersByLevel(5);
  for (const Drawer& drawer : drawersOf(TiltedLayout(1000, 2, true, 33))) {
    if (drawer.level >= 0) ++drawersByLevel.at(drawer.level);
  }
  EXPECT_EQ(drawersByLevel, (std::vector{1, 2, 1, 1, 1}));
}

TEST(TiltedLayout, PutsEveryPartitionWhereTheCascadeDoes) {
  Cascade cascade(0, 0);
  forEachLayout(true, [&](const TiltedLayout& layout, int drawers, int /*retained*/) {
    if (layout.open() == 0) cascade = Cascade(layout.levels(), drawers);
    const std::vector<Drawer> expected = cascade.oldestFirst();
    ASSERT_EQ(layout.oldest(), expected.empty() ? 0 : expected[0].from);
    ASSERT_LT(std::ssize(expected), layout.capacity());
    for (const Drawer& drawer : expected) {
      for (Partition at = drawer.from; at < drawer.to; ++at) {
        ASSERT_TRUE(isSame(layout.drawerOf(at), drawer)) << at << " with " << layout.open() << " open";
      }
    }
    cascade.close(layout.open());
  });
}

TEST(TiltedLayout, WithNoOriginIsOneThatBeganLongAgo) {
  forEachLayout(false, [](const TiltedLayout& layout, int drawers, int retained) {
    constexpr Partition kAgo = Partition{1} << 40;
    const std::vector<Drawer> actual = drawersOf(layout);
    std::vector<Drawer> expected = drawersOf(TiltedLayout(retained, drawers, true, layout.open() + kAgo));
    for (Drawer& drawer : expected) drawer = {drawer.from - kAgo, drawer.to - kAgo, drawer.level};
    ASSERT_TRUE(std::equal(actual.begin(), actual.end(), expected.begin(), expected.end(), isSame)) << layout.open();
  });
}

TEST(TiltedLayout, KeepsWhatItMustRetainAtEveryMoment) {
  forEachLayout(false, [](const TiltedLayout& layout, int /*drawers*/, int retained) {
    ASSERT_GE(layout.open() - layout.oldest(), retained);
  });
}

TEST(TiltedLayout, HasNoMoreLevelsThanItNeeds) {
  EXPECT_EQ(TiltedLayout(31, 2, true).levels(), 5);
  EXPECT_EQ(TiltedLayout(32, 2, true).levels(), 6);
  EXPECT_EQ(TiltedLayout(31, 32, true).levels(), 1);
}

TEST(TiltedLayout, KeepsEachDrawerNarrowForItsAge) {
  forEachLayout(false, [](const TiltedLayout& layout, int drawers, int /*retained*/) {
    for (const Drawer& drawer : drawersOf(layout)) {
      const Partition age = std::max<Partition>(layout.open() - drawer.to, 0);
      ASSERT_LE(drawer.to - drawer.from, age / (drawers - 1) + 1) << layout.open();
    }
  });
}

TEST(TiltedLayout, ForetellsWhenAPartitionIsDiscarded) {
  forEachLayout(false, [](const TiltedLayout& layout, int /*drawers*/, int /*retained*/) {
    TiltedLayout later = layout;
    later.advance(layout.discardedAt(layout.open()) - 1);
    ASSERT_LE(later.oldest(), layout.open());
    later.advance(later.open() + 1);
    ASSERT_GT(later.oldest(), layout.open());
  });
}

struct Letter {
  Partition partition;
  char letter;
};

/// Late values have no fixed place within a drawer, so with them the letters are compared as sets.
void expectDrawersHold(const Frame& frame, const std::vector<Letter>& letters, bool inOrder) {
  bool isEmpty = true;
  for (const Drawer& drawer : drawersOf(frame.layout())) {
    std::string expected;
    for (const Letter& it : letters) {
      if (drawer.from <= it.partition && it.partition < drawer.to) expected += it.letter;
    }
    std::string actual;
    frame.appendRange(actual, drawer.from, drawer.to);
    if (!inOrder) {
      std::sort(expected.begin(), expected.end());
      std::sort(actual.begin(), actual.end());
    }
    ASSERT_EQ(actual, expected) << "from " << drawer.from << " to " << drawer.to;
    isEmpty = isEmpty && expected.empty();
  }
  ASSERT_EQ(frame.empty(), isEmpty);
}

void expectFrameFollows(double lateChance) {
  for (int seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Frame frame(TiltedLayout(100, 2 + seed / 2, seed % 2 == 0, seed % 2 == 0 ? 0 : -500));
    std::vector<Letter> letters;
    for (int step = 0; step < 1000; ++step) {
      const auto distance = static_cast<Partition>(random.below(random.chance(0.02) ? 400 : 3));
      const Letter next{frame.layout().open() + (random.chance(lateChance) ? -20 * distance : distance),
                        randomLetter(random)};
      if (random.chance(0.1)) {
        frame.advance(next.partition);
      } else {
        const bool isKept = frame.add(next.partition, next.letter);
        ASSERT_EQ(isKept, next.partition >= frame.layout().oldest());
        letters.push_back(next);
      }
      if (random.chance(0.01)) frame.compact();
      if (step % 20 == 0) expectDrawersHold(frame, letters, lateChance == 0);
      if (testing::Test::HasFailure()) return;
    }
  }
}

TEST(TiltedFrame, KeepsOperandsInOrderThroughMergesAndGaps) { expectFrameFollows(0); }
TEST(TiltedFrame, PutsALateValueInTheDrawerThatCoversIt) { expectFrameFollows(0.3); }

TEST(TiltedFrame, MergesWithOneThatHasReachedAnotherTime) {
  for (int seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const TiltedLayout layout(100, 2 + seed % 4, seed % 3 == 0);
    Frame frames[] = {Frame(layout), Frame(layout)};
    std::vector<Letter> letters;
    for (Frame& frame : frames) {
      for (std::size_t left = random.below(200); left > 0; --left) {
        letters.push_back({frame.layout().open() + static_cast<Partition>(random.below(4)), randomLetter(random)});
        frame.add(letters.back().partition, letters.back().letter);
      }
    }
    const Frame merged = frames[0].mergedWith(frames[1]);
    ASSERT_EQ(merged.layout().open(), std::max(frames[0].layout().open(), frames[1].layout().open()));
    expectDrawersHold(merged, letters, false);
  }
}

TEST(TiltedFrame, CrossesAnyGapWithoutCombining) {
  std::size_t combines = 0;
  TiltedFrame<CountedSum> frame(TiltedLayout(Partition{1} << 48, 2, true), {&combines});
  for (Partition at = 0; at < 1000; ++at) frame.add(at, 1);
  combines = 0;
  frame.advance(Partition{1} << 47);
  EXPECT_EQ(combines, 0U);
  std::size_t total = 0;
  frame.appendRange(total, 0, frame.layout().open());
  EXPECT_EQ(total, 1000U);
}

TEST(TiltedFrame, TakesMemoryForItsDrawersAndNotForItsPartitions) {
  using Counts = TiltedFrame<Count<>>;
  Counts frame(TiltedLayout(100'000, 8, true));
  const double room = frame.roomFor(200'000, 0);
  const auto fill = [&] {
    for (Partition at = 0; at < 200'000; ++at) frame.add(at, 1);
  };
  EXPECT_LE(PeakMemory::of(fill), room);
  EXPECT_LT(room, 16 << 10);
}

}  // namespace
}  // namespace windrow::test
