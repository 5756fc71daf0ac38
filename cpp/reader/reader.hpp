#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "reader/layout.hpp"
#include "reader/parser.hpp"
#include "reader/picker.hpp"

namespace windrow::reader {

/// What is wanted of a feed, and what has been learned of it.
struct Feed {
  Plan plan;
  Layout layout;
};

/// Reads frames of JSON or JSON Lines into cells.
class Reader {
 public:
  /// How many bytes after a frame are the reader's to write on.
  static constexpr std::size_t kPadding = 32;

  /// `seed` is for the dictionary of texts.
  explicit Reader(std::uint64_t seed);

  /// A document that is broken gives one cell, for its fault, and no other.
  const Cells& read(Feed& feed, char* frame, std::size_t size);

  /// Counts the times that the dictionary was full, and started its ids afresh.
  std::uint32_t generation() const { return generation_; }

 private:
  void readUnfamiliar(const char* from);
  std::optional<Failure> readDocument(const char* from, const char* to);
  bool replay(const char* from, const char* to);
  std::optional<Failure> parse(const char* from, const char* to);
  bool finish(bool isWhole, std::size_t firstCell, const char* from, const char* to);
  void leaveToJavaScript(std::size_t firstCell, const char* from, const char* to);
  bool hasWholeLine(const char* from, std::ptrdiff_t mostIndent);
  std::ptrdiff_t indentOf(const char* line) const;
  void readLines(const char* from);
  void addFault(Kind kind, const char* from, const char* to, Failure failure);
  const char* endOfLine(const char* from) const;
  const char* skipBlanks(const char* from) const;
  Span spanOf(const char* from, const char* to) const;

  Picker picker_;
  Parser parser_{picker_};
  Cells& cells_ = picker_.cells;
  Feed* feed_ = nullptr;
  const char* frame_ = nullptr;
  const char* end_ = nullptr;
  std::uint64_t seed_;
  std::uint32_t generation_ = 0;
};

}  // namespace windrow::reader
