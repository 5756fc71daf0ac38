#pragma once

#include <cmath>

#include "windrow/aggregations/sum.hpp"

namespace windrow {

/// How far a cumulative counter has risen between two readings. A fall is a restart from zero.
inline double riseOf(double previous, double reading) { return reading < previous ? reading : reading - previous; }

/// A reading of a counter that may pass 2^53: the nearest double, and what that leaves over.
struct CounterReading {
  double value;
  double low = 0;
};

/// What it means when a counter falls.
struct CounterRule {
  /// A fall of at most this share of the highest reading is noise.
  double dip = 0;
  /// A deeper fall is a wrap at this value; or if that is 0, a restart from zero.
  double wrap = 0;
  /// If so, a fall is a negative rise.
  bool isSigned = false;

  bool operator==(const CounterRule&) const = default;

  /// Gives the rise from `base`, and moves that to where the next one counts from.
  double advance(CounterReading& base, CounterReading reading) const {
    double rise = (reading.value - base.value) + (reading.low - base.low);
    if (rise < 0 && !isSigned) [[unlikely]] {
      // The slack lets in a decimal reading that lies just on the limit.
      if (std::isfinite(rise) && -rise <= dip * base.value * (1 + 1e-12)) return 0;
      const double beforeWrap = wrap >= base.value ? (wrap - base.value) - base.low : 0;
      rise = beforeWrap + reading.value + reading.low;
    }
    base = reading;
    return rise;
  }
};

/// How far a cumulative counter has risen from its first reading to its last, through any restarts; 0 of fewer than
/// two. Readings must be in time order.
struct Increase {
  using Value = double;
  struct Aggregate {
    double readings = 0;
    double first = 0;
    double last = 0;
    Sum::Aggregate rise;
  };
  using Output = double;

  static Aggregate empty() { return {}; }
  static Aggregate unit(double reading) { return {1, reading, reading, {}}; }

  static Aggregate combine(const Aggregate& a, const Aggregate& b) {
    if (a.readings == 0) return b;
    if (b.readings == 0) return a;
    Sum::Aggregate rise = Sum::combine(a.rise, b.rise);
    rise.add(riseOf(a.last, b.first));
    return {a.readings + b.readings, a.first, b.last, rise};
  }

  static double finalize(const Aggregate& a) { return Sum::finalize(a.rise); }
};

}  // namespace windrow
