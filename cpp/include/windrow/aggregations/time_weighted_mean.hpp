#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

#include "windrow/aggregations/weighted.hpp"

namespace windrow {

/// The mean of a step function: each value holds until the next, from the first time to the last. Values must be in
/// time order. If no time passes it is the last value. To run on to a later moment, append any finite value there.
struct TimeWeightedMean {
  using Value = Timed;
  struct Aggregate {
    /// NaN while empty.
    double start = kNaN;
    Timed last{kNaN, kNaN};
    Sum::Aggregate area;
  };
  using Output = double;

  static Aggregate empty() { return {}; }
  static Aggregate unit(const Timed& event) {
    return {event.time, event, Sum::unit(std::isnan(event.value) ? kNaN : 0)};
  }

  static Aggregate combine(const Aggregate& a, const Aggregate& b) {
    if (std::isnan(a.start)) return b;
    if (std::isnan(b.start)) return a;
    Sum::Aggregate area = Sum::combine(a.area, b.area);
    if (b.start > a.last.time) area.add(exactProduct(a.last.value, b.start - a.last.time));
    return {a.start, b.last, area};
  }

  static double finalize(const Aggregate& a) {
    const double area = Sum::finalize(a.area);
    return a.last.time > a.start ? area / (a.last.time - a.start) : area + a.last.value;
  }
};

/// The mean of a step function with holes: a value holds until the next event, and for `staleAfter` at most. A gap
/// holds nothing, and time with no value is left out. Events must be in time order. If no value has held for any time
/// it is the last event's value, which is NaN for a gap or for nothing.
struct HeldMean {
  using Value = Timed;
  struct Aggregate {
    /// NaN while empty.
    double start = kNaN;
    Timed last{kNaN, kNaN};
    Sum::Aggregate area;
    /// The time for which a value held.
    double held = 0;
  };
  using Output = double;

  /// A gap's value is a NaN that arithmetic never produces. Any other NaN makes the mean NaN.
  static constexpr std::uint64_t kGapBits = 0x7ff80000'57524f57;

  double staleAfter = kInfinity;

  static Timed gapAt(double time) { return {std::bit_cast<double>(kGapBits), time}; }
  static bool isGap(const Timed& event) { return std::bit_cast<std::uint64_t>(event.value) == kGapBits; }

  static Aggregate empty() { return {}; }
  static Aggregate unit(const Timed& event) {
    return {event.time, event, Sum::unit(std::isnan(event.value) && !isGap(event) ? kNaN : 0), 0};
  }

  /// An event from before a window's `start`, of which only the rest of the hold counts. It goes first.
  static Aggregate carriedTo(double start, const Timed& event) { return {std::max(start, event.time), event, {}, 0}; }

  Aggregate combine(const Aggregate& a, const Aggregate& b) const {
    if (std::isnan(a.start)) return b;
    if (std::isnan(b.start)) return a;
    Aggregate both{a.start, b.last, Sum::combine(a.area, b.area), a.held + b.held};
    const double hold = std::min(b.start - a.last.time, staleAfter) - std::max(a.start - a.last.time, 0.0);
    if (hold > 0 && !isGap(a.last)) {
      both.area.add(exactProduct(a.last.value, hold));
      both.held += hold;
    }
    return both;
  }

  /// Runs on to `now`, by appending a gap there. An event at `now` itself stays the last.
  Aggregate closedAt(double now, const Aggregate& a) const {
    return now > a.last.time ? combine(a, unit(gapAt(now))) : a;
  }

  static double finalize(const Aggregate& a) {
    const double area = Sum::finalize(a.area);
    if (a.held == 0) return isGap(a.last) ? kNaN : area + a.last.value;
    const double mean = area / a.held;
    if (!std::isfinite(mean)) return mean;
    // With what the division left over, a value that never changed comes back as it was.
    return mean + Sum::finalizeBoth(a.area, exactProduct(-mean, a.held)) / a.held;
  }
};

}  // namespace windrow
