#include "reader/reader.hpp"

#include <algorithm>
#include <cstring>
#include <string_view>

namespace windrow::reader {
namespace {

/// A frame may have this many bad lines, and one more for every ten good ones.
constexpr int kBadLines = 1000;
constexpr int kGoodLinesForABadOne = 10;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

bool isLineBreak(char c) { return c == '\n' || c == '\r'; }

bool isOpening(char c) { return c == '{' || c == '['; }

}  // namespace

Reader::Reader(std::uint64_t seed) : seed_(seed) { picker_.texts = Dictionary(seed); }

const Cells& Reader::read(Feed& feed, char* frame, std::size_t size) {
  if (picker_.texts.size() == kMostTexts) {
    picker_.texts = Dictionary(seed_);
    ++generation_;
  }
  feed_ = &feed;
  frame_ = frame;
  end_ = frame + size;
  cells_.truncate(0);
  std::memset(frame + size, ' ', kPadding);

  const char* from = skipBlanks(frame);
  if (from == end_) {
    cells_.add(Kind::kNoRecords, Span{});
  } else if (!replay(from, end_)) {
    readUnfamiliar(from);
  }
  return cells_;
}

void Reader::readUnfamiliar(const char* from) {
  const char* firstEnd = endOfLine(from);
  const char* second = skipBlanks(firstEnd);
  if (second != end_ && !readDocument(from, firstEnd)) return readLines(second);
  const auto failure = parse(from, end_);
  if (!failure) return;
  const bool startsDocument = isOpening(*from) && skipBlanks(from + 1) == second;
  if (!startsDocument && hasWholeLine(second, indentOf(from))) return readLines(from);
  addFault(Kind::kBadFrame, frame_, end_, *failure);
}

std::optional<Failure> Reader::readDocument(const char* from, const char* to) {
  return replay(from, to) ? std::nullopt : parse(from, to);
}

bool Reader::replay(const char* from, const char* to) {
  const std::size_t firstCell = cells_.size();
  picker_.start(feed_->plan, frame_);
  return finish(feed_->layout.replay(from, to, picker_), firstCell, from, to);
}

std::optional<Failure> Reader::parse(const char* from, const char* to) {
  const std::size_t firstCell = cells_.size();
  picker_.start(feed_->plan, frame_);
  const auto failure = parser_.parse(from, to, feed_->plan.names, feed_->layout);
  finish(!failure, firstCell, from, to);
  return failure;
}

bool Reader::finish(bool isWhole, std::size_t firstCell, const char* from, const char* to) {
  if (!isWhole) {
    cells_.truncate(firstCell);
  } else if (feed_->plan.wantsDocuments || picker_.isAmbiguous()) {
    leaveToJavaScript(firstCell, from, to);
  }
  return isWhole;
}

/// Of a document's cells, only its long numbers are then of use.
void Reader::leaveToJavaScript(std::size_t firstCell, const char* from, const char* to) {
  const Cell* end = cells_.end();
  cells_.truncate(firstCell);
  std::uint32_t quotedTo = 0;
  for (const Cell* cell = cells_.end(); cell != end; ++cell) {
    if (cell->kind() != Kind::kDigits || cell->span.to == quotedTo) continue;
    quotedTo = cell->span.to;
    cells_.add(Kind::kQuote, cell->span);
  }
  cells_.add(Kind::kDocument, spanOf(from, to));
}

/// Whether some line is a whole object or array. The indented lines of a broken document must not pass for records.
bool Reader::hasWholeLine(const char* from, std::ptrdiff_t mostIndent) {
  bool isWhole = false;
  for (const char* end = nullptr; !isWhole && from != end_; from = skipBlanks(end)) {
    end = endOfLine(from);
    isWhole = isOpening(*from) && indentOf(from) <= mostIndent && !readDocument(from, end);
  }
  cells_.truncate(0);
  return isWhole;
}

std::ptrdiff_t Reader::indentOf(const char* line) const {
  const char* start = line;
  while (start != frame_ && (start[-1] == ' ' || start[-1] == '\t')) --start;
  return line - start;
}

void Reader::readLines(const char* from) {
  int allowance = kBadLines * kGoodLinesForABadOne;
  for (const char* end = nullptr; from != end_; from = skipBlanks(end)) {
    end = endOfLine(from);
    const auto failure = readDocument(from, end);
    allowance += failure ? -kGoodLinesForABadOne : 1;
    if (allowance < 0) return cells_.add(Kind::kUnread, spanOf(from, end_));
    if (failure) addFault(Kind::kBadLine, from, end, *failure);
  }
}

void Reader::addFault(Kind kind, const char* from, const char* to, Failure failure) {
  cells_.add(kind, spanOf(from, to), static_cast<std::uint32_t>(failure.fault), spanOf(from, failure.at).to);
}

const char* Reader::endOfLine(const char* from) const {
  using Bytes = char __attribute__((vector_size(16)));
  using Words = std::uint64_t __attribute__((vector_size(16)));
  for (; from < end_; from += sizeof(Bytes)) {
    Bytes bytes;
    std::memcpy(&bytes, from, sizeof bytes);
    const auto breaks = reinterpret_cast<Words>((bytes == '\n') | (bytes == '\r'));
    if ((breaks[0] | breaks[1]) != 0) return std::find_if(from, end_, isLineBreak);
  }
  return end_;
}

/// Files that were joined have a byte-order mark each.
const char* Reader::skipBlanks(const char* from) const {
  while (from != end_) {
    if (*from == ' ' || *from == '\t' || isLineBreak(*from)) {
      ++from;
    } else if (*from == kByteOrderMark[0] && std::string_view(from, kByteOrderMark.size()) == kByteOrderMark) {
      from += kByteOrderMark.size();
    } else {
      break;
    }
  }
  return from;
}

Span Reader::spanOf(const char* from, const char* to) const {
  return {static_cast<std::uint32_t>(from - frame_), static_cast<std::uint32_t>(to - frame_)};
}

}  // namespace windrow::reader
