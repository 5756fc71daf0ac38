#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <random>
#include <vector>

#include "engine/kernels/over_ranges.hpp"
#include "windrow/aggregations/sum.hpp"
#include "windrow/rolling/decay.hpp"
#include "windrow/rolling/range_scan.hpp"

namespace windrow {
namespace {

/// Whole numbers, and windows whose ends move by uneven steps. Some are empty.
struct UnevenWindows {
  std::vector<double> values;
  std::vector<std::uint32_t> heads;
  std::vector<std::uint32_t> tails;
  std::uint32_t longest;

  explicit UnevenWindows(std::uint32_t most) : values(12'000), longest(most) {
    std::mt19937 random(most);
    const auto below = [&](std::uint32_t limit) { return static_cast<std::uint32_t>(random() % limit); };
    for (double& x : values) x = below(1000);
    for (std::uint32_t head = 0, tail = 0; tail <= values.size(); tail += below(9)) {
      head = std::clamp(head + (below(1500) == 0 ? most : below(3)), tail - std::min(tail, most), tail);
      heads.push_back(head);
      tails.push_back(tail);
    }
  }

  double sumOf(std::size_t i) const {
    return std::accumulate(values.begin() + heads[i], values.begin() + tails[i], 0.0);
  }
};

class UnevenRanges : public testing::TestWithParam<std::uint32_t> {};
INSTANTIATE_TEST_SUITE_P(Rolling, UnevenRanges, testing::Values(1, 7, 1024, 3000));

TEST_P(UnevenRanges, AScanGivesEachWindowsTotal) {
  const UnevenWindows windows(GetParam());
  std::vector<simd::F64x2> scratch(2 * windows.longest + 1);
  std::vector<simd::F64x2> totals(windows.heads.size());
  rolling::scanRanges(rolling::ExactSumRangeScan{{}, 0x1.8p56}, windows.values.data(),
                      {windows.heads.data(), windows.tails.data(), totals.size()}, scratch.data(), totals.data());
  for (std::size_t i = 0; i < totals.size(); ++i) ASSERT_EQ(totals[i][0] + totals[i][1], windows.sumOf(i)) << i;
}

TEST_P(UnevenRanges, TwoStacksCatchUpAfterBatchesThatTheyMissed) {
  const UnevenWindows windows(GetParam());
  const engine::Samples rows{windows.values.data(), nullptr, nullptr, windows.values.size(), true};
  engine::kernels::RangeStacks stacks(engine::kernels::overRanges<Sum>);
  constexpr std::size_t kBatch = 50;
  std::vector<double> sums(2 * kBatch);
  for (std::size_t from = 0; from + kBatch <= windows.heads.size(); from += kBatch + from % 3 * 70) {
    stacks.run(rows, {&windows.heads[from], &windows.tails[from], kBatch}, sums.data());
    for (std::size_t i = 0; i < kBatch; ++i) ASSERT_EQ(sums[2 * i], windows.sumOf(from + i)) << from + i;
  }
}

TEST(RollingDecay, TheMeanInPiecesIsThatOfTheMoments) {
  std::vector<double> values = UnevenWindows(1).values;
  values[5000] = kNaN;
  values[7001] = kInfinity;
  for (const DecayRule rule : {DecayRule{0.1}, DecayRule{0.3, 0, false}}) {
    std::vector<double> means(values.size());
    rolling::DecayedMean mean(rule);
    for (std::size_t from = 0; from < values.size(); from += 375) mean.run(&values[from], 375, &means[from]);
    DecayedMoments moments;
    for (std::size_t i = 0; i < values.size(); ++i) {
      decay(rule, moments, values[i]);
      ASSERT_NEAR(means[i], moments.mean(), 1e-11) << i;
    }
  }
}

}  // namespace
}  // namespace windrow
