#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

/// By series, to within 1e-12. Unlike the C library's, they give the same bits on every machine, so a value has one
/// bucket wherever it is counted, and they need no tables, which would be a twentieth of the WebAssembly download.
namespace windrow {

/// Of a finite number above 0.
inline double logarithm(double x) {
  const bool isSubnormal = x < std::numeric_limits<double>::min();
  const auto bits = std::bit_cast<std::int64_t>(isSubnormal ? x * 0x1p54 : x);
  constexpr int kFractionBits = 52;
  const std::int64_t doublings = (bits - std::bit_cast<std::int64_t>(std::numbers::sqrt2 / 2)) >> kFractionBits;
  const auto nearOne = std::bit_cast<double>(bits - (doublings << kFractionBits));

  // ln((1 + s) / (1 - s)) = 2 (s + s³/3 + s⁵/5 + ...), and here |s| < 0.172.
  const double s = (nearOne - 1) / (nearOne + 1);
  const double s2 = s * s;
  const double s4 = s2 * s2;
  const double even = 2 + s4 * (2.0 / 5 + s4 * (2.0 / 9 + s4 * (2.0 / 13)));
  const double odd = 2.0 / 3 + s4 * (2.0 / 7 + s4 * (2.0 / 11 + s4 * (2.0 / 15)));
  return (static_cast<int>(doublings) - (isSubnormal ? 54 : 0)) * std::numbers::ln2 + s * (even + s2 * odd);
}

inline double exponential(double x) {
  constexpr double kPastEveryDouble = 800;
  x = std::clamp(x, -kPastEveryDouble, kPastEveryDouble);
  const double doublings = std::floor(x / std::numbers::ln2 + 0.5);
  const double rest = x - doublings * std::numbers::ln2;
  double series = 1;
  for (int term = 12; term > 0; --term) series = 1 + series * (rest / term);
  return std::ldexp(series, static_cast<int>(doublings));
}

}  // namespace windrow
