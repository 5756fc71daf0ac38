#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

namespace windrow::reader {

static_assert(std::endian::native == std::endian::little);

/// Eight bytes, the first of them lowest.
inline std::uint64_t wordAt(const char* bytes) {
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

}  // namespace windrow::reader
