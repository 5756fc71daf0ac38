#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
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

/// The columns that an accumulator reads.
struct Inputs {
  static constexpr int kNone = -1;

  int x = 0;
  int y = kNone;

  bool operator==(const Inputs&) const = default;
};

/// What one accumulator reads of an event.
struct Sample {
  double value;
  double time;
  double y;
};

/// A view of consecutive samples. What the accumulator does not read may be null, or any other column.
struct Samples {
  const double* values;
  const double* times;
  const double* ys;
  std::size_t size;
  /// True only if no value is missing.
  bool complete;

  static Samples of(const Sample& one) { return {&one.value, &one.time, &one.y, 1, !isMissing(one.value)}; }

  Sample operator[](std::size_t i) const {
    return {values[i], times != nullptr ? times[i] : 0, ys != nullptr ? ys[i] : 0};
  }

  Samples slice(std::size_t from, std::size_t to) const {
    return {values + from, times != nullptr ? times + from : nullptr, ys != nullptr ? ys + from : nullptr, to - from,
            complete};
  }

  std::size_t countMissing() const {
    std::size_t count = 0;
    for (std::size_t i = 0; !complete && i < size; ++i) count += isMissing(values[i]) ? 1 : 0;
    return count;
  }
};

/// A view of consecutive events: a time and some columns for each. Where times are not kept, they are any column.
struct Events {
  const double* cells;
  /// From one column to the next, in doubles.
  std::size_t stride;
  const double* times;
  std::size_t size;
  /// True only if no cell is missing.
  bool complete;

  const double* column(std::size_t index) const { return cells + index * stride; }
  Samples samples(Inputs inputs) const {
    return {column(inputs.x), times, column(std::max(inputs.y, 0)), size, complete};
  }
  Events slice(std::size_t from, std::size_t to) const {
    return {cells + from, stride, times + from, to - from, complete};
  }
  Events at(std::size_t i) const { return slice(i, i + 1); }
};

/// One event that is kept by itself.
class OwnedEvent {
 public:
  explicit OwnedEvent(std::size_t columns) : data_(new double[columns + 1]()) {}
  OwnedEvent(std::size_t columns, const Events& one) : OwnedEvent(columns) { assign(columns, one); }

  void assign(std::size_t columns, const Events& one) {
    time() = one.times[0];
    for (std::size_t i = 0; i < columns; ++i) cell(i) = *one.column(i);
  }

  double& time() const { return data_[0]; }
  double& cell(std::size_t column) const { return data_[column + 1]; }
  Events view() const { return {data_.get() + 1, 1, data_.get(), 1, false}; }

 private:
  std::unique_ptr<double[]> data_;
};

/// Calls `use` with sample `i` as the kind of value that an aggregation takes, unless that is missing.
template <class Value, class Use>
[[gnu::always_inline]] inline void project(const Samples& from, std::size_t i, const Use& use) {
  const double x = from.values[i];
  if (isMissing(x)) [[unlikely]] {
    return;
  }
  if constexpr (std::is_same_v<Value, Timed>) {
    use(Timed{x, from.times[i]});
  } else if constexpr (std::is_same_v<Value, Sample>) {
    use(Sample{x, from.times[i], from.ys[i]});
  } else if constexpr (std::is_same_v<Value, Pair>) {
    if (!isMissing(from.ys[i])) use(Pair{x, from.ys[i]});
  } else {
    use(x);
  }
}

template <class Value, class Use>
void forEachPresent(const Samples& events, const Use& use) {
  for (std::size_t i = 0; i < events.size; ++i) project<Value>(events, i, use);
}

template <Aggregation A>
[[gnu::noinline]] void appendSamples(const A& a, typename A::Aggregate& into, const Samples& events) {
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
