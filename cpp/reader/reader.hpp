#pragma once

#include <boost/json/basic_parser.hpp>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "reader/picker.hpp"

namespace windrow::reader {

/// Reads frames of JSON or JSON Lines into cells.
class Reader {
 public:
  /// How many bytes after a frame are the reader's to write on.
  static constexpr std::size_t kPadding = 48;

  /// `seed` is for the dictionary of texts.
  explicit Reader(std::uint64_t seed);

  /// A document that is broken gives one cell, for its fault, and no other.
  const Cells& read(Plan& plan, char* frame, std::size_t size);

  /// Counts the times that the dictionary was full, and started its ids afresh.
  std::uint32_t generation() const { return generation_; }

 private:
  struct Failure {
    Fault fault;
    const char* at;
  };

  std::optional<Failure> readDocument(const char* from, const char* to);
  void leaveToJavaScript(std::size_t firstCell, const char* from, const char* to);
  bool hasWholeLine(const char* from, std::ptrdiff_t mostIndent);
  std::ptrdiff_t indentOf(const char* line) const;
  void readLines(const char* from);
  void addFault(Kind kind, const char* from, const char* to, Failure failure);
  const char* endOfLine(const char* from) const;
  const char* skipBlanks(const char* from) const;
  Span spanOf(const char* from, const char* to) const;

  boost::json::basic_parser<Picker> parser_;
  Cells& cells_;
  Plan* plan_ = nullptr;
  const char* frame_ = nullptr;
  const char* end_ = nullptr;
  std::uint64_t seed_;
  std::uint32_t generation_ = 0;
};

}  // namespace windrow::reader
