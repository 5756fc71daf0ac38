#pragma once

#include "windrow/aggregation.hpp"

namespace windrow {

/// The value with the earliest or latest time. Equal times go by position, so give every value the same time to get
/// the plain ends of a sequence. NaN of nothing.
template <bool kLatest>
struct Endpoint {
  using Accumulator = Endpoint;
  using Value = Timed;
  using Aggregate = Timed;
  using Output = double;

  static Timed empty() { return {kNaN, kLatest ? -kInfinity : kInfinity}; }
  static Timed unit(const Timed& event) { return event; }
  static Timed combine(const Timed& a, const Timed& b) {
    return (kLatest ? b.time >= a.time : b.time < a.time) ? b : a;
  }
  static void append(Timed& into, const Timed& event) {
    if (kLatest ? event.time >= into.time : event.time < into.time) into = event;
  }
  static double finalize(const Timed& a) { return a.value; }
};

using First = Endpoint<false>;
using Last = Endpoint<true>;

}  // namespace windrow
