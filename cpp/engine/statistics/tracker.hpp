#pragma once

#include <memory>
#include <new>
#include <type_traits>

#include "engine/state/statistic.hpp"

/// For accumulators that are not flat: the bases of their parts and followers.
namespace windrow::engine {

/// A part whose aggregate owns memory. What derives from it appends, absorbs, saves and loads.
template <class Aggregate>
class OwningPart : public Part {
  static_assert(sizeof(Aggregate) <= kLargestAggregate * sizeof(double));

 public:
  std::size_t bytes() const final { return (sizeof(Aggregate) + sizeof(double) - 1) / sizeof(double) * sizeof(double); }
  bool ownsMemory() const final { return true; }
  void construct(void* at) const final { new (at) Aggregate(); }
  void destroy(void* at) const final { std::destroy_at(&of(at)); }

  static Aggregate& of(void* part) { return *static_cast<Aggregate*>(part); }
  static const Aggregate& of(const void* part) { return *static_cast<const Aggregate*>(part); }
};

/// A follower that follows each value in and out, in any order. `Derived` has `add(x)` and `remove(x)`.
template <class Derived>
class Tracker : public Follower {
 public:
  void insert(const Samples& events) final {
    forEachPresent<double>(events, [this](double x) { static_cast<Derived*>(this)->add(x); });
  }
  void evict(const Samples& events) final {
    forEachPresent<double>(events, [this](double x) { static_cast<Derived*>(this)->remove(x); });
  }
};

template <class Base, class Derived>
std::unique_ptr<Base> make(const Settings& settings, Accumulator::Buckets buckets) {
  if constexpr (std::is_constructible_v<Derived, const Settings&>) {
    return std::make_unique<Derived>(settings);
  } else if constexpr (std::is_constructible_v<Derived, Accumulator::Buckets>) {
    return std::make_unique<Derived>(buckets);
  } else {
    return std::make_unique<Derived>();
  }
}

}  // namespace windrow::engine
