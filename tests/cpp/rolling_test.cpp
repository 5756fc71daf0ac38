// The block kernels, beside recomputation of every window.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ostream>
#include <vector>

#include "support/random.hpp"
#include "support/reference.hpp"
#include "windrow/rolling/extremes.hpp"
#include "windrow/rolling/quantiles.hpp"
#include "windrow/rolling/sum.hpp"
#include "windrow/rolling/variance.hpp"

namespace windrow::test {
namespace {

constexpr double kUntouched = -12345;

struct Kernel {
  const char* name;
  void (*run)(const rolling::Rows&);
  double (*recompute)(Values);
  double tolerance;
};

void PrintTo(const Kernel& kernel, std::ostream* out) { *out << kernel.name; }

void rollMedian(const rolling::Rows& rows) {
  rolling::SortedBlocks blocks(rows.count, rows.window);
  blocks.sort(rows);
  rolling::QuantileFilter(rows.window).run(rows, blocks, 0.5, Interpolation::kLower);
}

constexpr auto kKernels = std::to_array<Kernel>({
    {"Sum", [](const rolling::Rows& rows) { rolling::sum(rows); }, reference::sum, 1e-15},
    {"Mean", [](const rolling::Rows& rows) { rolling::mean(rows); }, reference::mean, 1e-15},
    {"Min", [](const rolling::Rows& rows) { rolling::min(rows); }, reference::min, 0},
    {"Max", [](const rolling::Rows& rows) { rolling::max(rows); }, reference::max, 0},
    {"Variance", [](const rolling::Rows& rows) { rolling::variance(rows); }, reference::variance, 1e-9},
    {"Std", [](const rolling::Rows& rows) { rolling::standardDeviation(rows); }, reference::deviation, 1e-9},
    {"Median", rollMedian, reference::lowerMedian, 0},
});

/// Every buffer has just the size that is promised, so that the sanitizer sees any step outside.
std::vector<double> roll(void (*run)(const rolling::Rows&), const std::vector<double>& values, std::size_t window,
                         bool isStart = true) {
  std::vector<double> results(values.size(), kUntouched);
  std::vector<simd::F64x2> scratch(values.size() > window ? 2 * window : 0);
  run({values.data(), results.data(), values.size(), window, isStart, scratch.data()});
  return results;
}

class EveryKernel : public testing::TestWithParam<Kernel> {
 protected:
  static void expectRecomputed(const std::vector<double>& values, std::size_t window, bool isStart = true) {
    const std::vector<double> results = roll(GetParam().run, values, window, isStart);
    // Long windows are sampled, to keep the recomputation short.
    for (std::size_t row = 0; row < values.size(); row += 1 + window / 40) {
      const std::size_t length = std::min(row + 1, window);
      const bool isSkipped = !isStart && row < window;
      const double expected = isSkipped ? kUntouched : GetParam().recompute({&values[row + 1 - length], length});
      ASSERT_TRUE(isClose(results[row], expected, GetParam().tolerance))
          << "row " << row << " of " << values.size() << ", window " << window;
    }
  }
};

TEST_P(EveryKernel, MatchesRecomputationAtEverySmallLengthAndWindow) {
  Random random(1);
  for (std::size_t window = 1; window <= 12; ++window) {
    for (std::size_t count = 0; count <= 5 * window + 2; ++count) expectRecomputed(random.values(count, -1, 3), window);
  }
}

TEST_P(EveryKernel, LeavesTheFirstWindowAloneInALaterPiece) {
  Random random(2);
  for (std::size_t count = 7; count < 40; ++count) expectRecomputed(random.values(count, -1, 3), 7, false);
}

TEST_P(EveryKernel, IsAccurateOnABillionPlusNoise) {
  Random random(3);
  for (const std::size_t window : {2, 100, 2048, 2049, 10'000}) {
    expectRecomputed(random.values(3 * window + 500, 1e9, 1e9 + 1), window);
  }
}

TEST_P(EveryKernel, IsAccurateWhenABlockStartsWithASpike) {
  Random random(4);
  for (const std::size_t window : {30, 2048, 20'000}) {
    std::vector<double> values = random.values(4 * window, 0, 1);
    values[window] = 1e12;
    expectRecomputed(values, window);
  }
}

TEST_P(EveryKernel, KeepsNoTraceOfAValueThatHasLeft) {
  Random random(5);
  for (const double odd : {1e20, kNaN, kInfinity, -kInfinity}) {
    for (std::size_t at = 0; at < 23; ++at) {
      std::vector<double> values = random.values(23, 0, 1);
      values[at] = odd;
      expectRecomputed(values, 5);
    }
    std::vector<double> values = random.values(9000, 0, 1);
    values[2500] = odd;
    expectRecomputed(values, 2500);
  }
}

INSTANTIATE_TEST_SUITE_P(, EveryKernel, testing::ValuesIn(kKernels));

TEST(VarianceKernel, IsExactlyZeroOnceItsWindowIsFlat) {
  for (const std::size_t window : {2, 7, 3000}) {
    std::vector<double> values = Random(6).values(window + 3, 0, 1e6);
    values.resize(5 * window, 1e9 + 0.1);
    const std::vector<double> results =
        roll([](const rolling::Rows& rows) { rolling::variance(rows); }, values, window);
    for (std::size_t row = 2 * window + 2; row < values.size(); ++row) ASSERT_EQ(results[row], 0) << row;
  }
}

TEST(VarianceKernel, DividesByTheCountLessDdof) {
  const std::vector<double> values{1, 3, 5, 7};
  EXPECT_EQ(roll([](const rolling::Rows& rows) { rolling::variance(rows, 0); }, values, 2),
            (std::vector<double>{0, 1, 1, 1}));
  const std::vector<double> results = roll([](const rolling::Rows& rows) { rolling::variance(rows, 2); }, values, 3);
  EXPECT_TRUE(std::isnan(results[1]));
  EXPECT_EQ(results[3], 8);
}

TEST(VarianceKernel, IsFiniteWhereOnlyItsPowerSumsWouldOverflow) {
  const std::vector<double> values = Random(7).values(300, 0, 1e153);
  const std::vector<double> results = roll([](const rolling::Rows& rows) { rolling::variance(rows); }, values, 100);
  EXPECT_TRUE(isClose(results.back(), reference::variance(Values(values).last(100)), 1e-9));
}

}  // namespace
}  // namespace windrow::test
