#pragma once

#include <cstddef>

#include "windrow/aggregations/decay.hpp"

namespace windrow::rolling {

/// The mean alone of `DecayedMoments` by event, at each row of an array, which may come in pieces.
class DecayedMean {
 public:
  explicit DecayedMean(const DecayRule& rule) : rule_(rule) {}

  void run(const double* values, std::size_t count, double* results) {
    const double factor = 1 - rule_.alpha;
    const double added = rule_.adjust ? 1 : rule_.alpha;
    double weight = weight_;
    double mean = mean_;
    for (std::size_t i = 0; i < count;) {
      const double x = values[i];
      const double before = weight;
      weight *= factor;
      Shares shares{};
      if (DecayedMoments::takes(x)) [[likely]] {
        shares = Shares::of(weight, added);
        // A value that never changes stays exactly itself.
        if (x != mean) mean = weight == 0 ? x : shares.older * mean + shares.newer * x;
        weight = rule_.adjust ? weight + added : 1;
      }
      results[i++] = mean;
      if (weight == before && weight > 0 && shares.newer > 0)
        i += runSteadily(shares, mean, values + i, count - i, results + i);
    }
    weight_ = weight;
    mean_ = mean;
  }

 private:
  /// Once the total weight has settled, so have the shares, and two rows need wait for only one product and sum.
  /// Gives the number of rows done.
  static std::size_t runSteadily(Shares shares, double& mean, const double* values, std::size_t count,
                                 double* results) {
    const simd::F64x2 kept{shares.older, shares.older * shares.older};
    const simd::F64x2 ofFirst{shares.newer, shares.older * shares.newer};
    const simd::F64x2 ofSecond{0, shares.newer};
    simd::F64x2 last = simd::both(mean);
    std::size_t i = 0;
    for (; i + 2 <= count; i += 2) {
      const simd::F64x2 added = ofFirst * values[i] + ofSecond * values[i + 1];
      if (!std::isfinite(added[1]) || values[i] == last[0]) [[unlikely]] {
        break;
      }
      const simd::F64x2 means = kept * last + added;
      simd::store(results + i, means);
      last = simd::both(means[1]);
    }
    mean = last[0];
    return i;
  }

  DecayRule rule_;
  double weight_ = 0;
  double mean_ = kNaN;
};

}  // namespace windrow::rolling
