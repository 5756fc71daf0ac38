// What every aggregation must do, however its values are grouped.
#include <gtest/gtest.h>

#include <array>
#include <ostream>
#include <type_traits>
#include <vector>

#include "support/random.hpp"
#include "support/reference.hpp"
#include "windrow/aggregations/count.hpp"
#include "windrow/aggregations/covariance.hpp"
#include "windrow/aggregations/extremes.hpp"
#include "windrow/aggregations/first_last.hpp"
#include "windrow/aggregations/mean.hpp"
#include "windrow/aggregations/shape.hpp"
#include "windrow/aggregations/time_of_extreme.hpp"
#include "windrow/aggregations/time_weighted_mean.hpp"
#include "windrow/aggregations/variance.hpp"
#include "windrow/aggregations/weighted.hpp"

namespace windrow::test {
namespace {

struct Sample {
  std::vector<double> x;
  std::vector<double> y;
  std::vector<double> time;
};

/// Times rise unevenly, and some are equal.
Sample sampleOf(Random& random, std::size_t count, double base = 0) {
  Sample sample{random.values(count, base - 1, base + 2), random.values(count, base + 1, base + 3), {}};
  double time = -10;
  for (std::size_t i = 0; i < count; ++i) sample.time.push_back(time += i == 1 ? 1 : random.wholeBelow(4));
  return sample;
}

enum class Way { kCombine, kWithEmpties, kAppend, kPrepend, kAppendAll, kRandomTree };
constexpr std::array kWays{Way::kCombine, Way::kWithEmpties, Way::kAppend,
                           Way::kPrepend, Way::kAppendAll,   Way::kRandomTree};

template <Aggregation A>
typename A::Aggregate treeOf(std::span<const typename A::Value> values, Random& random) {
  const A a;
  if (values.size() < 2) return values.empty() ? a.empty() : a.unit(values[0]);
  const std::size_t cut = 1 + random.below(values.size() - 1);
  const auto older = treeOf<A>(values.first(cut), random);
  return a.combine(older, treeOf<A>(values.subspan(cut), random));
}

template <Aggregation A>
double fold(const Sample& sample, Way way) {
  using Value = typename A::Value;
  const std::size_t count = sample.x.size();
  std::vector<Value> values(count);
  for (std::size_t i = 0; i < count; ++i) {
    if constexpr (std::is_same_v<Value, double>) {
      values[i] = sample.x[i];
    } else {
      values[i] = {sample.x[i], std::is_same_v<Value, Pair> ? sample.y[i] : sample.time[i]};
    }
  }
  const A a;
  Random random(count);
  auto all = way == Way::kRandomTree ? treeOf<A>(values, random) : a.empty();
  if (way == Way::kAppendAll) {
    appendAll(a, all, std::span<const Value>(values).first(count / 3));
    appendAll(a, all, std::span<const Value>(values).subspan(count / 3));
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (way == Way::kCombine) all = i == 0 ? a.unit(values[0]) : a.combine(all, a.unit(values[i]));
    if (way == Way::kWithEmpties) all = a.combine(a.combine(all, a.empty()), a.combine(a.empty(), a.unit(values[i])));
    if (way == Way::kAppend) append(a, all, values[i]);
    if (way == Way::kPrepend) prepend(a, values[count - 1 - i], all);
  }
  return static_cast<double>(a.finalize(all));
}

double skewOf(const Sample& s) {
  const double n = reference::count(s.x);
  return n / ((n - 1) * (n - 2)) * reference::comoment(s.x, s.x, 2) / std::pow(reference::deviation(s.x), 3);
}

double kurtosisOf(const Sample& s) {
  const double n = reference::count(s.x);
  const double fourth = reference::comoment(s.x, s.x, 3) / std::pow(reference::variance(s.x), 2);
  return (n * (n + 1) / (n - 1) * fourth - 3 * (n - 1) * (n - 1)) / ((n - 2) * (n - 3));
}

double correlationOf(const Sample& s) {
  return reference::covariance(s.x, s.y) / (reference::deviation(s.x) * reference::deviation(s.y));
}

double slopeOf(const Sample& s) { return reference::covariance(s.x, s.y) / reference::variance(s.x); }

double sumXYOf(const Sample& s) {
  long double sum = 0;
  for (std::size_t i = 0; i < s.x.size(); ++i) sum += static_cast<long double>(s.x[i]) * s.y[i];
  return static_cast<double>(sum);
}

double timeWeightedMeanOf(const Sample& s) {
  long double area = 0;
  for (std::size_t i = 1; i < s.x.size(); ++i)
    area += static_cast<long double>(s.x[i - 1]) * (s.time[i] - s.time[i - 1]);
  return static_cast<double>(area / (s.time.back() - s.time.front()));
}

double timeOf(const Sample& s, double x) { return s.time[std::find(s.x.begin(), s.x.end(), x) - s.x.begin()]; }

template <double (*kOf)(Values)>
double ofX(const Sample& s) {
  return kOf(s.x);
}

struct Case {
  const char* name;
  double (*fold)(const Sample&, Way);
  double (*recompute)(const Sample&);
  double tolerance;
  double ofNothing;
  /// Of x = 3 and y = 2 at time 7.
  double ofOne;
  /// Of x = 1, v, 2 and y = 1, 2, 4 at times 10, 20, 30, where v is NaN, infinity or minus infinity.
  std::array<double, 3> around;
};

void PrintTo(const Case& it, std::ostream* out) { *out << it.name; }

constexpr std::array kAlwaysNaN{kNaN, kNaN, kNaN};
constexpr std::array kFollows{kNaN, kInfinity, -kInfinity};

// clang-format off
constexpr auto kCases = std::to_array<Case>({
    {"Count", fold<Count<>>, ofX<reference::count>, 0, 0, 1, {3, 3, 3}},
    {"Sum", fold<Sum>, ofX<reference::sum>, 1e-15, 0, 3, kFollows},
    {"Mean", fold<Mean>, ofX<reference::mean>, 1e-15, kNaN, 3, kFollows},
    {"Min", fold<Min>, ofX<reference::min>, 0, kInfinity, 3, {kNaN, 1, -kInfinity}},
    {"Max", fold<Max>, ofX<reference::max>, 0, -kInfinity, 3, {kNaN, kInfinity, 2}},
    {"First", fold<First>, [](const Sample& s) { return s.x.front(); }, 0, kNaN, 3, {1, 1, 1}},
    {"Last", fold<Last>, [](const Sample& s) { return s.x.back(); }, 0, kNaN, 3, {2, 2, 2}},
    {"Variance", fold<Variance>, ofX<reference::variance>, 1e-12, kNaN, kNaN, kAlwaysNaN},
    {"Std", fold<Std>, ofX<reference::deviation>, 1e-12, kNaN, kNaN, kAlwaysNaN},
    {"Skew", fold<Skew>, skewOf, 1e-12, kNaN, kNaN, kAlwaysNaN},
    {"Kurtosis", fold<Kurtosis>, kurtosisOf, 1e-12, kNaN, kNaN, kAlwaysNaN},
    {"TimeOfMin", fold<TimeOfMin>, [](const Sample& s) { return timeOf(s, reference::min(s.x)); },
     0, kNaN, 7, {kNaN, 10, 20}},
    {"TimeOfMax", fold<TimeOfMax>, [](const Sample& s) { return timeOf(s, reference::max(s.x)); },
     0, kNaN, 7, {kNaN, 20, 30}},
    {"Covariance", fold<Covariance>, [](const Sample& s) { return reference::covariance(s.x, s.y); },
     1e-12, kNaN, kNaN, kAlwaysNaN},
    {"Correlation", fold<Correlation>, correlationOf, 1e-12, kNaN, kNaN, kAlwaysNaN},
    {"Slope", fold<Slope>, slopeOf, 1e-12, kNaN, kNaN, kAlwaysNaN},
    {"Intercept", fold<Intercept>, [](const Sample& s) { return reference::mean(s.y) - slopeOf(s) * reference::mean(s.x); },
     1e-11, kNaN, kNaN, kAlwaysNaN},
    {"WeightedMean", fold<WeightedMean>, [](const Sample& s) { return sumXYOf(s) / reference::sum(s.y); },
     1e-15, kNaN, 3, kFollows},
    {"SumY", fold<SumY>, [](const Sample& s) { return reference::sum(s.y); }, 1e-15, 0, 2, {7, 7, 7}},
    {"SumXY", fold<SumXY>, sumXYOf, 1e-15, 0, 6, kFollows},
    {"TimeWeightedMean", fold<TimeWeightedMean>, timeWeightedMeanOf, 1e-15, kNaN, 3, kFollows},
});
// clang-format on

class EveryAggregation : public testing::TestWithParam<Case> {
 protected:
  static void expectEveryWayGives(const Sample& sample, double expected, double tolerance = 0) {
    for (const Way way : kWays) {
      EXPECT_TRUE(isClose(GetParam().fold(sample, way), expected, tolerance, 1))
          << sample.x.size() << " values, way " << static_cast<int>(way);
    }
  }
};

TEST_P(EveryAggregation, HasEmptyAsItsExactIdentity) {
  Random random(1);
  for (std::size_t count = 1; count < 30; ++count) {
    const Sample sample = sampleOf(random, count);
    EXPECT_TRUE(isClose(GetParam().fold(sample, Way::kWithEmpties), GetParam().fold(sample, Way::kCombine))) << count;
  }
}

TEST_P(EveryAggregation, MatchesRecomputationHoweverItIsGrouped) {
  Random random(2);
  for (std::size_t count = 4; count < 100; ++count) {
    const Sample sample = sampleOf(random, count);
    expectEveryWayGives(sample, GetParam().recompute(sample), GetParam().tolerance);
  }
}

TEST_P(EveryAggregation, IsAsAccurateOnABillionPlusNoise) {
  Random random(3);
  for (const std::size_t count : {5, 100, 10'000}) {
    const Sample sample = sampleOf(random, count, 1e9);
    expectEveryWayGives(sample, GetParam().recompute(sample), GetParam().tolerance);
  }
}

TEST_P(EveryAggregation, HasAnAnswerForNothingAndForOneValue) {
  expectEveryWayGives({}, GetParam().ofNothing);
  expectEveryWayGives({{3}, {2}, {7}}, GetParam().ofOne);
}

TEST_P(EveryAggregation, TreatsNaNAndInfinitiesAsValues) {
  for (std::size_t i = 0; i < kFollows.size(); ++i) {
    expectEveryWayGives({{1, kFollows[i], 2}, {1, 2, 4}, {10, 20, 30}}, GetParam().around[i]);
  }
}

INSTANTIATE_TEST_SUITE_P(, EveryAggregation, testing::ValuesIn(kCases));

}  // namespace
}  // namespace windrow::test
