#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "engine/base/bytes.hpp"
#include "engine/base/events.hpp"

namespace windrow::engine {

/// The order in which events came, as one whole number: a count, and the stream that did the counting. A stream is
/// source 0, and numbers on the sources of those that it merges. Only arrivals of one source can be compared.
struct Arrival {
  static constexpr double kSources = 512;
  /// Stands for all the sources that have no number.
  static constexpr double kUnknown = kSources - 1;

  static double sourceOf(double arrival) { return arrival - kSources * std::floor(arrival / kSources); }
  static double imported(double arrival, double sourcesBefore) {
    return sourceOf(arrival) + sourcesBefore < kUnknown ? arrival + sourcesBefore : kUnknown;
  }
  static bool areComparable(double a, double b) { return sourceOf(a) == sourceOf(b) && sourceOf(a) != kUnknown; }
};

/// The first or last sample by time, with its y, which breaks ties.
template <bool kLatest>
struct OrderedEnd {
  using Value = Sample;
  using Aggregate = Sample;
  using Output = double;

  static Sample empty() { return {kNaN, kLatest ? -kInfinity : kInfinity, 0}; }
  static Sample unit(const Sample& sample) { return sample; }
  static double finalize(const Sample& a) { return a.value; }

 protected:
  /// Whether the second is the one to keep.
  static bool wins(double kept, double other) { return kLatest ? other >= kept : other < kept; }

  /// Of ties that nothing else breaks, the least value is first and the greatest last.
  static bool winsByValue(double kept, double other) {
    return kLatest ? rankOf(other) > rankOf(kept) : rankOf(other) < rankOf(kept);
  }

 private:
  /// Orders all doubles, with -0 below 0 and NaN above all.
  static std::int64_t rankOf(double x) {
    const auto bits = std::bit_cast<std::int64_t>(std::isnan(x) ? kNaN : x);
    return bits < 0 ? bits ^ INT64_MAX : bits;
  }
};

/// Within a key, ties go by position. Between keys they go by `Arrival`.
template <bool kLatest>
struct EndByArrival : OrderedEnd<kLatest> {
  using Accumulator = EndByArrival;
  using OrderedEnd<kLatest>::wins;

  static Sample combine(const Sample& a, const Sample& b) { return wins(a.time, b.time) ? b : a; }
  static void append(Sample& into, const Sample& sample) {
    if (wins(into.time, sample.time)) into = sample;
  }

  static void join(Sample& into, const Sample& peer) {
    if (peer.time != into.time) return append(into, peer);
    const bool isOurs = Arrival::areComparable(into.y, peer.y);
    if (isOurs ? wins(into.y, peer.y) : EndByArrival::winsByValue(into.value, peer.value)) into = peer;
  }

  static Sample imported(const Sample& a, double sources) { return {a.value, a.time, Arrival::imported(a.y, sources)}; }
  static void loadOlder(Sample& into, ByteReader& reader) { into = {reader.f64(), reader.f64(), Arrival::kUnknown}; }
};

/// Ties go by a column, such as a trade's id, in any order of arrival. A missing one is the least.
template <bool kLatest>
struct EndByColumn : OrderedEnd<kLatest> {
  using Accumulator = EndByColumn;
  using OrderedEnd<kLatest>::wins;
  static constexpr bool kCommutative = true;

  static Sample unit(const Sample& sample) {
    return {sample.value, sample.time, std::isnan(sample.y) ? -kInfinity : sample.y};
  }
  static Sample combine(const Sample& a, const Sample& b) {
    if (a.time != b.time) return wins(a.time, b.time) ? b : a;
    return (a.y != b.y ? wins(a.y, b.y) : EndByColumn::winsByValue(a.value, b.value)) ? b : a;
  }
};

}  // namespace windrow::engine
