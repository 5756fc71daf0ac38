#include "reader/scalars.hpp"

#include <fast_float/fast_float.h>

#include <chrono>
#include <cstddef>
#include <cstdint>

namespace windrow::reader {
namespace {

constexpr std::size_t kThroughSeconds = sizeof "2025-06-15T15:06:40" - 1;
constexpr std::size_t kLongestFraction = 15;
constexpr unsigned kNotDigits = 10'000;

bool isDigit(char c) { return c >= '0' && c <= '9'; }

unsigned twoDigits(std::string_view text, std::size_t at) {
  if (!isDigit(text[at]) || !isDigit(text[at + 1])) return kNotDigits;
  return static_cast<unsigned>(10 * (text[at] - '0') + text[at + 1] - '0');
}

/// Takes `.123` off the front of `text`, and gives it in milliseconds.
double takeFraction(std::string_view& text) {
  if (text.size() < 2 || text[0] != '.' || !isDigit(text[1])) return 0;
  std::int64_t digits = 0;
  std::int64_t scale = 1;
  std::size_t at = 1;
  for (; at < text.size() && at <= kLongestFraction && isDigit(text[at]); ++at) {
    digits = 10 * digits + (text[at] - '0');
    scale *= 10;
  }
  text.remove_prefix(at);
  return static_cast<double>(digits) * 1000 / static_cast<double>(scale);
}

std::optional<int> offsetInMinutes(std::string_view zone) {
  if (zone.empty() || (zone.size() == 1 && zone[0] == 'Z')) return 0;
  const bool hasColon = zone.size() == 6 && zone[3] == ':';
  if ((!hasColon && zone.size() != 5) || (zone[0] != '+' && zone[0] != '-')) return std::nullopt;
  const unsigned hours = twoDigits(zone, 1);
  const unsigned minutes = twoDigits(zone, zone.size() - 2);
  if (hours > 23 || minutes > 59) return std::nullopt;
  return (zone[0] == '-' ? -1 : 1) * static_cast<int>(60 * hours + minutes);
}

}  // namespace

Decimal anyDecimalAt(const char* from) {
  const char* last = from;
  while (isDigit(*last) || *last == '.' || *last == '-' || *last == '+' || (*last | 0x20) == 'e') ++last;
  // Out of range, it is left as infinity or zero, as JavaScript has it.
  double value = 0;
  const auto [end, error] = fast_float::from_chars(from, last, value, fast_float::chars_format::json);
  return {value, error == std::errc::invalid_argument ? nullptr : end};
}

std::optional<IsoTime> isoTimeOf(std::string_view text) {
  if (text.size() < kThroughSeconds || text[4] != '-' || text[7] != '-' || (text[10] != 'T' && text[10] != ' ') ||
      text[13] != ':' || text[16] != ':') {
    return std::nullopt;
  }
  const unsigned year = 100 * twoDigits(text, 0) + twoDigits(text, 2);
  const unsigned month = twoDigits(text, 5);
  const unsigned day = twoDigits(text, 8);
  const unsigned hour = twoDigits(text, 11);
  const unsigned minute = twoDigits(text, 14);
  const unsigned second = twoDigits(text, 17);
  if (year > 9999 || month > 12 || day > 31 || hour > 23 || minute > 59 || second > 59) return std::nullopt;
  const std::chrono::year_month_day date{std::chrono::year{static_cast<int>(year)}, std::chrono::month{month},
                                         std::chrono::day{day}};
  text.remove_prefix(kThroughSeconds);
  const double fraction = takeFraction(text);
  const std::optional<int> offset = offsetInMinutes(text);
  if (!date.ok() || !offset) return std::nullopt;
  const std::int64_t days = std::chrono::sys_days{date}.time_since_epoch().count();
  const std::int64_t seconds = ((days * 24 + hour) * 60 + minute - *offset) * 60 + second;
  return IsoTime{static_cast<double>(seconds * 1000) + fraction, !text.empty()};
}

}  // namespace windrow::reader
