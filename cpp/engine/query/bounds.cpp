#include "engine/query/bounds.hpp"

#include <algorithm>
#include <cmath>

#include "engine/statistics/stretches.hpp"
#include "windrow/aggregations/extremes.hpp"
#include "windrow/aggregations/sum.hpp"

namespace windrow::engine {
namespace {

double extremeOf(const Row& row, const Field* field) { return field != nullptr ? *row.at<double>(*field) : kNaN; }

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
  const Plan::Basics& fields = plan.basics[0];
  const bool ofRises = !plan.spread.empty();
  // A drawer's extremes say nothing of the signs of its shares of later rises.
  if (ofRises && !cut.empty() && plan.settings.counters[0].rule.isSigned) return {};
  const auto sumOf = [&](const Row& row) {
    return ofRises ? Sum::unit(Rises::finalize(*row.at<Rises::Aggregate>(plan.spread[0])))
                   : *row.at<Sum::Aggregate>(*fields.sum);
  };
  Sum::Aggregate low = sumOf(whole);
  Sum::Aggregate high = low;
  for (const Row& row : cut) {
    const Sum::Aggregate sum = sumOf(row);
    const double min = extremeOf(row, fields.min);
    const double max = extremeOf(row, fields.max);
    if (min >= 0 || max <= 0) {
      (min >= 0 ? high : low).add(sum);
    } else {
      const Interval subsets = mixedSubsetSums(row.count(fields.missing), sum, min, max);
      low.add(subsets.low);
      high.add(subsets.high);
    }
  }
  return unlessNaN(Sum::finalize(low), Sum::finalize(high));
}

}  // namespace

Bounds boundsOf(const Plan& plan, const Row& whole, std::span<const Row> cut) {
  const Plan::Basics& fields = plan.basics[0];
  const double surely = whole.count(fields.missing);
  double count = surely;
  double least = extremeOf(whole, fields.min);
  double greatest = extremeOf(whole, fields.max);
  for (const Row& row : cut) {
    count += row.count(fields.missing);
    least = Min::combine(least, extremeOf(row, fields.min));
    greatest = Max::combine(greatest, extremeOf(row, fields.max));
  }
  Bounds bounds;
  bounds.count = {surely, count};
  if (fields.sum != nullptr) bounds.sum = sumBounds(plan, whole, cut);
  if (count > 0) {
    bounds.min = unlessNaN(least, surely > 0 ? extremeOf(whole, fields.min) : greatest);
    bounds.max = unlessNaN(surely > 0 ? extremeOf(whole, fields.max) : least, greatest);
  }
  return bounds;
}

}  // namespace windrow::engine
