#pragma once

#include <cstdint>

#include "windrow/aggregation.hpp"

namespace windrow {

template <class T = double>
struct Count {
  using Value = T;
  using Aggregate = std::uint64_t;
  using Output = std::uint64_t;

  static Aggregate empty() { return 0; }
  static Aggregate unit(const Value& /*value*/) { return 1; }
  static Aggregate combine(Aggregate a, Aggregate b) { return a + b; }
  static Output finalize(Aggregate a) { return a; }
};

}  // namespace windrow
