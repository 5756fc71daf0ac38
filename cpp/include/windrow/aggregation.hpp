#pragma once

#include <concepts>
#include <limits>
#include <span>

namespace windrow {

inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

/// A summary of a sequence. `combine` must be associative with `empty()` as its identity. It need not be commutative
/// or have an inverse: every algorithm here keeps the older operand on the left, and none takes a value back out.
template <class A>
concept Aggregation = requires(const A& a, const typename A::Value& value, const typename A::Aggregate& aggregate) {
  { a.empty() } -> std::same_as<typename A::Aggregate>;
  { a.unit(value) } -> std::same_as<typename A::Aggregate>;
  { a.combine(aggregate, aggregate) } -> std::same_as<typename A::Aggregate>;
  { a.finalize(aggregate) } -> std::same_as<typename A::Output>;
};

// The algorithms work through the functions below. An aggregation may have a member of the same name that does the
// same thing faster.

template <Aggregation A>
void reset(const A& a, typename A::Aggregate& into) {
  if constexpr (requires { a.reset(into); }) {
    a.reset(into);
  } else {
    into = a.empty();
  }
}

template <Aggregation A>
[[gnu::always_inline]] inline void absorb(const A& a, typename A::Aggregate& into, const typename A::Aggregate& newer) {
  if constexpr (requires { a.absorb(into, newer); }) {
    a.absorb(into, newer);
  } else {
    into = a.combine(into, newer);
  }
}

template <Aggregation A>
[[gnu::always_inline]] inline void append(const A& a, typename A::Aggregate& into, const typename A::Value& newer) {
  if constexpr (requires { a.append(into, newer); }) {
    a.append(into, newer);
  } else {
    absorb(a, into, a.unit(newer));
  }
}

template <Aggregation A>
[[gnu::always_inline]] inline void prepend(const A& a, const typename A::Value& older, typename A::Aggregate& into) {
  if constexpr (requires { requires A::kCommutative; }) {
    append(a, into, older);
  } else {
    into = a.combine(a.unit(older), into);
  }
}

template <Aggregation A>
void appendAll(const A& a, typename A::Aggregate& into, std::span<const typename A::Value> newer) {
  if constexpr (requires { a.appendAll(into, newer); }) {
    a.appendAll(into, newer);
  } else {
    for (const auto& value : newer) append(a, into, value);
  }
}

/// Takes the aggregates of `A` as its values, for windows over blocks or panes.
template <Aggregation A>
struct OfAggregates {
  using Value = typename A::Aggregate;
  using Aggregate = typename A::Aggregate;
  using Output = typename A::Output;

  [[no_unique_address]] A inner;

  Aggregate empty() const { return inner.empty(); }
  Aggregate unit(const Value& value) const { return combine(empty(), value); }
  Aggregate combine(const Aggregate& a, const Aggregate& b) const { return inner.combine(a, b); }
  Output finalize(const Aggregate& a) const { return inner.finalize(a); }
  void reset(Aggregate& into) const { windrow::reset(inner, into); }
  void absorb(Aggregate& into, const Aggregate& newer) const { windrow::absorb(inner, into, newer); }
  void append(Aggregate& into, const Value& newer) const { absorb(into, newer); }
};

struct Timed {
  double value;
  double time;
};

struct Pair {
  double x;
  double y;
};

}  // namespace windrow
