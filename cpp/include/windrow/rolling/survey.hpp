#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "windrow/simd.hpp"

namespace windrow::rolling {

/// One quick look at some values, which tells a kernel what it need not guard against. Either way the kernel gives a
/// result that depends on the values in the window alone.
class Survey {
 public:
  [[gnu::noinline]] Survey(const double* values, std::size_t count) {
    if (count < 4) {
      // Too few to be worth it.
      largest_[0] = ~0U;
      return;
    }
    // A copy stays in registers.
    Survey seen = *this;
    for (std::size_t i = 0; i + 4 < count; i += 4) seen.look(values + i);
    seen.look(values + count - 4);
    *this = seen;
  }

  bool isFinite() const { return largestExponent() < kExponentOfInfinity; }
  bool hasNegative() const { return leastOf(flippedSigns_) < kSign; }
  bool mayHaveNegativeZero() const { return leastOf(flippedSigns_) == 0; }

  /// As doubles store them, biased by 1023.
  int largestExponent() const { return static_cast<int>(~leastOf(~largest_) >> kFractionBits); }
  /// Zeros are left out.
  int smallestExponent() const { return static_cast<int>((leastOf(belowSmallest_) + 1) >> kFractionBits); }

  static constexpr int kExponentOfInfinity = 2047;

 private:
  using U32x4 = simd::U32x4;
  static constexpr std::uint32_t kSign = 1U << 31U;
  static constexpr unsigned kFractionBits = 20;

  static std::uint32_t leastOf(U32x4 x) { return std::min({x[0], x[1], x[2], x[3]}); }

  void look(const double* four) {
    const U32x4 words = simd::highWords(simd::load(four), simd::load(four + 2));
    const U32x4 magnitudes = words & ~kSign;
    largest_ = largest_ > magnitudes ? largest_ : magnitudes;
    // A zero wraps round.
    belowSmallest_ = belowSmallest_ < magnitudes - 1 ? belowSmallest_ : magnitudes - 1;
    flippedSigns_ = flippedSigns_ < (words ^ kSign) ? flippedSigns_ : words ^ kSign;
  }

  U32x4 largest_{};
  U32x4 belowSmallest_ = ~U32x4{};
  U32x4 flippedSigns_ = ~U32x4{};
};

}  // namespace windrow::rolling
