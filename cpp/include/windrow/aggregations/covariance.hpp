#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>

#include "windrow/aggregations/variance.hpp"

namespace windrow {

/// Sums of products of deviations, merged as the variance is.
struct Covariance {
  using Accumulator = Covariance;
  using Value = Pair;
  struct Aggregate {
    double count = 0;
    Centre x;
    Centre y;
    double xx = 0;
    double yy = 0;
    double xy = 0;
  };
  using Output = double;
  static constexpr bool kCommutative = true;

  double ddof = 1;

  static Aggregate empty() { return {}; }
  static Aggregate unit(const Pair& p) {
    return {1, {p.x, 0}, {p.y, 0}, ownDeviation(p.x), ownDeviation(p.y), ownDeviation(p.x) + ownDeviation(p.y)};
  }

  static Aggregate combine(const Aggregate& a, const Aggregate& b) {
    if (a.count == 0) return b;
    if (b.count == 0) return a;
    const double count = a.count + b.count;
    const double share = b.count / count;
    const double weight = a.count * share;
    const double dx = a.x.distanceTo(b.x);
    const double dy = a.y.distanceTo(b.y);
    return {count,
            a.x.moved(dx * share),
            a.y.moved(dy * share),
            a.xx + b.xx + dx * dx * weight,
            a.yy + b.yy + dy * dy * weight,
            a.xy + b.xy + dx * dy * weight};
  }

  double finalize(const Aggregate& a) const { return a.count > ddof ? a.xy / (a.count - ddof) : kNaN; }

  /// Appends some of the first pairs at once, and gives how many. It takes none unless all comes out finite.
  static std::size_t appendSome(Aggregate& into, std::span<const double> xs, std::span<const double> ys) {
    if (xs.size() < CentredRun::kStride) return 0;
    const CentredRun x(xs);
    const CentredRun y(ys);
    const Aggregate run{x.count(), x.centre, y.centre, x.productsWith(x), y.productsWith(y), x.productsWith(y)};
    if (!std::isfinite(run.xx + run.yy)) return 0;
    into = combine(into, run);
    return x.values.size();
  }
};

/// Pearson's, within [-1, 1]; NaN if either side is constant.
struct Correlation : Covariance {
  static double finalize(const Aggregate& a) {
    // One root keeps a perfect line at exactly 1; two keep the product in range.
    const double product = a.xx * a.yy;
    const double scale = std::isnormal(product) ? std::sqrt(product) : std::sqrt(a.xx) * std::sqrt(a.yy);
    return scale > 0 && scale < kInfinity ? std::clamp(a.xy / scale, -1.0, 1.0) : kNaN;
  }
};

/// Of the least-squares line of y on x; NaN if x is constant.
struct Slope : Covariance {
  static double finalize(const Aggregate& a) { return a.xx > 0 && a.xx < kInfinity ? a.xy / a.xx : kNaN; }
};

struct Intercept : Covariance {
  static double finalize(const Aggregate& a) {
    const double slope = Slope::finalize(a);
    return (a.y.pivot - slope * a.x.pivot) + (a.y.offset - slope * a.x.offset);
  }
};

}  // namespace windrow
