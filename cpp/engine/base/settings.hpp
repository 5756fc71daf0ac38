#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "engine/base/tier_settings.hpp"
#include "windrow/aggregation.hpp"

namespace windrow::engine {

inline constexpr std::size_t kMaxStatistics = 256;
inline constexpr std::size_t kMaxBuckets = 1000;
/// A histogram gives a number for each bucket, and one for what lies above them.
inline constexpr std::size_t kMaxResults = kMaxStatistics + kMaxBuckets;

/// Milliseconds hold a microsecond only roughly, and a sum of two could miss the time that it should equal.
[[gnu::always_inline]] inline double shiftedInTicks(double time, double by, double ticks) {
  const double wholeTime = std::rint(time * ticks);
  const double wholeShift = std::rint(by * ticks);
  const bool areWhole = wholeTime / ticks == time && wholeShift / ticks == by;
  return areWhole && std::abs(wholeTime) + std::abs(wholeShift) < 0x1p53 ? (wholeTime + wholeShift) / ticks : time + by;
}

/// What the caller asked for, already checked against the limits. Times are in milliseconds, and 0 means "not given".
struct Settings {
  struct Wanted {
    /// An index into `catalog()`.
    std::size_t statistic;
    double quantile;

    bool operator==(const Wanted&) const = default;
  };

  std::vector<Wanted> wanted;
  /// The upper edges of a histogram's buckets, rising.
  std::vector<double> buckets;

  double ddof = 1;
  double accuracy = 0.01;
  /// A `windrow::Interpolation`.
  int interpolation = 0;
  int precision = 14;

  std::size_t size = 0;
  std::size_t eventLimit = 100'000'000;
  double duration = 0;
  double step = 0;
  double grace = 0;
  double gap = 0;
  double alpha = 0;
  double halfLife = 0;
  /// NaN if not given.
  double staleAfter = kNaN;
  /// For times that came in another unit: how many of its finest ticks make a millisecond.
  double ticks = 0;

  double partition = 0;
  double retain = 0;
  /// Infinity keeps every partition apart.
  double drawers = 32;
  double origin = kNaN;
  TierSettings tiers;

  double minCount = 0;
  bool centered = false;
  bool closedLeft = false;
  bool closedRight = true;

  bool keyed = false;
  bool skipsNaN = false;
  bool daba = false;
  bool adjust = true;
  bool counter = false;
  bool ratesOverElapsed = false;
  bool reportsSteps = false;

  void want(std::size_t statistic, double quantile) { wanted.push_back({statistic, quantile}); }

  bool operator==(const Settings&) const = default;
  /// Unlike ==, this takes one absent number to equal another.
  bool isSameAs(Settings other) const {
    Settings ours = *this;
    for (double* number : {&ours.origin, &ours.staleAfter, &other.origin, &other.staleAfter}) {
      if (std::isnan(*number)) *number = -kInfinity;
    }
    return ours == other;
  }

  bool isHistory() const { return partition > 0; }
  bool hasPanes() const { return step > 0; }
  bool hasSessions() const { return gap > 0; }
  bool decays() const { return alpha > 0 || halfLife > 0; }
  bool keepsRows() const { return isHistory() || hasPanes() || hasSessions(); }
  bool keepsEvents() const { return !keepsRows() && !decays(); }
  bool followsTime() const { return duration > 0 || halfLife > 0 || keepsRows(); }
  bool valuesGoStale() const { return !std::isnan(staleAfter); }

  /// What the rates of a span of this length divide by, if it has `covered` so much. Without the floor of a second,
  /// two events a millisecond apart would read as thousands a second.
  double rateDivisor(double length, double covered) const {
    return ratesOverElapsed ? std::max(std::min(length, 1000.0), covered) : length;
  }

  /// The latest time that is no longer in a window which ends at `now`.
  double startFor(double now) const { return shifted(now, -duration); }
  double shifted(double time, double by) const { return ticks == 0 ? time + by : shiftedOutOfLine(time, by); }

 private:
  [[gnu::noinline]] double shiftedOutOfLine(double time, double by) const { return shiftedInTicks(time, by, ticks); }
};

}  // namespace windrow::engine
