#pragma once

#include <memory>
#include <new>

#include "engine/state/statistic.hpp"

namespace windrow::engine {

/// The part of an aggregation whose aggregate owns memory. What derives from it saves and loads.
template <Aggregation A>
class SketchPart : public Part {
 public:
  using Aggregate = typename A::Aggregate;

  explicit SketchPart(A aggregation) : sketch(aggregation) {}

  std::size_t bytes() const final { return (sizeof(Aggregate) + sizeof(double) - 1) / sizeof(double) * sizeof(double); }
  void construct(void* at) const final { new (at) Aggregate(); }
  void destroy(void* at) const final { std::destroy_at(&of(at)); }
  void append(void* into, const Events& events) const final { appendEvents(sketch, of(into), events); }
  void absorb(void* into, const void* newer) const final { sketch.absorb(of(into), of(newer)); }

  static Aggregate& of(void* part) { return *static_cast<Aggregate*>(part); }
  static const Aggregate& of(const void* part) { return *static_cast<const Aggregate*>(part); }

  const A sketch;
};

}  // namespace windrow::engine
