#pragma once

#include "engine/statistics/tracker.hpp"

namespace windrow::engine {

/// The part of an aggregation whose aggregate owns memory. What derives from it saves and loads.
template <Aggregation A>
class SketchPart : public OwningPart<typename A::Aggregate> {
 public:
  using Aggregate = typename A::Aggregate;
  using OwningPart<Aggregate>::of;

  explicit SketchPart(A aggregation) : sketch(aggregation) {}

  void append(void* into, const Samples& events) const final { appendSamples(sketch, of(into), events); }
  void absorb(void* into, const void* newer) const final { sketch.absorb(of(into), of(newer)); }

  const A sketch;
};

}  // namespace windrow::engine
