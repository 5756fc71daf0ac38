#pragma once

#include <cmath>

#include "engine/statistics/tracker.hpp"
#include "windrow/containers/order_statistics.hpp"
#include "windrow/quantile.hpp"

namespace windrow::engine {

class SortedColumn final : public Tracker<SortedColumn> {
 public:
  void add(double x) {
    if (std::isnan(x)) {
      ++nans_;
    } else {
      sorted_.insert(x);
    }
  }

  void remove(double x) {
    if (std::isnan(x)) {
      --nans_;
    } else {
      sorted_.erase(x);
    }
  }

  /// If it throws, nothing has changed.
  void replace(double leaving, double coming) {
    if (!std::isunordered(leaving, coming)) return sorted_.replace(leaving, coming);
    add(coming);
    remove(leaving);
  }

  double roomFor(std::size_t /*length*/, std::size_t more) const override { return sorted_.roomFor(more); }

  double read(const Columns& /*columns*/, const Request& request) {
    if (nans_ > 0 || sorted_.size() == 0) return kNaN;
    const QuantileRank at(request.quantile, sorted_.size(),
                          static_cast<Interpolation>(request.settings->interpolation));
    if (at.fraction == 0) return sorted_.select(at.rank);
    const auto [low, high] = sorted_.selectTwo(at.rank);
    return at.between(low, high);
  }

 private:
  OrderStatistics sorted_;
  std::size_t nans_ = 0;
};

constexpr Statistic exactQuantile(const char* prefix) {
  return {prefix, kIsPercentile, &kColumnOnly<SortedColumn>, &readColumn<SortedColumn>};
}

}  // namespace windrow::engine
