// Each container beside a standard one that does the same job.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <memory>
#include <vector>

#include "support/peak_memory.hpp"
#include "support/random.hpp"
#include "windrow/containers/chunked_queue.hpp"
#include "windrow/containers/count_table.hpp"
#include "windrow/containers/log_histogram.hpp"
#include "windrow/containers/order_statistics.hpp"
#include "windrow/containers/registers.hpp"

namespace windrow::test {
namespace {

using Queue = ChunkedQueue<Position>;
using Counts = std::map<std::int64_t, std::int64_t>;

/// The chance of adding, which makes a container grow for `phase` steps and then shrink for as many.
double growth(std::size_t step, std::size_t phase) { return step / phase % 2 == 0 ? 0.8 : 0.15; }

TEST(ChunkedQueue, KeepsEachElementAtItsPositionWithinTheRoomItAskedFor) {
  for (const std::size_t stride : {3, 100, 3000}) {
    Random random(stride);
    Queue queue;
    for (std::size_t step = 0; step < 400; ++step) {
      const std::size_t count = random.below(stride);
      if (random.chance(growth(step, 50))) {
        const double room = queue.roomFor(count);
        ASSERT_LE(PeakMemory::of([&] { queue.reserve(count); }), room);
        const auto fill = [&] {
          for (std::size_t i = 0; i < count; ++i) queue.push(queue.tail());
        };
        ASSERT_EQ(PeakMemory::of(fill), 0);
      } else {
        queue.pop(std::min(count, queue.size()));
        if (random.chance(0.5)) queue.trim();
      }
      Position at = queue.head();
      while (at != queue.tail() && queue[at] == at) ++at;
      ASSERT_EQ(at, queue.tail()) << "stride " << stride << ", step " << step;
    }
  }
}

TEST(ChunkedQueue, HasRunsThatLieSideBySide) {
  for (const std::size_t size : {6, 3000}) {
    Queue queue;
    for (Position at = 0; at < 3 * size; ++at) {
      queue.push(at);
      if (queue.size() > size) queue.pop();
    }
    for (Position at = queue.head(); at != queue.tail(); ++at) {
      const std::size_t ahead = std::min<std::size_t>(queue.runFrom(at), queue.tail() - at) - 1;
      const std::size_t behind = std::min<std::size_t>(queue.runUpTo(at + 1) - 1, at - queue.head());
      ASSERT_EQ((&queue[at])[ahead], at + ahead);
      ASSERT_EQ(*(&queue[at] - behind), at - behind);
    }
  }
}

TEST(ChunkedQueue, SlidesWithoutAllocating) {
  Queue queue;
  const auto slide = [&] {
    for (int i = 0; i < 20'000; ++i) {
      queue.push(0);
      if (queue.size() > 5000) queue.pop();
    }
  };
  EXPECT_GT(PeakMemory::of(slide), 0);
  EXPECT_EQ(PeakMemory::of(slide), 0);
}

TEST(ChunkedQueue, LetsGoOfWhatAPoppedElementOwns) {
  const auto owned = std::make_shared<int>();
  ChunkedQueue<std::shared_ptr<int>> queue;
  queue.push(owned);
  queue.pop();
  EXPECT_EQ(owned.use_count(), 1);
}

TEST(CountTable, MatchesAMapWithinTheRoomItAskedFor) {
  for (const std::size_t keys : {10, 5000}) {
    Random random(keys);
    CountTable table;
    Counts model;
    for (std::size_t step = 0; step < 24'000; ++step) {
      const bool adds = model.empty() || random.chance(growth(step, 4000));
      auto key = static_cast<std::int64_t>(random.below(keys));
      if (!adds) key = model.lower_bound(std::min(key, model.rbegin()->first))->first;
      const double room = adds ? table.roomFor(1) : 0;
      std::int64_t count = 0;
      ASSERT_LE(PeakMemory::of([&] { count = table.adjust(key, adds ? 1 : -1); }), room);
      ASSERT_EQ(count, model[key] += adds ? 1 : -1);
      if (count == 0) model.erase(key);
      ASSERT_EQ(table.size(), model.size());
      if (step % 500 != 0) continue;
      Counts visited;
      table.forEach([&](std::uint64_t at, std::int64_t n) { visited[static_cast<std::int64_t>(at)] += n; });
      ASSERT_TRUE(visited == model) << step;
    }
  }
}

TEST(CountTable, IgnoresTheRemovalOfAKeyItLacks) {
  CountTable table;
  EXPECT_EQ(table.adjust(1, -1), 0);
  table.adjust(2, 1);
  EXPECT_EQ(table.adjust(1, -1), 0);
  EXPECT_EQ(table.size(), 1U);
}

void expectSortedThroughout(double (*valueAt)(Random&, std::size_t step)) {
  Random random(1);
  OrderStatistics tree;
  std::vector<double> model;
  for (std::size_t step = 0; step < 24'000; ++step) {
    if (model.empty() || random.chance(growth(step, 8000))) {
      const double x = valueAt(random, step);
      const double room = tree.roomFor(1);
      ASSERT_LE(PeakMemory::of([&] { tree.insert(x); }), room);
      model.insert(std::upper_bound(model.begin(), model.end(), x), x);
    } else {
      const auto at = model.begin() + static_cast<std::ptrdiff_t>(random.chance(0.5) ? 0 : random.below(model.size()));
      ASSERT_EQ(PeakMemory::of([&] { tree.erase(*at); }), 0);
      model.erase(at);
    }
    if (model.size() < 2) continue;
    const auto leaving = model.begin() + static_cast<std::ptrdiff_t>(random.below(model.size()));
    const double coming = valueAt(random, step);
    tree.replace(*leaving, coming);
    model.erase(leaving);
    model.insert(std::upper_bound(model.begin(), model.end(), coming), coming);
    ASSERT_EQ(tree.size(), model.size());
    // Read first and last, the middle shows whether the tree kept its place through the changes.
    ASSERT_EQ(tree.select(model.size() / 2), model[model.size() / 2]) << step;
    const std::size_t rank = random.below(model.size() - 1);
    ASSERT_TRUE(tree.selectTwo(rank) == std::pair(model[rank], model[rank + 1])) << step;
    ASSERT_EQ(tree.select(model.size() - 1), model.back()) << step;
    ASSERT_EQ(tree.select(model.size() / 2), model[model.size() / 2]) << step;
  }
}

TEST(OrderStatistics, SelectsByRankAmongRandomValues) {
  expectSortedThroughout([](Random& random, std::size_t /*step*/) { return random.between(-1, 1); });
}

TEST(OrderStatistics, SelectsByRankAmongRisingOrFallingValues) {
  expectSortedThroughout([](Random& /*random*/, std::size_t step) { return static_cast<double>(step); });
  expectSortedThroughout([](Random& /*random*/, std::size_t step) { return -static_cast<double>(step); });
}

TEST(OrderStatistics, SelectsByRankAmongRepeatsZerosAndInfinities) {
  expectSortedThroughout([](Random& random, std::size_t /*step*/) {
    constexpr double kValues[] = {-kInfinity, -0.0, 0.0, 1, kInfinity};
    return kValues[random.below(5)];
  });
}

TEST(LogHistogram, FindsTheBucketOfEachRankAfterAddsRemovalsAndMerges) {
  Random random(1);
  LogHistogram histogram;
  std::vector<std::int32_t> model;
  const auto addTo = [&](LogHistogram& target) {
    const auto index = static_cast<std::int32_t>(random.below(80)) - 40;
    target.add(index);
    model.insert(std::upper_bound(model.begin(), model.end(), index), index);
  };
  for (std::size_t step = 0; step < 3000; ++step) {
    if (random.chance(0.02)) {
      LogHistogram other;
      for (std::size_t left = random.below(8); left > 0; --left) addTo(other);
      histogram.merge(other);
    } else if (model.empty() || random.chance(growth(step, 150))) {
      addTo(histogram);
    } else {
      const auto at = model.begin() + static_cast<std::ptrdiff_t>(random.below(model.size()));
      histogram.remove(*at);
      model.erase(at);
    }
    ASSERT_EQ(histogram.total(), static_cast<double>(model.size()));
    for (const auto& bucket : histogram.buckets()) ASSERT_GT(bucket.count, 0);
    if (model.empty()) continue;
    const std::size_t rank = random.below(model.size());
    ASSERT_EQ(histogram.bucketAt(static_cast<double>(rank)), model[rank]);
  }
}

TEST(Registers, KeepTheHighestRankOfEachWhenSparseOrDenseOnesMerge) {
  constexpr std::uint32_t kCount = 256;
  Random random(1);
  for (const int ours : {0, 5, 30, 400}) {
    for (const int theirs : {0, 5, 30, 400}) {
      Registers both[2];
      Counts model;
      for (int i = 0; i < ours + theirs; ++i) {
        const Registers::Mark mark(random.below(kCount), 1 + random.below(60));
        both[i < ours ? 0 : 1].raise(mark, kCount);
        model[mark.index()] = std::max<std::int64_t>(model[mark.index()], mark.rank());
      }
      both[0].merge(both[1], kCount);
      std::vector<Counts::value_type> visited;
      both[0].forEach([&](Registers::Mark mark) { visited.emplace_back(mark.index(), mark.rank()); });
      EXPECT_TRUE(std::equal(visited.begin(), visited.end(), model.begin(), model.end())) << ours << " and " << theirs;
    }
  }
}

}  // namespace
}  // namespace windrow::test
