#pragma once

#include <memory>

#include "engine/state/columns.hpp"

namespace windrow::engine {

/// A column that follows each value in and out, in any order. `Derived` has `add(x)` and `remove(x)`.
template <class Derived>
class Tracker : public Column {
 public:
  void insert(const Events& events) final {
    forEachPresent<double>(events, [this](double x) { static_cast<Derived*>(this)->add(x); });
  }
  void evict(const Events& events) final {
    forEachPresent<double>(events, [this](double x) { static_cast<Derived*>(this)->remove(x); });
  }
};

template <class Base, class Derived>
std::unique_ptr<Base> make(const Settings& settings) {
  if constexpr (std::is_constructible_v<Derived, const Settings&>) {
    return std::make_unique<Derived>(settings);
  } else {
    return std::make_unique<Derived>();
  }
}

/// The accumulator of a column that does not merge.
template <class C>
inline constexpr Accumulator kColumnOnly{false, nullptr, &make<Column, C>};

template <class C>
double readColumn(Columns& columns, const Request& request) {
  return columns.column<C>(request).read(columns, request);
}

}  // namespace windrow::engine
