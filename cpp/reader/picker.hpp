#pragma once

#include <array>
#include <boost/json/basic_parser.hpp>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "reader/cells.hpp"
#include "reader/dictionary.hpp"
#include "reader/plan.hpp"
#include "reader/scalars.hpp"

namespace windrow::reader {

constexpr std::size_t kMostLevels = 512;
/// Of the texts that are remembered.
constexpr std::size_t kMostTexts = 1 << 16;
constexpr std::size_t kLongestText = 256;

/// Hears Boost.JSON parse a document, and makes cells of what a plan asks for.
class Picker {
 public:
  Cells cells;
  Dictionary texts;

  void start(Plan& plan, const char* frame, const char* document) {
    plan_ = &plan;
    frame_ = frame;
    at_ = document;
    top_ = levels_.data();
    next_ = &plan.document;
    isAmbiguous_ = false;
    escapedName_.clear();
  }

  /// Just past the last token.
  const char* position() const { return at_; }

  /// Whether a name came twice, or a path matched in two spellings. JSON.parse then settles which one counts.
  bool isAmbiguous() const { return isAmbiguous_; }

  using Error = boost::system::error_code;
  using Text = boost::json::string_view;
  static constexpr std::size_t max_object_size = SIZE_MAX;
  static constexpr std::size_t max_array_size = SIZE_MAX;
  static constexpr std::size_t max_key_size = SIZE_MAX;
  static constexpr std::size_t max_string_size = SIZE_MAX;

  static bool on_document_begin(Error&) { return true; }
  static bool on_document_end(Error&) { return true; }
  static bool on_string_part(Text, std::size_t, Error&) { return true; }
  static bool on_number_part(Text, Error&) { return true; }
  static bool on_comment_part(Text, Error&) { return true; }
  static bool on_comment(Text, Error&) { return true; }

  bool on_object_begin(Error&) { return open(false); }
  bool on_array_begin(Error&) { return open(true); }
  bool on_object_end(std::size_t, Error&) { return close(0); }
  bool on_array_end(std::size_t length, Error&) { return close(length); }
  bool on_int64(std::int64_t, Text text, Error&) { return number(text, true); }
  bool on_uint64(std::uint64_t, Text text, Error&) { return number(text, true); }
  bool on_double(double, Text text, Error&) { return number(text, false); }
  bool on_bool(bool value, Error&) { return value ? literal(Kind::kTrue, 4) : literal(Kind::kFalse, 5); }
  bool on_null(Error&) { return literal(Kind::kNull, 4); }

  bool on_key_part(Text part, std::size_t, Error&) {
    if (top_->node != nullptr) escapedName_.append(part.data(), part.size());
    return true;
  }

  /// The last part of a name or a text lies in the frame, even if it is empty.
  bool on_key(Text last, std::size_t size, Error&) {
    at_ = last.end() + 1;
    if (top_->node == nullptr) return true;
    next_ = size == last.size() ? plan_->member(*top_->node, {last.data(), size}) : escapedMember(last);
    return true;
  }

  bool on_string(Text last, std::size_t size, Error&) {
    const char* from = last.data();
    const bool isEscaped = size != last.size();
    if (isEscaped && next_ != nullptr) {
      for (from = at_; *from++ != '"';) {
      }
    }
    at_ = last.end() + 1;
    return scalar(isEscaped ? Kind::kEscapedText : Kind::kText, from - 1, [&](Column column) {
      addText(column, {from, static_cast<std::size_t>(last.end() - from)}, isEscaped);
    });
  }

 private:
  using Role = Node::Role;

  /// What a value is in its document. It may be both a frame and a record.
  struct Place {
    Node* node = nullptr;
    /// What each element is, if it is a list of frames or records.
    Node* each = nullptr;
    bool isFrame = false;
    bool isRecord = false;
  };

  /// An object or array that is open.
  struct Level : Place {
    bool isArray = false;
    std::uint32_t index = 0;
    const char* from = nullptr;
  };

  Span spanOf(const char* from, const char* to) const {
    return {static_cast<std::uint32_t>(from - frame_), static_cast<std::uint32_t>(to - frame_)};
  }

  [[gnu::noinline]] Node* escapedMember(Text last) {
    const std::size_t size = escapedName_.append(last.data(), last.size()).size();
    Node* node = plan_->member(*top_->node, {escapedName_.append(8, ' ').data(), size});
    escapedName_.clear();
    return node;
  }

  void meet(std::uint32_t& lastIn, std::uint32_t now) {
    if (lastIn == now) [[unlikely]] {
      isAmbiguous_ = true;
    }
    lastIn = now;
  }

  Place enter(Node* node, bool isArray, bool isNull) {
    Place place;
    if (node->role == Role::kDocument) {
      if (isArray && plan_->splitsArrays) return {.each = &plan_->frame};
      node = &plan_->frame;
    }
    if (node == &plan_->frame) {
      place.isFrame = true;
      ++frames_;
      recordsBeforeFrame_ = records_;
    }
    if (node->role == Role::kRecords) {
      meet(listIn_, frames_);
      if (isArray) place.each = &plan_->record;
      if (isArray || isNull) return place;
      node = &plan_->record;
    }
    if (node->role == Role::kRecord) {
      place.isRecord = true;
      ++records_;
    } else {
      meet(node->metIn, node->role == Role::kField ? records_ : frames_);
    }
    place.node = node;
    return place;
  }

  void leave(const Place& place, Kind kind, const char* from) {
    if (place.isRecord) cells.add(Kind::kRecord, spanOf(from, at_), 0, static_cast<std::uint32_t>(kind));
    if (place.isFrame && records_ == recordsBeforeFrame_) cells.add(Kind::kNoRecords, spanOf(from, at_));
  }

  template <class Add>
  void fill(const Node& node, Add add) {
    for (const Column column : node.columns) {
      meet(plan_->filledIn[column.index], records_);
      add(column);
    }
  }

  void findElement() {
    if (top_->each != nullptr) {
      next_ = top_->each;
    } else {
      next_ = top_->node != nullptr ? top_->node->element(top_->index++) : nullptr;
    }
  }

  [[gnu::noinline]] void scalarOutsideRecord(Kind kind, const char* from) {
    leave(enter(next_, false, kind == Kind::kNull), kind, from);
  }

  template <class Add>
  bool scalar(Kind kind, const char* from, Add add) {
    if (next_ != nullptr) {
      if (next_->role == Role::kField) {
        meet(next_->metIn, records_);
        fill(*next_, add);
      } else {
        scalarOutsideRecord(kind, from);
      }
    }
    if (top_->isArray) findElement();
    return true;
  }

  /// The parser does not say where a bracket is. Since the last token there can be only blanks, commas and colons.
  bool open(bool isArray) {
    while ((*at_ | 0x20) != '{') ++at_;
    *++top_ = {next_ != nullptr ? enter(next_, isArray, false) : Place{}, isArray, 0, at_++};
    next_ = nullptr;
    if (isArray) findElement();
    return true;
  }

  bool close(std::size_t length) {
    while ((*at_++ | 0x20) != '}') {
    }
    const Level& level = *top_--;
    if (level.node != nullptr) {
      fill(*level.node, [&](Column column) { cells.add(Kind::kContainer, spanOf(level.from, at_), column.index); });
      if (level.isArray && level.node->length != nullptr) addLength(*level.node->length, length);
    }
    if (level.each == &plan_->frame && length == 0) cells.add(Kind::kNoRecords, spanOf(level.from, at_));
    leave(level, Kind::kContainer, level.from);
    next_ = nullptr;
    if (top_->isArray) findElement();
    return true;
  }

  void addLength(const Node& node, std::size_t length) {
    if (node.role == Role::kRecords) isAmbiguous_ = true;
    fill(node, [&](Column column) { cells.add(Kind::kNumber, column.index).number = static_cast<double>(length); });
  }

  bool literal(Kind kind, std::size_t size) {
    while (*at_ < 'a') ++at_;
    at_ += size;
    return scalar(kind, at_ - size, [&](Column column) { cells.add(kind, column.index); });
  }

  bool number(Text text, bool isWhole) {
    at_ = text.end();
    return scalar(Kind::kNumber, text.data(), [&](Column column) {
      addNumber(column, {text.data(), text.size()}, isWhole);
    });
  }

  void addNumber(Column column, std::string_view text, bool isWhole) {
    const double number = decimalOf(text).value_or(0);
    if (std::abs(number) >= 0x1p53 && column.use >= Use::kKey && isWhole) {
      addSpelled(Kind::kDigits, column, text);
    } else {
      cells.add(Kind::kNumber, column.index).number = number;
    }
  }

  void addText(Column column, std::string_view text, bool isEscaped) {
    // Times of these lengths are seconds and milliseconds. Other digits may be a date, or too many for a double.
    if (column.use == Use::kNumber || (column.use == Use::kTime && (text.size() == 10 || text.size() == 13))) {
      const auto number = decimalOf(text);
      if (number && (column.use == Use::kNumber || text.find_first_of("eE.") == std::string_view::npos)) {
        cells.add(Kind::kNumber, column.index).number = *number;
        return;
      }
    } else if (column.use == Use::kTime) {
      if (const auto time = isoTimeOf(text)) {
        cells.add(time->hasZone ? Kind::kInstant : Kind::kWallTime, column.index).number = time->milliseconds;
        return;
      }
    }
    addSpelled(isEscaped ? Kind::kEscapedText : Kind::kText, column, text);
  }

  void addSpelled(Kind kind, Column column, std::string_view text) {
    std::uint32_t id = Dictionary::kNone;
    if (column.use != Use::kId && column.use != Use::kTime && text.size() <= kLongestText) {
      id = texts.find(text);
      if (id == Dictionary::kNone && texts.size() < kMostTexts) id = texts.add(text);
    }
    cells.add(kind, spanOf(text.data(), text.data() + text.size()), column.index, id);
  }

  Plan* plan_ = nullptr;
  const char* frame_ = nullptr;
  const char* at_ = nullptr;
  /// What the next value is, if it is wanted.
  Node* next_ = nullptr;
  Level* top_ = nullptr;
  std::uint32_t frames_ = 0;
  std::uint32_t records_ = 0;
  std::uint32_t recordsBeforeFrame_ = 0;
  /// The last frame in which the place of its records was met.
  std::uint32_t listIn_ = 0;
  bool isAmbiguous_ = false;
  std::string escapedName_;
  std::array<Level, kMostLevels + 1> levels_;
};

}  // namespace windrow::reader
