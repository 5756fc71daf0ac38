#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "windrow/aggregation.hpp"

namespace windrow::engine {

/// A missing value is a NaN with a payload that arithmetic never produces. Snapshots store it as it is.
inline constexpr std::uint64_t kMissingBits = 0x7ff80000'57524f57;

inline double missing() { return std::bit_cast<double>(kMissingBits); }
inline bool isMissing(double x) { return std::bit_cast<std::uint64_t>(x) == kMissingBits; }

/// A key, as the small number that the caller chose for it.
using Slot = std::uint32_t;

struct Event {
  double value;
  double time;
  double y;
};

/// A view of consecutive events. `times` and `ys` are null where no statistic reads them.
struct Events {
  const double* values;
  const double* times;
  const double* ys;
  std::size_t size;
  /// True only if no value is missing. It says nothing of `ys`.
  bool complete;

  static Events of(const Event& event) { return {&event.value, &event.time, &event.y, 1, !isMissing(event.value)}; }

  Event operator[](std::size_t i) const {
    return {values[i], times != nullptr ? times[i] : 0, ys != nullptr ? ys[i] : 0};
  }

  Events slice(std::size_t from, std::size_t to) const {
    return {values + from, times != nullptr ? times + from : nullptr, ys != nullptr ? ys + from : nullptr, to - from,
            complete};
  }

  std::size_t countMissing() const {
    std::size_t count = 0;
    for (std::size_t i = 0; !complete && i < size; ++i) count += isMissing(values[i]) ? 1 : 0;
    return count;
  }
};

/// Calls `use` with event `i` as the kind of value that an aggregation takes, unless that is missing.
template <class Value, class Use>
[[gnu::always_inline]] inline void project(const Events& from, std::size_t i, const Use& use) {
  const double x = from.values[i];
  if (isMissing(x)) [[unlikely]] {
    return;
  }
  if constexpr (std::is_same_v<Value, Timed>) {
    use(Timed{x, from.times[i]});
  } else if constexpr (std::is_same_v<Value, Pair>) {
    if (!isMissing(from.ys[i])) use(Pair{x, from.ys[i]});
  } else {
    use(x);
  }
}

template <class Value, class Use>
void forEachPresent(const Events& events, const Use& use) {
  for (std::size_t i = 0; i < events.size; ++i) project<Value>(events, i, use);
}

template <Aggregation A>
[[gnu::noinline]] void appendEvents(const A& a, typename A::Aggregate& into, const Events& events) {
  constexpr std::size_t kWorthVectors = 8;
  const std::span values(events.values, events.size);
  std::size_t done = 0;
  if (events.complete && events.size >= kWorthVectors) {
    if constexpr (requires { a.appendAll(into, values); }) return a.appendAll(into, values);
    // A missing y is a NaN, which this leaves alone.
    if constexpr (requires { a.appendSome(into, values, values); }) {
      done = a.appendSome(into, values, {events.ys, events.size});
    }
  }
  for (; done < events.size; ++done) {
    project<typename A::Value>(events, done, [&](const auto& value) { append(a, into, value); });
  }
}

}  // namespace windrow::engine
