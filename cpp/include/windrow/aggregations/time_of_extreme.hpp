#pragma once

#include <cmath>

#include "windrow/aggregations/extremes.hpp"

namespace windrow {

/// When the least or greatest value came, the earliest on ties. NaN of nothing, or if any value is NaN.
template <bool kGreatest>
struct TimeOfExtreme {
  using Accumulator = TimeOfExtreme;
  using Value = Timed;
  using Aggregate = Timed;
  using Output = double;
  static constexpr bool kCommutative = true;

  static Timed empty() { return {Extreme<kGreatest>::empty(), kInfinity}; }
  static Timed unit(const Timed& event) { return event; }
  static Timed combine(const Timed& a, const Timed& b) {
    const bool beats = kGreatest ? b.value > a.value : b.value < a.value;
    return beats || std::isnan(b.value) || (b.value == a.value && b.time < a.time) ? b : a;
  }
  static void append(Timed& into, const Timed& event) {
    if (kGreatest ? event.value < into.value : event.value > into.value) [[likely]] {
      return;
    }
    into = combine(into, event);
  }
  static double finalize(const Timed& a) { return std::isnan(a.value) || a.time == kInfinity ? kNaN : a.time; }
};

using TimeOfMin = TimeOfExtreme<false>;
using TimeOfMax = TimeOfExtreme<true>;

}  // namespace windrow
