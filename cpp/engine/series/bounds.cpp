#include "engine/series/bounds.hpp"

#include <algorithm>
#include <cmath>

#include "windrow/aggregations/extremes.hpp"
#include "windrow/aggregations/sum.hpp"

namespace windrow::engine {
namespace {

double extremeOf(const Row& row, const Request* request) {
  return request != nullptr ? *static_cast<const double*>(row.part(*request)) : kNaN;
}

const Sum::Aggregate& sumOf(const Plan& plan, const Row& row) {
  return *static_cast<const Sum::Aggregate*>(row.part(*plan.sum));
}

Interval unlessNaN(double low, double high) {
  return {std::isnan(low) ? -kInfinity : low, std::isnan(high) ? kInfinity : high};
}

/// The most that the positive ones among `count` values can add up to. If k are positive, they come to at most k * max,
/// and to at most what the others, each no less than min, leave for them to make up.
double mostPositive(double count, double sum, double min, double max) {
  const auto most = [&](double positive) { return std::min(positive * max, sum - (count - positive) * min); };
  const double crossing = (sum - count * min) / (max - min);
  return std::max(most(std::floor(crossing)), most(std::ceil(crossing)));
}

Interval mixedSubsetSums(double count, const Sum::Aggregate& total, double min, double max) {
  const double sum = Sum::finalize(total);
  const double reach = count * std::max(-min, max);
  if (!std::isfinite(sum) || !std::isfinite(2 * reach)) return {};
  const auto isWhole = [](double x) { return x == std::floor(x); };
  const bool isExact = isWhole(sum) && isWhole(min) && isWhole(max) && total.error == 0 && reach < 0x1p51;
  const double rounding = isExact ? 0 : reach * 0x1p-48;
  return {-mostPositive(count, -sum, -max, -min) - rounding, mostPositive(count, sum, min, max) + rounding};
}

Interval sumBounds(const Plan& plan, const Row& whole, std::span<const Row> cut) {
  Sum::Aggregate low = sumOf(plan, whole);
  Sum::Aggregate high = low;
  for (const Row& row : cut) {
    const double min = extremeOf(row, plan.min);
    const double max = extremeOf(row, plan.max);
    if (min >= 0 || max <= 0) {
      (min >= 0 ? high : low).add(sumOf(plan, row));
    } else {
      const Interval subsets = mixedSubsetSums(row.tally().count, sumOf(plan, row), min, max);
      low.add(subsets.low);
      high.add(subsets.high);
    }
  }
  return unlessNaN(Sum::finalize(low), Sum::finalize(high));
}

}  // namespace

Bounds boundsOf(const Plan& plan, const Row& whole, std::span<const Row> cut) {
  const bool hasValues = whole.tally().count > 0;
  double count = whole.tally().count;
  double least = extremeOf(whole, plan.min);
  double greatest = extremeOf(whole, plan.max);
  for (const Row& row : cut) {
    count += row.tally().count;
    least = Min::combine(least, extremeOf(row, plan.min));
    greatest = Max::combine(greatest, extremeOf(row, plan.max));
  }
  Bounds bounds;
  bounds.count = {whole.tally().count, count};
  if (plan.sum != nullptr) bounds.sum = sumBounds(plan, whole, cut);
  if (count > 0) {
    bounds.min = unlessNaN(least, hasValues ? extremeOf(whole, plan.min) : greatest);
    bounds.max = unlessNaN(hasValues ? extremeOf(whole, plan.max) : least, greatest);
  }
  return bounds;
}

}  // namespace windrow::engine
