#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <utility>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

/// Two doubles at a time, on the vector extensions of GCC and Clang. The only header that knows of WebAssembly.
namespace windrow::simd {

using F64x2 = double __attribute__((vector_size(16)));
/// What a comparison gives: all ones in each lane where it holds.
using Mask = decltype(F64x2{} < F64x2{});
using U32x4 = std::uint32_t __attribute__((vector_size(16)));

inline F64x2 both(double x) { return F64x2{x, x}; }
inline Mask bits(F64x2 x) { return __builtin_bit_cast(Mask, x); }
inline F64x2 fromBits(Mask x) { return __builtin_bit_cast(F64x2, x); }
inline F64x2 select(Mask mask, F64x2 yes, F64x2 no) { return fromBits((bits(yes) & mask) | (bits(no) & ~mask)); }
inline Mask isNaN(F64x2 x) { return x != x; }  // NOLINT(misc-redundant-expression)
inline F64x2 abs(F64x2 x) { return fromBits(bits(x) & ~bits(both(-0.0))); }
inline double abs(double x) { return std::abs(x); }
inline F64x2 zeroIfNaN(F64x2 x) { return fromBits(bits(x) & ~isNaN(x)); }
inline double zeroIfNaN(double x) { return std::isnan(x) ? 0 : x; }
inline bool any(Mask mask) { return (mask[0] | mask[1]) != 0; }
inline bool any(bool holds) { return holds; }

/// The first lanes of both, then the second lanes.
inline std::pair<F64x2, F64x2> transpose(F64x2 a, F64x2 b) {
  return {__builtin_shufflevector(a, b, 0, 2), __builtin_shufflevector(a, b, 1, 3)};
}

/// The sign, exponent and first 20 bits of the fraction of four doubles.
inline U32x4 highWords(F64x2 a, F64x2 b) {
  constexpr int kHigh = std::endian::native == std::endian::little ? 1 : 0;
  return __builtin_shufflevector(__builtin_bit_cast(U32x4, a), __builtin_bit_cast(U32x4, b), kHigh, kHigh + 2,
                                 kHigh + 4, kHigh + 6);
}

inline F64x2 load(const double* from) {
  F64x2 x;
  std::memcpy(&x, from, sizeof x);
  return x;
}

inline void store(double* to, F64x2 x) { std::memcpy(to, &x, sizeof x); }

// `lesser` and `greater` are one instruction each, and give `a` on a tie or a NaN.
// `minimum` and `maximum` are IEEE 754's: NaN wins, and -0 is below 0.
#if defined(__wasm_simd128__)

inline F64x2 lesser(F64x2 a, F64x2 b) { return __builtin_wasm_pmin_f64x2(a, b); }
inline F64x2 greater(F64x2 a, F64x2 b) { return __builtin_wasm_pmax_f64x2(a, b); }
inline F64x2 sqrt(F64x2 x) { return __builtin_wasm_sqrt_f64x2(x); }
inline bool all(Mask mask) { return __builtin_wasm_all_true_i64x2(mask) != 0; }
inline double minimum(double a, double b) { return __builtin_wasm_min_f64(a, b); }
inline double maximum(double a, double b) { return __builtin_wasm_max_f64(a, b); }

#else

#if defined(__SSE2__)
inline F64x2 lesser(F64x2 a, F64x2 b) { return _mm_min_pd(b, a); }
inline F64x2 greater(F64x2 a, F64x2 b) { return _mm_max_pd(b, a); }
inline F64x2 sqrt(F64x2 x) { return _mm_sqrt_pd(x); }
#else
inline F64x2 lesser(F64x2 a, F64x2 b) { return select(b < a, b, a); }
inline F64x2 greater(F64x2 a, F64x2 b) { return select(a < b, b, a); }
inline F64x2 sqrt(F64x2 x) { return F64x2{std::sqrt(x[0]), std::sqrt(x[1])}; }
#endif

inline bool all(Mask mask) { return (mask[0] & mask[1]) != 0; }
inline double minimum(double a, double b) { return b < a || std::isnan(b) || (a == b && std::signbit(b)) ? b : a; }
inline double maximum(double a, double b) { return -minimum(-a, -b); }

#endif

/// IEEE 754's minimum of a run, in each lane. The engines' own instruction for it has a long latency, so the NaNs and
/// signs that `lesser` would lose are gathered beside it.
struct RunningMinimum {
  F64x2 least = both(INFINITY);
  Mask flags{};

  void add(F64x2 x) {
    least = lesser(least, x);
    flags |= isNaN(x) | (bits(x) & bits(both(-0.0)));
  }
  F64x2 value() const { return fromBits(bits(least) | flags); }
  F64x2 valueWith(F64x2 other) const { return fromBits(bits(lesser(other, least)) | flags); }
};

}  // namespace windrow::simd
