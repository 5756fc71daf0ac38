#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <random>
#include <vector>

#include "windrow/aggregations/counter.hpp"
#include "windrow/aggregations/decay.hpp"
#include "windrow/aggregations/time_weighted_mean.hpp"
#include "windrow/algorithms/finger_tree.hpp"
#include "windrow/algorithms/two_stacks.hpp"

namespace windrow {
namespace {

DecayedMoments decayed(const DecayRule& rule, std::initializer_list<double> values) {
  DecayedMoments moments;
  for (const double x : values) decay(rule, moments, x);
  return moments;
}

/// Folds from the left and from the right, which must agree.
template <Aggregation A>
typename A::Aggregate folded(const A& a, const std::vector<typename A::Value>& values) {
  auto left = a.empty();
  auto right = a.empty();
  for (const auto& value : values) left = a.combine(left, a.unit(value));
  for (std::size_t i = values.size(); i-- > 0;) right = a.combine(a.unit(values[i]), right);
  if (!std::isnan(a.finalize(left))) {
    EXPECT_DOUBLE_EQ(a.finalize(left), a.finalize(right));
  }
  return left;
}

TEST(Decay, AgreesWithItsWeightsAtAnOffsetOfABillion) {
  std::mt19937 random(1);
  std::vector<double> noise(400);
  for (double& x : noise) x = static_cast<double>(random() % 1024) / 1024;
  DecayedMoments moments;
  DecayedPairs pairs;
  for (const double x : noise) {
    decay({0.2}, moments, 1e9 + x);
    decay({0.2}, pairs, {1e9 + x, 1e9 - 2 * x});
  }
  const auto total = [&](const auto& term) {
    double sum = 0;
    for (std::size_t i = 0; i < noise.size(); ++i) sum += term(noise[i], std::pow(0.8, noise.size() - 1 - i));
    return sum;
  };
  const double weight = total([](double, double w) { return w; });
  const double mean = total([](double x, double w) { return w * x; }) / weight;
  const double biased = total([&](double x, double w) { return w * (x - mean) * (x - mean); }) / weight;
  const double unbiased = biased / (1 - total([](double, double w) { return w * w; }) / weight / weight);
  EXPECT_DOUBLE_EQ(moments.mean(), 1e9 + mean);
  EXPECT_NEAR(moments.variance(0), biased, 1e-14);
  EXPECT_NEAR(moments.variance(1), unbiased, 1e-14);
  EXPECT_NEAR(pairs.covariance(1), -2 * unbiased, 1e-14);
  EXPECT_DOUBLE_EQ(pairs.correlation(), -1);
}

TEST(Decay, OfNothingAndOfOneValue) {
  EXPECT_TRUE(std::isnan(decayed({0.5}, {kNaN}).mean()));
  EXPECT_TRUE(std::isnan(decayed({0.5}, {}).variance(0)));
  EXPECT_EQ(decayed({0.5}, {}).sum(), 0);
  EXPECT_EQ(decayed({0.5}, {3}).variance(0), 0);
  EXPECT_TRUE(std::isnan(decayed({0.5}, {3}).variance(1)));
  EXPECT_TRUE(std::isnan(DecayedPairs{}.correlation()));
}

TEST(Decay, MissingValuesAgeTheOthers) {
  EXPECT_DOUBLE_EQ(decayed({0.5}, {8, kNaN, kInfinity, 17}).mean(), 16);
  EXPECT_DOUBLE_EQ(decayed({0.25, 0, false}, {13, kNaN, 0}).mean(), 9);
  EXPECT_EQ(decayed({0.5, 0, false}, {8, 16, 4}).mean(), 8);
  EXPECT_EQ(decayed({1}, {8, 16, kNaN}).mean(), 16);
}

TEST(Decay, ASpikeFadesWithoutTakingDigitsAlong) {
  DecayedMoments moments = decayed({0.1}, {1e20});
  for (int i = 0; i < 2000; ++i) decay({0.1}, moments, 0.1);
  EXPECT_DOUBLE_EQ(moments.mean(), 0.1);
  EXPECT_DOUBLE_EQ(decayed({0.5, 0, false}, {-1.5e308, 1.5e308, 4}).mean(), 2);
}

TEST(Decay, LateEventsTakeTheirTrueWeight) {
  const DecayRule rule{0, 10};
  const std::vector<Timed> events{{4, 0}, {1, 20}, {2, 10}, {1e20, -1e6}};
  DecayedMoments moments;
  for (const auto& [value, time] : events) decay(rule, moments, value, time);
  EXPECT_DOUBLE_EQ(moments.mean(), 3 / 1.75);
  EXPECT_DOUBLE_EQ(folded(HalfLifeMean{10}, events).variance(), moments.variance());
  moments.fadeTo(rule, 30);
  EXPECT_DOUBLE_EQ(moments.sum(), 1.5);
  EXPECT_DOUBLE_EQ(rule.rateOf(moments.weight()), 0.875 * std::log(2) / 10);
}

TEST(Increase, CountsThroughARestart) {
  EXPECT_EQ(Increase::finalize(folded(Increase{}, {500, 530, 560, 10, 40})), 100);
  EXPECT_EQ(Increase::finalize(folded(Increase{}, {500})), 0);
  TwoStacks<Increase> window;
  for (const double reading : {500, 530, 560, 10, 40}) window.push(reading);
  window.pop();
  EXPECT_EQ(Increase::finalize(window.aggregate()), 70);
}

TEST(Sem, IsTheDeviationOverTheRootOfTheCount) {
  EXPECT_DOUBLE_EQ(Sem{}.finalize(folded(Sem{}, {2, 8, 2})), 2);
  EXPECT_TRUE(std::isnan(Sem{}.finalize(Sem::unit(1))));
}

TEST(HeldMean, LeavesOutTimeWithNoValue) {
  const HeldMean held{30};
  FingerTree<HeldMean> tree(held);
  for (const Timed& event : {Timed{8, 50}, Timed{4, 0}, HeldMean::gapAt(10)}) tree.insert(event.time, event);
  EXPECT_EQ(HeldMean::finalize(held.closedAt(100, tree.aggregate())), 7);
  EXPECT_EQ(HeldMean::finalize(folded(held, {{4, 0}, HeldMean::gapAt(10), {8, 50}, HeldMean::gapAt(100)})), 7);
  EXPECT_EQ(HeldMean::finalize(held.closedAt(5, HeldMean::unit({4, 5}))), 4);
  EXPECT_EQ(HeldMean::finalize(held.closedAt(3, HeldMean::unit({0.1, 0}))), 0.1);
  EXPECT_TRUE(std::isnan(HeldMean::finalize(folded(held, {HeldMean::gapAt(0), HeldMean::gapAt(9)}))));
  EXPECT_TRUE(std::isnan(HeldMean::finalize(folded(held, {{kNaN, 0}, {1, 9}, {1, 12}}))));
}

TEST(HeldMean, CarriesInOnlyWhatIsLeftOfAHold) {
  const HeldMean held{30};
  const auto from = [&](double start) { return HeldMean::carriedTo(start, {4, 0}); };
  EXPECT_EQ(HeldMean::finalize(held.closedAt(100, held.combine(from(20), HeldMean::unit({8, 50})))), 7);
  EXPECT_TRUE(std::isnan(HeldMean::finalize(held.closedAt(100, from(30)))));
}

}  // namespace
}  // namespace windrow
