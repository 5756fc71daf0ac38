#pragma once

#include <cmath>
#include <cstddef>

#include "engine/base/events.hpp"
#include "windrow/simd.hpp"

namespace windrow::engine {

inline bool hasNaN(const double* values, std::size_t count) {
  simd::Mask found{};
  std::size_t i = 0;
  for (; i + 4 <= count; i += 4) found |= simd::isNaN(simd::load(values + i)) | simd::isNaN(simd::load(values + i + 2));
  bool any = (found[0] | found[1]) != 0;
  for (; i < count; ++i) any = any || std::isnan(values[i]);
  return any;
}

/// Turns NaNs into missing values if the settings say so, and returns whether none is missing.
inline bool markMissing(double* values, std::size_t count, bool skipsNaN) {
  if (!hasNaN(values, count)) return true;
  bool complete = true;
  for (std::size_t i = 0; i < count; ++i) {
    if (skipsNaN && std::isnan(values[i])) values[i] = missing();
    complete = complete && !isMissing(values[i]);
  }
  return complete;
}

}  // namespace windrow::engine
