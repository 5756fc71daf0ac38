#pragma once

#include <cmath>

#include "windrow/aggregations/weighted.hpp"

namespace windrow {

/// The mean of a step function: each value holds until the next, from the first time to the last. Values must be in
/// time order. If no time passes it is the last value. To run on to a later moment, append any finite value there.
struct TimeWeightedMean {
  using Value = Timed;
  struct Aggregate {
    /// NaN while empty.
    double start = kNaN;
    Timed last{kNaN, kNaN};
    Sum::Aggregate area;
  };
  using Output = double;

  static Aggregate empty() { return {}; }
  static Aggregate unit(const Timed& event) {
    return {event.time, event, Sum::unit(std::isnan(event.value) ? kNaN : 0)};
  }

  static Aggregate combine(const Aggregate& a, const Aggregate& b) {
    if (std::isnan(a.start)) return b;
    if (std::isnan(b.start)) return a;
    Sum::Aggregate area = Sum::combine(a.area, b.area);
    if (b.start > a.last.time) area.add(exactProduct(a.last.value, b.start - a.last.time));
    return {a.start, b.last, area};
  }

  static double finalize(const Aggregate& a) {
    const double area = Sum::finalize(a.area);
    return a.last.time > a.start ? area / (a.last.time - a.start) : area + a.last.value;
  }
};

}  // namespace windrow
