#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

#include "support/random.hpp"
#include "support/reference.hpp"
#include "windrow/aggregations/hyper_log_log.hpp"
#include "windrow/aggregations/quantile_sketch.hpp"
#include "windrow/algorithms/sliding_distinct.hpp"
#include "windrow/logarithm.hpp"

namespace windrow::test {
namespace {

template <Aggregation A>
typename A::Aggregate sketchOf(const A& a, Values values) {
  auto all = a.empty();
  appendAll(a, all, values);
  return all;
}

template <Aggregation A>
double of(const A& a, const std::vector<double>& values) {
  return a.finalize(sketchOf(a, values));
}

/// Sketches random pieces, empty ones too, and merges them in a random grouping.
template <Aggregation A>
typename A::Aggregate mergedSketchOf(const A& a, Values values, Random& random, int depth = 3) {
  if (depth == 0) return values.size() == 1 ? a.unit(values[0]) : sketchOf(a, values);
  const std::size_t cut = random.below(values.size() + 1);
  const auto older = mergedSketchOf(a, values.first(cut), random, depth - 1);
  return a.combine(older, mergedSketchOf(a, values.subspan(cut), random, depth - 1));
}

/// Zeros, and both signs over `decades` powers of ten each way.
std::vector<double> spread(Random& random, std::size_t count, double decades) {
  std::vector<double> values = random.values(count, -decades, decades);
  for (double& x : values) x = random.chance(0.1) ? 0 : std::pow(10, x) * (random.chance(0.3) ? -1 : 1);
  return values;
}

TEST(QuantileSketch, StaysWithinItsAccuracyAndLosesNothingByMerging) {
  for (std::uint64_t seed = 0; seed < 120; ++seed) {
    Random random(seed);
    const double accuracy = std::array{0.0001, 0.01, 0.5}[seed % 3];
    std::vector<double> values = spread(random, 1 + random.below(seed % 2 == 0 ? 10 : 2000), seed % 5 == 0 ? 300 : 2);
    QuantileSketch sketch{LogScale(accuracy)};
    const auto whole = sketchOf(sketch, values);
    const auto merged = mergedSketchOf(sketch, values, random);
    std::sort(values.begin(), values.end());
    for (const double quantile : {0.0, 0.01, 0.25, 0.33, 0.5, 0.9, 0.999, 1.0}) {
      sketch.quantile = quantile;
      const double exact = values[static_cast<std::size_t>(quantile * static_cast<double>(values.size() - 1))];
      const double estimate = sketch.finalize(whole);
      ASSERT_TRUE(isClose(estimate, exact, accuracy)) << "seed " << seed << ", quantile " << quantile;
      ASSERT_TRUE(values.front() <= estimate && estimate <= values.back()) << seed;
      ASSERT_EQ(sketch.finalize(merged), estimate) << seed;
    }
  }
}

TEST(QuantileSketch, HoldsItsBoundAtTheEdgesOfBucketsAndOfDoubles) {
  for (const double accuracy : {0.0001, 0.01, 0.5}) {
    const LogScale scale(accuracy);
    std::vector<double> values{std::numeric_limits<double>::min(), std::numeric_limits<double>::max()};
    for (int i = -600; i <= 600; ++i) values.push_back(std::pow((1 + accuracy) / (1 - accuracy), i));
    for (const double x : values) ASSERT_TRUE(isClose(scale.valueOf(scale.bucketOf(x)), x, accuracy));
  }
}

TEST(QuantileSketch, IsExactOnOneValueOrEqualOnes) {
  EXPECT_EQ(of(QuantileSketch{}, {-3.7}), -3.7);
  EXPECT_EQ(of(QuantileSketch{}, std::vector(9, 0.1)), 0.1);
}

TEST(QuantileSketch, IsNaNOfNothingOrBesideANaN) {
  EXPECT_TRUE(std::isnan(of(QuantileSketch{}, {})));
  EXPECT_TRUE(std::isnan(of(QuantileSketch{}, {1, kNaN, 2, 3})));
}

TEST(QuantileSketch, RanksInfinitiesAtTheEnds) {
  EXPECT_TRUE(isClose(of(QuantileSketch{}, {kInfinity, 5, -kInfinity}), 5, 0.01));
  EXPECT_EQ(of(QuantileSketch{}, {kInfinity, 5, kInfinity}), kInfinity);
  EXPECT_EQ(of(QuantileSketch{}, {-kInfinity, 5, -kInfinity}), -kInfinity);
}

TEST(HyperLogLog, KeepsItsStandardErrorWithNoBiasAtSmallAndLargeCounts) {
  constexpr int kSeeds = 60;
  for (const int precision : {6, 10}) {
    const double standardError = 1.04 / std::sqrt(1 << precision);
    for (const std::size_t count : {50, 500, 3000, 20'000}) {
      double errors = 0;
      double squares = 0;
      for (int seed = 0; seed < kSeeds; ++seed) {
        const double estimate = of(HyperLogLog<>{precision}, Random(seed).values(count, 0, 1));
        const double error = estimate / static_cast<double>(count) - 1;
        errors += error;
        squares += error * error;
      }
      // Both limits are over three standard errors of what is measured.
      EXPECT_LT(std::sqrt(squares / kSeeds), 1.3 * standardError) << count << " at precision " << precision;
      EXPECT_LT(std::abs(errors / kSeeds), 0.5 * standardError) << count << " at precision " << precision;
    }
  }
}

TEST(HyperLogLog, LosesNothingByMergingAndIgnoresRepeats) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const HyperLogLog<> sketch{4 + static_cast<int>(seed % 15)};
    const std::vector<double> values = random.values(random.below(3000), 0, 1);
    const Registers merged = mergedSketchOf(sketch, values, random);
    EXPECT_EQ(sketch.finalize(merged), of(sketch, values)) << seed;
    EXPECT_EQ(sketch.finalize(sketch.combine(merged, merged)), of(sketch, values)) << seed;
  }
}

TEST(HyperLogLog, CountsBothZerosAsOneAndAllNaNsAsOne) {
  EXPECT_EQ(of(HyperLogLog<>{}, {}), 0);
  EXPECT_EQ(of(HyperLogLog<>{}, {0.0, -0.0}), 1);
  EXPECT_EQ(of(HyperLogLog<>{}, {kNaN, -kNaN, kInfinity, -kInfinity}), 3);
}

TEST(HyperLogLog, CountsStringsThatDifferLittle) {
  const HyperLogLog<std::string_view> sketch;
  Registers all;
  for (int i = 0; i < 100'000; ++i) sketch.append(all, "customer-" + std::to_string(i % 50'000));
  EXPECT_TRUE(isClose(sketch.finalize(all), 50'000, 0.025));
}

TEST(Hash, StaysWhatStoredSketchesWereMadeWith) {
  // The first output of SplitMix64 from seed 0.
  EXPECT_EQ(hashOf(0.0), 0xe220a8397b1dcdafU);
  EXPECT_EQ(hashOf(1.0), mix(0x3ff0000000000000));
  EXPECT_EQ(hashOf("ab"), mix(mix(mix(2) ^ 'a') ^ 'b'));
}

TEST(SlidingDistinct, EqualsASketchOfWhatIsLeft) {
  for (const int precision : {4, 10, 18}) {
    Random random(precision);
    const HyperLogLog<> sketch{precision};
    SlidingDistinct<> sliding(sketch);
    std::vector<double> held;
    for (int step = 0; step < 8000; ++step) {
      if (held.empty() || random.chance(step < 4000 ? 0.8 : 0.15)) {
        held.push_back(random.wholeBelow(2000));
        sliding.insert(held.back());
      } else {
        std::swap(held[random.below(held.size())], held.back());
        sliding.erase(held.back());
        held.pop_back();
      }
      if (step % 100 != 0 && held.size() > 3) continue;
      ASSERT_EQ(sliding.estimate(), of(sketch, held)) << "precision " << precision << ", step " << step;
    }
  }
}

TEST(Logarithm, AndExponentialAgreeWithTheCLibrary) {
  Random random(1);
  for (int i = 0; i < 100'000; ++i) {
    const double power = i % 2 == 0 ? random.between(-744, 709) : random.between(-1, 1);
    const double x = std::exp(power);
    ASSERT_NEAR(logarithm(x), std::log(x), 1e-12) << x;
    ASSERT_NEAR(exponential(power), x, 1e-12 * x + std::numeric_limits<double>::denorm_min()) << power;
  }
  EXPECT_EQ(logarithm(1), 0);
  EXPECT_EQ(exponential(1e9), kInfinity);
  EXPECT_EQ(exponential(-1e9), 0);
}

}  // namespace
}  // namespace windrow::test
