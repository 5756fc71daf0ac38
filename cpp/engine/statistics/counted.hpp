#pragma once

#include "engine/state/statistic.hpp"
#include "windrow/aggregations/sum.hpp"

/// Statistics that use the count and the time which every window and row knows, so their aggregates need neither.
namespace windrow::engine {

inline double perSecond(double total, const ReadContext& context) {
  return context.seconds > 0 ? total / context.seconds : kNaN;
}

struct CountedMean : Sum {
  static double finalize(const Aggregate& a, const ReadContext& context) { return Sum::finalize(a) / context.count; }
};

struct SumRate : Sum {
  static double finalize(const Aggregate& a, const ReadContext& context) {
    return perSecond(Sum::finalize(a), context);
  }
};

template <Aggregation A>
struct NaNOfNothing : A {
  static double finalize(const typename A::Aggregate& a, const ReadContext& context) {
    return context.count > 0 ? A::finalize(a) : kNaN;
  }
};

inline double countOf(const ReadContext& context) { return context.count; }
inline double rateOf(const ReadContext& context) { return perSecond(context.count, context); }

template <double (*kFrom)(const ReadContext&)>
constexpr Statistic counted(const char* name, unsigned traits = 0) {
  return {name, kMerges | kTakesItems | traits, nullptr,
          [](const void*, const Request&, const ReadContext& context) { return kFrom(context); }};
}

}  // namespace windrow::engine
