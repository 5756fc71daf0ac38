#pragma once

#include <cstdint>

#include "engine/base/bytes.hpp"

namespace windrow::engine {

/// What a stream has to tell its caller, in the order in which it happened. Each item is its kind, and then numbers.
enum class News : std::uint8_t {
  /// A row, as `RowFormat` has it, with its slot as the group.
  kStep,
  /// Of an event that was too late: its slot and time; then for each of its first two fields, whether that is missing,
  /// and its value.
  kDrop,
  /// A slot that has lost its series, or never got one, and is free for another key.
  kForgotten,
};

inline ByteWriter& begin(ByteWriter& news, News kind) {
  news.f64(static_cast<double>(kind));
  return news;
}

}  // namespace windrow::engine
