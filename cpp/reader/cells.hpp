#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>

namespace windrow::reader {

/// js/src/feed/reader.ts has the same list.
enum class Kind : std::uint8_t {
  // The fields of the next record.
  kNumber,
  /// Milliseconds, from text that has a zone.
  kInstant,
  /// The same from text that has none, read as UTC.
  kWallTime,
  kText,
  /// Text with a backslash in it, as it was spelled.
  kEscapedText,
  /// A whole number that a double would round.
  kDigits,
  kTrue,
  kFalse,
  kNull,
  /// An object or an array.
  kContainer,

  /// Ends a record. `detail` is its own kind, and `column` counts its fields.
  kRecord,
  /// A frame with no record in it.
  kNoRecords,
  /// Digits that need quotes round them, in the next document.
  kQuote,
  /// A whole document, for JSON.parse to read.
  kDocument,
  /// `detail` is where the fault is, and `column` is a `Fault`.
  kBadLine,
  kBadFrame,
  /// The rest of a frame that has too many bad lines.
  kUnread,
};

enum class Fault : std::uint8_t { kSyntax, kIncomplete, kTooDeep };

/// Offsets in the frame. Those of text leave out its quotes.
struct Span {
  std::uint32_t from;
  std::uint32_t to;
};

/// One thing that was found in a frame.
struct Cell {
  /// The kind, with the column above its low byte.
  std::uint32_t head;
  /// Of text and digits, their id in the dictionary if they have one.
  std::uint32_t detail;
  union {
    double number;
    Span span;
  };

  Kind kind() const { return static_cast<Kind>(head & 0xff); }
};

/// What was found in a frame, in order.
class Cells {
 public:
  Cells() = default;
  Cells(const Cells&) = delete;
  Cells& operator=(const Cells&) = delete;
  ~Cells() { std::free(begin_); }

  Cell* begin() const { return begin_; }
  Cell* end() const { return end_; }
  std::size_t size() const { return static_cast<std::size_t>(end_ - begin_); }
  void truncate(std::size_t size) { end_ = begin_ + size; }

  Cell& add(Kind kind, std::uint32_t column = 0) {
    if (end_ == limit_) [[unlikely]] {
      grow();
    }
    end_->head = static_cast<std::uint32_t>(kind) | column << 8;
    return *end_++;
  }

  void add(Kind kind, Span span, std::uint32_t column = 0, std::uint32_t detail = 0) {
    Cell& cell = add(kind, column);
    cell.detail = detail;
    cell.span = span;
  }

 private:
  /// Unlike a vector, this grows in place where it can, which halves what a large frame needs.
  [[gnu::noinline]] void grow() {
    const std::size_t used = size();
    const std::size_t capacity = std::max<std::size_t>(used + used / 2, 1024);
    auto* grown = static_cast<Cell*>(std::realloc(begin_, capacity * sizeof(Cell)));
    if (grown == nullptr) std::abort();
    begin_ = grown;
    end_ = begin_ + used;
    limit_ = begin_ + capacity;
  }

  Cell* begin_ = nullptr;
  Cell* end_ = nullptr;
  Cell* limit_ = nullptr;
};

}  // namespace windrow::reader
