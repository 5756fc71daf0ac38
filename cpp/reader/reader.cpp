#include "reader/reader.hpp"

#include <algorithm>
#include <boost/json/basic_parser_impl.hpp>
#include <cstring>
#include <string_view>

namespace windrow::reader {
namespace {

/// A frame may have this many bad lines, and one more for every ten good ones.
constexpr int kBadLines = 1000;
constexpr int kGoodLinesForABadOne = 10;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

boost::json::parse_options parseOptions() {
  boost::json::parse_options options;
  options.max_depth = kMostLevels;
  // Only the numbers that are asked for are worth converting.
  options.numbers = boost::json::number_precision::none;
  // JSON.parse takes an escape for half a surrogate pair.
  options.allow_invalid_utf16 = true;
  return options;
}

bool isLineBreak(char c) { return c == '\n' || c == '\r'; }

bool isOpening(char c) { return c == '{' || c == '['; }

}  // namespace

Reader::Reader(std::uint64_t seed) : parser_(parseOptions()), cells_(parser_.handler().cells), seed_(seed) {
  parser_.handler().texts = Dictionary(seed);
}

const Cells& Reader::read(Plan& plan, char* frame, std::size_t size) {
  if (parser_.handler().texts.size() == kMostTexts) {
    parser_.handler().texts = Dictionary(seed_);
    ++generation_;
  }
  plan_ = &plan;
  frame_ = frame;
  end_ = frame + size;
  cells_.truncate(0);
  // The parser uses SIMD only where enough bytes are left.
  std::memset(frame + size, ' ', kPadding);

  const char* from = skipBlanks(frame);
  const char* firstEnd = endOfLine(from);
  const char* second = skipBlanks(firstEnd);
  if (from == end_) {
    cells_.add(Kind::kNoRecords, Span{});
  } else if (second != end_ && !readDocument(from, firstEnd)) {
    readLines(second);
  } else if (const auto failure = readDocument(from, end_ + kPadding)) {
    const bool startsDocument = isOpening(*from) && skipBlanks(from + 1) == second;
    if (!startsDocument && hasWholeLine(second, indentOf(from))) {
      readLines(from);
    } else {
      addFault(Kind::kBadFrame, frame, end_, *failure);
    }
  }
  return cells_;
}

std::optional<Reader::Failure> Reader::readDocument(const char* from, const char* to) {
  Picker& picker = parser_.handler();
  const std::size_t firstCell = cells_.size();
  picker.start(*plan_, frame_, from);
  parser_.reset();
  boost::system::error_code error;
  const char* stop = from + parser_.write_some(false, from, static_cast<std::size_t>(to - from), error);
  if (!error && stop == to) {
    if (plan_->wantsDocuments || picker.isAmbiguous()) leaveToJavaScript(firstCell, from, picker.position());
    return std::nullopt;
  }
  cells_.truncate(firstCell);
  if (error.value() == static_cast<int>(boost::json::error::too_deep)) return Failure{Fault::kTooDeep, stop};
  return stop < std::min(to, end_) ? Failure{Fault::kSyntax, stop} : Failure{Fault::kIncomplete, std::min(to, end_)};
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
