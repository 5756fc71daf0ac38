// What particular aggregations promise on awkward values.
#include <gtest/gtest.h>

#include <vector>

#include "support/random.hpp"
#include "support/reference.hpp"
#include "windrow/aggregations/covariance.hpp"
#include "windrow/aggregations/extremes.hpp"
#include "windrow/aggregations/first_last.hpp"
#include "windrow/aggregations/shape.hpp"
#include "windrow/aggregations/time_of_extreme.hpp"
#include "windrow/aggregations/time_weighted_mean.hpp"
#include "windrow/aggregations/variance.hpp"
#include "windrow/aggregations/weighted.hpp"
#include "windrow/quantile.hpp"

namespace windrow::test {
namespace {

template <Aggregation A>
double of(const std::vector<typename A::Value>& values, const A& a = {}) {
  auto all = a.empty();
  appendAll(a, all, std::span(values));
  return a.finalize(all);
}

TEST(Sum, KeepsSmallValuesBetweenSpikesThatCancel) {
  EXPECT_EQ(of<Sum>({1, 1e20, 2, 3, -1e20}), 6);
  EXPECT_EQ(of<Sum>(std::vector(10, 0.1)), 1);
}

TEST(Sum, OverflowsAndMeetsOppositeInfinitiesAsIeee754Does) {
  EXPECT_EQ(of<Sum>({1e308, 1e308, 1}), kInfinity);
  EXPECT_TRUE(std::isnan(of<Sum>({kInfinity, 1, -kInfinity})));
}

TEST(Aggregations, NoticeANaNAtAnyPlaceInABatch) {
  for (std::size_t at = 0; at < 11; ++at) {
    std::vector<double> values = Random(at).values(11, -1, 1);
    values[at] = kNaN;
    for (const double result : {of<Sum>(values), of<Min>(values), of<Max>(values), of<Variance>(values),
                                of<Skew>(values), of<Kurtosis>(values)}) {
      EXPECT_TRUE(std::isnan(result)) << at;
    }
  }
}

/// Appends as many pairs at once as it will take, and the others singly. With `atOnce` false, all go singly.
template <Aggregation A>
double ofPairs(const std::vector<double>& xs, const std::vector<double>& ys, bool atOnce) {
  const A a;
  auto all = a.empty();
  for (std::size_t i = atOnce ? a.appendSome(all, xs, ys) : 0; i < xs.size(); ++i) append(a, all, {xs[i], ys[i]});
  return a.finalize(all);
}

TEST(Pairs, GiveTheSameAtOnceAsSingly) {
  for (const std::size_t count : {3, 4, 9, 64, 67, 1001}) {
    const std::vector<double> xs = Random(count).values(count, 1e9, 1e9 + 1);
    std::vector<double> ys = Random(count + 1).values(count, 1, 2);
    for (std::size_t i = 0; i < count; ++i) ys[i] += xs[i];
    EXPECT_NEAR(ofPairs<Covariance>(xs, ys, true) / ofPairs<Covariance>(xs, ys, false), 1, 1e-12) << count;
    EXPECT_DOUBLE_EQ(ofPairs<WeightedMean>(xs, ys, true), ofPairs<WeightedMean>(xs, ys, false)) << count;
  }
}

TEST(Pairs, AreNotTakenAtOncePastOneThatIsNotFinite) {
  for (const double odd : {kNaN, kInfinity, 1e308}) {
    for (std::size_t at = 0; at < 200; at += 13) {
      const std::vector<double> xs = Random(at).values(200, 1, 2);
      std::vector<double> ys = xs;
      ys[at] = odd;
      auto products = Covariance::empty();
      auto sums = WeightedMean::empty();
      EXPECT_LE(Covariance::appendSome(products, xs, ys), at) << odd;
      EXPECT_LE(WeightedMean::appendSome(sums, xs, ys), at) << odd;
    }
  }
}

TEST(Variance, IsExactlyZeroOnEqualValues) {
  for (const double x : {0.1, -1e9 - 0.3, 1e300, 5e-324}) {
    EXPECT_EQ(of<Variance>(std::vector(1003, x)), 0) << x;
    const auto three = Variance::combine(Variance::unit(x), Variance::combine(Variance::unit(x), Variance::unit(x)));
    EXPECT_EQ(Std{}.finalize(three), 0) << x;
  }
}

TEST(Variance, DividesByTheCountLessDdof) {
  EXPECT_EQ(of({1, 3}, Variance{0}), 1);
  EXPECT_EQ(of({1, 3}, Variance{1}), 2);
  EXPECT_TRUE(std::isnan(of({1, 3}, Variance{2})));
  EXPECT_EQ(of({5}, Variance{0}), 0);
  EXPECT_TRUE(std::isnan(of({kInfinity}, Variance{0})));
}

TEST(Variance, StaysAccurateWhenItsFirstValueIsASpike) {
  std::vector<double> values = Random(1).values(200'000, 0, 1);
  values[0] = 1e12;
  EXPECT_TRUE(isClose(of<Variance>(values), reference::variance(values), 1e-9));
}

TEST(Shape, IsNaNOnEqualValuesOrTooFew) {
  EXPECT_TRUE(std::isnan(of<Skew>(std::vector(9, 0.1))));
  EXPECT_TRUE(std::isnan(of<Kurtosis>(std::vector(9, 0.1))));
  EXPECT_TRUE(std::isnan(of<Skew>({1, 2})));
  EXPECT_TRUE(std::isnan(of<Kurtosis>({1, 2, 4})));
}

TEST(Shape, IsCorrectedForBias) {
  EXPECT_TRUE(isClose(of<Skew>({0, 0, 0, 1}), 2, 1e-14));
  EXPECT_TRUE(isClose(of<Kurtosis>({0, 0, 0, 1}), 4, 1e-14));
}

TEST(Correlation, NeverPassesOneOnALineOfAnyScale) {
  Random random(1);
  for (const double scale : {1e-120, 1.0, 1e120}) {
    for (const double slope : {0.3, -7.0}) {
      std::vector<Pair> line;
      for (const double x : random.values(50, 0, scale)) line.push_back({x, slope * x});
      EXPECT_LE(std::abs(of<Correlation>(line)), 1);
      EXPECT_TRUE(isClose(of<Correlation>(line), slope > 0 ? 1 : -1, 1e-14)) << scale;
    }
  }
}

TEST(Pairs, HaveNoLineOrCorrelationWhereASideIsConstant) {
  const std::vector<Pair> upright{{0.1, 1}, {0.1, 2}, {0.1, 4}};
  const std::vector<Pair> level{{1, 0.1}, {2, 0.1}, {4, 0.1}};
  for (const double result :
       {of<Correlation>(upright), of<Slope>(upright), of<Intercept>(upright), of<Correlation>(level)}) {
    EXPECT_TRUE(std::isnan(result));
  }
  EXPECT_EQ(of<Covariance>(upright), 0);
  EXPECT_EQ(of<Slope>(level), 0);
  EXPECT_EQ(of<Intercept>(level), 0.1);
}

TEST(SumXY, KeepsWhatItsProductsRoundAway) {
  EXPECT_EQ(of<SumXY>({{0x1p30 + 1, 0x1p30 - 1}, {0x1p30, -0x1p30}}), -1);
  EXPECT_EQ(of<SumXY>({{1e305, 2}}), 2e305);
}

TEST(FirstAndLast, GoByTimeAndThenByArrival) {
  const std::vector<Timed> events{{1, 5}, {2, 3}, {3, 3}, {4, 9}, {5, 9}, {6, 4}};
  EXPECT_EQ(of<First>(events), 2);
  EXPECT_EQ(of<Last>(events), 5);
}

TEST(TimeOfExtreme, IsTheEarliestOnTies) {
  const std::vector<Timed> events{{1, 5}, {1, 3}, {1, 4}, {2, 9}, {2, 7}, {2, 8}};
  EXPECT_EQ(of<TimeOfMin>(events), 3);
  EXPECT_EQ(of<TimeOfMax>(events), 7);
  EXPECT_EQ(of<TimeOfMin>({{kInfinity, 6}}), 6);
}

TEST(TimeWeightedMean, GivesNoWeightToAValueThatHoldsForNoTime) {
  EXPECT_EQ(of<TimeWeightedMean>({{1, 0}, {kInfinity, 3}, {5, 3}, {99, 4}}), 2);
  EXPECT_EQ(of<TimeWeightedMean>({{1, 3}, {5, 3}}), 5);
}

double quantileOf(const std::vector<double>& sorted, double quantile, Interpolation interpolation) {
  const QuantileRank at(quantile, sorted.size(), interpolation);
  return at.between(sorted[at.rank], sorted[std::min(at.rank + 1, sorted.size() - 1)]);
}

TEST(QuantileRank, InterpolatesInFiveWays) {
  const std::vector<double> sorted{10, 20, 40, 80};
  EXPECT_EQ(quantileOf(sorted, 0.75, Interpolation::kLinear), 50);
  EXPECT_EQ(quantileOf(sorted, 0.75, Interpolation::kLower), 40);
  EXPECT_EQ(quantileOf(sorted, 0.75, Interpolation::kHigher), 80);
  EXPECT_EQ(quantileOf(sorted, 0.75, Interpolation::kNearest), 40);
  EXPECT_EQ(quantileOf(sorted, 0.75, Interpolation::kMidpoint), 60);
  EXPECT_EQ(quantileOf(sorted, 1, Interpolation::kHigher), 80);
}

TEST(QuantileRank, RoundsAHalfToTheEvenRank) {
  EXPECT_EQ(quantileOf({10, 20}, 0.5, Interpolation::kNearest), 10);
  EXPECT_EQ(quantileOf({10, 20, 40, 80}, 0.5, Interpolation::kNearest), 40);
}

TEST(QuantileRank, InterpolatesAcrossAGapThatOverflows) {
  EXPECT_EQ(quantileOf({-1.5e308, 1.5e308}, 0.5, Interpolation::kLinear), 0);
  EXPECT_EQ(quantileOf({kInfinity, kInfinity}, 0.5, Interpolation::kLinear), kInfinity);
}

}  // namespace
}  // namespace windrow::test
