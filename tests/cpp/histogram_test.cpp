#include "windrow/aggregations/histogram.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

#include "support/random.hpp"

namespace windrow::test {
namespace {

static_assert(Aggregation<Histogram>);

TEST(Histogram, PutsAnEdgeInTheBucketBelowItAndNaNInNone) {
  const Histogram histogram{{10, 100}};
  auto counts = histogram.empty();
  for (const double x : {-kInfinity, 10.0, 10.5, 100.0, 99.0, kInfinity, kNaN}) histogram.append(counts, x);
  EXPECT_EQ(Histogram::finalize(counts), (Histogram::Output{2, 3, 1}));
}

TEST(Histogram, FindsTheBucketThatABinarySearchFinds) {
  std::vector<double> edges;
  for (int count = 0; count < 40; edges.push_back(2 * count++)) {
    for (int x = -1; x <= 2 * count; ++x) {
      const auto expected = static_cast<std::size_t>(std::ranges::lower_bound(edges, x) - edges.begin());
      ASSERT_EQ(Histogram::bucketOf(edges, x), expected) << x << " among " << count << " edges";
    }
  }
}

TEST(Histogram, CombinesToWhatAppendingGives) {
  const Histogram histogram{{-5, 0, 1, 7}};
  auto appended = histogram.empty();
  auto combined = histogram.empty();
  for (const double x : Random(1).values(500, -10, 10)) {
    histogram.append(appended, x);
    combined = Histogram::combine(histogram.unit(x), combined);
  }
  EXPECT_EQ(combined, appended);
  EXPECT_EQ(Histogram::combine(appended, histogram.empty()), appended);
}

}  // namespace
}  // namespace windrow::test
