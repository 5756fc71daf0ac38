#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "windrow/aggregation.hpp"

namespace windrow {

/// Exact counts by bucket. Bucket i holds the values above edge i - 1 and up to edge i, and the last those above every
/// edge. NaN is in none.
struct Histogram {
  using Value = double;
  using Aggregate = std::vector<std::uint64_t>;
  using Output = Aggregate;
  static constexpr bool kCommutative = true;

  /// Rising.
  std::vector<double> edges;

  /// A binary search with no branch to mispredict.
  static std::size_t bucketOf(std::span<const double> edges, double x) {
    std::size_t bucket = 0;
    for (std::size_t left = edges.size() + 1; left > 1; left -= left / 2) {
      bucket += (left / 2) * static_cast<std::size_t>(edges[bucket + left / 2 - 1] < x);
    }
    return bucket;
  }

  Aggregate empty() const { return Aggregate(edges.size() + 1); }
  Aggregate unit(double x) const {
    Aggregate counts = empty();
    append(counts, x);
    return counts;
  }
  static Aggregate combine(Aggregate a, const Aggregate& b) {
    for (std::size_t i = 0; i < a.size(); ++i) a[i] += b[i];
    return a;
  }
  static Output finalize(const Aggregate& a) { return a; }

  void append(Aggregate& into, double x) const {
    if (!std::isnan(x)) ++into[bucketOf(edges, x)];
  }
};

}  // namespace windrow
