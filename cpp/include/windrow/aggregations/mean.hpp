#pragma once

#include "windrow/aggregations/sum.hpp"

namespace windrow {

/// The compensated sum over the count; NaN of nothing.
struct Mean {
  using Value = double;
  struct Aggregate {
    Sum::Aggregate sum;
    double count = 0;
  };
  using Output = double;

  static Aggregate empty() { return {}; }
  static Aggregate unit(double x) { return {Sum::unit(x), 1}; }
  static Aggregate combine(const Aggregate& a, const Aggregate& b) {
    return {Sum::combine(a.sum, b.sum), a.count + b.count};
  }
  static double finalize(const Aggregate& a) { return Sum::finalize(a.sum) / a.count; }
};

}  // namespace windrow
