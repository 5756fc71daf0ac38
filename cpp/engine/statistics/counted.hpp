#pragma once

#include "engine/state/statistic.hpp"
#include "windrow/aggregations/sum.hpp"

/// Statistics that use the count and the time which every window and row knows, so their aggregates need neither.
namespace windrow::engine {

inline double perSecond(double total, const Reading& reading) {
  return reading.seconds > 0 ? total / reading.seconds : kNaN;
}

struct CountedMean : Sum {
  static double finalize(const Aggregate& a, const Reading& reading) { return Sum::finalize(a) / reading.count; }
};

struct SumRate : Sum {
  static double finalize(const Aggregate& a, const Reading& reading) { return perSecond(Sum::finalize(a), reading); }
};

template <Aggregation A>
struct NaNOfNothing : A {
  static double finalize(const typename A::Aggregate& a, const Reading& reading) {
    return reading.count > 0 ? A::finalize(a) : kNaN;
  }
};

inline double countOf(const Reading& reading) { return reading.count; }
inline double rateOf(const Reading& reading) { return perSecond(reading.count, reading); }

template <double (*kFrom)(const Reading&)>
constexpr Statistic counted(const char* name, unsigned traits = 0) {
  return {name, kMerges | kTakesItems | traits, nullptr,
          [](const void*, const Request&, const Reading& reading) { return kFrom(reading); }};
}

}  // namespace windrow::engine
