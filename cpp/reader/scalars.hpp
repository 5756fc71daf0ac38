#pragma once

#include <optional>
#include <string_view>

namespace windrow::reader {

/// The nearest double, if all of the text is a decimal that starts with a digit, after any minus sign.
std::optional<double> decimalOf(std::string_view text);

struct IsoTime {
  double milliseconds;
  bool hasZone;
};

/// Reads `2025-06-15T15:06:40.123+02:00` and its plainest variants, to the same bit as js/src/input/date-text.ts. All
/// else is left to that, errors too.
std::optional<IsoTime> isoTimeOf(std::string_view text);

}  // namespace windrow::reader
