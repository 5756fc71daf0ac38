#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "windrow/aggregation.hpp"

// Stored sketches depend on these hashes, so they can never change.
namespace windrow {

/// The output function of SplitMix64.
inline std::uint64_t mix(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

/// The same bits for values that count as one: both zeros, and all NaNs.
inline std::uint64_t identityOf(double x) { return std::bit_cast<std::uint64_t>(std::isnan(x) ? kNaN : x + 0); }

inline std::uint64_t hashOf(double x) { return mix(identityOf(x)); }

inline std::uint64_t hashOf(std::string_view text) {
  std::uint64_t hash = text.size();
  for (const char byte : text) hash = mix(hash) ^ static_cast<unsigned char>(byte);
  return mix(hash);
}

}  // namespace windrow
