#pragma once

#include "windrow/aggregations/sum.hpp"

namespace windrow {

/// How far a cumulative counter has risen between two readings. A fall is a restart from zero.
inline double riseOf(double previous, double reading) { return reading < previous ? reading : reading - previous; }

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
