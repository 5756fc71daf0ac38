#pragma once

#include <array>
#include <cstddef>

#include "windrow/aggregation.hpp"

namespace windrow::engine {

inline constexpr std::size_t kMaxStatistics = 256;

/// What the caller asked for, already checked against the limits. Times are in milliseconds, and 0 means "not given".
struct Settings {
  struct Wanted {
    /// An index into `catalog()`.
    std::size_t statistic;
    double quantile;
  };

  std::array<Wanted, kMaxStatistics> wanted{};
  std::size_t wantedCount = 0;

  bool keyed = false;
  bool skipsNaN = false;
  double ddof = 1;
  /// A `windrow::Interpolation`.
  int interpolation = 0;
  double accuracy = 0.01;
  int precision = 14;

  std::size_t size = 0;
  double duration = 0;
  bool daba = false;
  std::size_t eventLimit = 100'000'000;

  double step = 0;
  double grace = 0;
  bool reportsSteps = false;

  double partition = 0;
  double retain = 0;
  /// Infinity keeps every partition apart.
  double drawers = 32;
  double origin = kNaN;

  bool centered = false;
  bool closedLeft = false;
  bool closedRight = true;
  double minCount = 0;

  void want(std::size_t statistic, double quantile) {
    if (wantedCount < wanted.size()) wanted[wantedCount++] = {statistic, quantile};
  }

  bool isHistory() const { return partition > 0; }
  bool hasPanes() const { return step > 0; }
  bool keepsEvents() const { return !isHistory() && !hasPanes(); }
  bool followsTime() const { return duration > 0 || isHistory(); }
};

}  // namespace windrow::engine
