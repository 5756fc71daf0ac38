#pragma once

#include "engine/state/columns.hpp"
#include "windrow/aggregations/sum.hpp"

/// Statistics that use the count which every window and row keeps, so that their aggregates need none of their own.
namespace windrow::engine {

struct CountedMean : Sum {
  static double finalize(const Aggregate& a, Reading reading) { return Sum::finalize(a) / reading.count; }
};

struct SumRate : Sum {
  static double finalize(const Aggregate& a, Reading reading) { return Sum::finalize(a) / reading.seconds; }
};

template <Aggregation A>
struct NaNOfNothing : A {
  static double finalize(const typename A::Aggregate& a, Reading reading) {
    return reading.count > 0 ? A::finalize(a) : kNaN;
  }
};

inline double countOf(Reading reading) { return reading.count; }
inline double rateOf(Reading reading) { return reading.count / reading.seconds; }

template <double (*kFrom)(Reading)>
constexpr Statistic counted(const char* name, unsigned traits = 0) {
  return {name, kMerges | kTakesItems | traits, nullptr,
          [](Columns& columns, const Request&) { return kFrom(columns.reading()); },
          [](const void*, const Request&, Reading reading) { return kFrom(reading); }};
}

}  // namespace windrow::engine
