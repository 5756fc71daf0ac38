// Eight bytes must be readable after any text that is given to these.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "reader/word.hpp"

namespace windrow::reader {

struct Decimal {
  double value;
  /// Null if there is no number.
  const char* end;
};

/// The nearest double, for the number of JSON's grammar that starts at `from`. It must be followed by some other byte.
[[gnu::noinline]] Decimal anyDecimalAt(const char* from);

inline constexpr std::array<std::uint64_t, 16> kPowersOfTen = [] {
  std::array<std::uint64_t, 16> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
  return powers;
}();

/// Appends a run of digits to `number`, eight at a time, so that its length costs no branch. Gives the run's end.
inline const char* takeDigits(const char* at, std::uint64_t& number) {
  constexpr std::uint64_t kEachByte = 0x0101010101010101;
  for (;; at += 8) {
    std::uint64_t digits = wordAt(at) ^ ('0' * kEachByte);
    const int count = std::countr_zero(((digits + (0x80 - 10) * kEachByte) | digits) & (0x80 * kEachByte)) / 8;
    if (count == 0) return at;
    digits <<= 64 - 8 * count;
    digits = (digits * (10 << 8 | 1)) >> 8 & 0x00ff00ff00ff00ff;
    digits = (digits * (100 << 16 | 1)) >> 16 & 0x0000ffff0000ffff;
    number = number * kPowersOfTen[count] + ((digits * (std::uint64_t{10'000} << 32 | 1)) >> 32);
    if (count < 8) return at + count;
  }
}

/// As `anyDecimalAt`. Up to 15 digits are exact in a double, as is their power of ten, so one division rounds rightly.
[[gnu::always_inline]] inline Decimal decimalAt(const char* from) {
  const char* first = from + (*from == '-' ? 1 : 0);
  std::uint64_t digits = 0;
  const char* point = takeDigits(first, digits);
  const char* end = *point == '.' ? takeDigits(point + 1, digits) : point;
  const bool isMalformed = point == first || end == point + 1 || (*first == '0' && point != first + 1);
  if (isMalformed || end - first > 15 || (*end | 0x20) == 'e') return anyDecimalAt(from);
  auto value = static_cast<double>(static_cast<std::int64_t>(digits));
  if (end != point) value /= static_cast<double>(static_cast<std::int64_t>(kPowersOfTen[end - point - 1]));
  return {first == from ? value : -value, end};
}

struct IsoTime {
  double milliseconds;
  bool hasZone;
};

/// Reads `2025-06-15T15:06:40.123+02:00` and its plainest variants, to the same bit as js/src/input/date-text.ts. All
/// else is left to that, errors too.
std::optional<IsoTime> isoTimeOf(std::string_view text);

}  // namespace windrow::reader
