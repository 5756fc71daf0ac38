#pragma once

#include "engine/state/statistic.hpp"
#include "windrow/aggregations/decay.hpp"

/// The statistics of weights that fade.
namespace windrow::engine {

struct Decayed {
  DecayedMoments moments;
  DecayedPairs pairs;
};

inline DecayRule decayRuleOf(const Settings& settings) {
  return {settings.alpha, settings.halfLife, settings.adjust, settings.seed};
}

namespace decayed {

inline double perSecond(double total, const Settings& settings) { return decayRuleOf(settings).rateOf(total) * 1000; }

inline double rate(const Decayed& it, const Settings& settings) { return perSecond(it.moments.weight(), settings); }
inline double sumRate(const Decayed& it, const Settings& settings) { return perSecond(it.moments.sum(), settings); }
inline double mean(const Decayed& it, const Settings& /*settings*/) { return it.moments.mean(); }
inline double variance(const Decayed& it, const Settings& settings) { return it.moments.variance(settings.ddof); }
inline double deviation(const Decayed& it, const Settings& settings) { return it.moments.deviation(settings.ddof); }
inline double covariance(const Decayed& it, const Settings& settings) { return it.pairs.covariance(settings.ddof); }
inline double correlation(const Decayed& it, const Settings& /*settings*/) { return it.pairs.correlation(); }

}  // namespace decayed
}  // namespace windrow::engine
