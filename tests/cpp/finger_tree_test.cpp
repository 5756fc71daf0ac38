#include "windrow/algorithms/finger_tree.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "support/peak_memory.hpp"
#include "support/probes.hpp"

namespace windrow::test {
namespace {

using Letters = FingerTree<Concatenation>;

/// A tree, and the sorted list that it should equal.
struct Twins {
  Letters tree;
  std::vector<double> times;
  std::string letters;

  std::size_t countBefore(double time) const {
    return std::lower_bound(times.begin(), times.end(), time) - times.begin();
  }

  void insert(double time, char letter) {
    tree.insert(time, letter);
    const auto at = std::upper_bound(times.begin(), times.end(), time);
    letters.insert(letters.begin() + (at - times.begin()), letter);
    times.insert(at, time);
  }

  void pop(std::size_t count) {
    tree.pop(count);
    forget(count);
  }

  void evictBefore(double time) {
    tree.evictWhile([time](const Letters::Entry& entry) { return entry.time < time; });
    forget(countBefore(time));
  }

  void forget(std::size_t count) {
    times.erase(times.begin(), times.begin() + static_cast<std::ptrdiff_t>(count));
    letters.erase(0, count);
  }
};

/// Grows and shrinks by turns, with ties, late values and bulk evictions, and calls `check` after some of the steps.
template <class Check>
void walk(const Check& check) {
  for (std::uint64_t seed = 0; seed < 12 && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    Twins twins;
    const std::size_t lateness = std::size_t{1} << (seed % 4 * 4);
    const double checkChance = seed % 3 == 0 ? 1 : 0.1;
    double now = -500;
    for (std::size_t step = 0; step < 3000 && !testing::Test::HasFailure(); ++step) {
      const std::size_t size = twins.times.size();
      if (size == 0 || random.chance(step / 1000 == 1 ? 0.4 : 0.9)) {
        now += random.wholeBelow(3);
        twins.insert(now - (random.chance(0.4) ? random.wholeBelow(lateness) : 0), randomLetter(random));
      } else if (random.chance(0.01)) {
        twins.evictBefore(twins.times[random.below(size)] + random.wholeBelow(2));
      } else {
        twins.pop(std::min(size, random.below(4)));
      }
      if (random.chance(checkChance)) check(twins, random);
    }
  }
}

TEST(FingerTree, KeepsOperandsInOrderOfTimeAndThenOfArrival) {
  walk([](Twins& twins, Random& /*random*/) {
    ASSERT_EQ(twins.tree.size(), twins.times.size());
    ASSERT_EQ(twins.tree.query(), twins.letters);
    if (twins.tree.empty()) return;
    ASSERT_EQ(twins.tree.oldest().time, twins.times.front());
    ASSERT_EQ(twins.tree.newest().time, twins.times.back());
  });
}

TEST(FingerTree, AggregatesAnyRangeOfTime) {
  walk([](Twins& twins, Random& random) {
    const double from = random.wholeBelow(3000) - 1000;
    const double to = from + random.wholeBelow(2000);
    std::string range;
    twins.tree.appendRange(range, from, to);
    const std::size_t first = twins.countBefore(from);
    ASSERT_EQ(range, twins.letters.substr(first, twins.countBefore(to) - first));
  });
}

TEST(FingerTree, VisitsItsEntriesInOrder) {
  walk([](Twins& twins, Random& /*random*/) {
    std::string visited;
    twins.tree.forEach([&](const Letters::Entry& entry) { visited += entry.value; });
    ASSERT_EQ(visited, twins.letters);
  });
}

TEST(FingerTree, UpdatesTheValueAtATimeOrMakesOne) {
  Random random(1);
  Letters tree;
  std::string model(400, ' ');
  for (int step = 0; step < 2000; ++step) {
    const std::size_t time = random.below(model.size());
    model[time] = static_cast<char>((model[time] == ' ' ? 'a' : model[time]) + 1);
    tree.update(
        static_cast<double>(time), [] { return 'a'; }, [](char& letter) { ++letter; });
    std::string expected = model;
    std::erase(expected, ' ');
    ASSERT_EQ(tree.query(), expected) << step;
  }
}

TEST(FingerTree, EvictsInBulkWithoutCombiningAndCanBeFilledAgain) {
  std::size_t combines = 0;
  FingerTree<CountedSum> tree({&combines});
  for (int time = 0; time < 50'000; ++time) tree.insert(time, 1);
  ASSERT_EQ(tree.query(), 50'000U);
  combines = 0;
  tree.pop(30'000);
  EXPECT_EQ(combines, 0U);
  EXPECT_EQ(tree.query(), 20'000U);
  EXPECT_LT(combines, 100U);
  tree.pop(20'000);
  EXPECT_EQ(tree.query(), 0U);
  tree.insert(-1, 7);
  EXPECT_EQ(tree.query(), 7U);
}

/// For an insert at `distance` from the newest, a pop and a query.
double combinesPerStep(int size, int distance) {
  std::size_t combines = 0;
  FingerTree<CountedSum> tree({&combines});
  for (int i = 0; i < distance; ++i) tree.insert(1e9 + i, 1);
  int time = 0;
  for (; time < size - distance; ++time) tree.insert(time, 1);
  tree.query();
  combines = 0;
  constexpr int kSteps = 5000;
  for (int step = 0; step < kSteps; ++step) {
    tree.insert(time++, 1);
    tree.pop();
    EXPECT_EQ(tree.query(), static_cast<std::size_t>(size));
  }
  return static_cast<double>(combines) / kSteps;
}

TEST(FingerTree, CostsNoMoreNearTheNewestWhenItIsLarger) {
  for (const int distance : {0, 16, 128}) {
    EXPECT_LT(combinesPerStep(100'000, distance), 1.2 * combinesPerStep(2000, distance)) << distance;
  }
}

TEST(FingerTree, CostsTheLogarithmOfTheDistanceFromTheNewest) {
  for (const int distance : {0, 4, 64, 1024, 16'384}) {
    EXPECT_LT(combinesPerStep(40'000, distance), 20 + 5 * std::log2(1 + distance)) << distance;
  }
}

TEST(FingerTree, TakesNoMoreMemoryThanRoomForSays) {
  Random random(1);
  std::size_t combines = 0;
  for (const std::size_t batch : {1, 7, 500}) {
    FingerTree<CountedSum> tree({&combines});
    while (tree.size() < 10'000) {
      const double room = tree.roomFor(batch, 0);
      const auto insertBatch = [&] {
        for (std::size_t i = 0; i < batch; ++i) tree.insert(random.uniform(), 1);
      };
      ASSERT_LE(PeakMemory::of(insertBatch), room) << batch << " into " << tree.size();
    }
  }
}

}  // namespace
}  // namespace windrow::test
