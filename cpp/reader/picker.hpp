#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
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

/// Hears the tokens of a document in order, and makes cells of what a plan asks for.
class Picker {
 public:
  Cells cells;
  Dictionary texts;

  void start(Plan& plan, const char* frame) {
    plan_ = &plan;
    frame_ = frame;
    top_ = levels_.data();
    next_ = &plan.document;
    isAmbiguous_ = false;
  }

  /// Whether a name came twice, or a path matched in two spellings. JSON.parse then settles which one counts.
  bool isAmbiguous() const { return isAmbiguous_; }

  // Of the next value.
  bool wantsValue() const { return next_ != nullptr; }
  bool wantsOnlyNumber() const { return next_ != nullptr && next_->isOnlyNumber; }

  void skipValue() {
    if (top_->isArray) findElement();
  }

  /// `name` is its id in the plan.
  void name(std::uint32_t name) { next_ = top_->node != nullptr ? top_->node->member(name) : nullptr; }

  void open(bool isArray, const char* bracket) {
    *++top_ = {next_ != nullptr ? enter(next_, isArray, false) : Place{}, isArray, 0, bracket};
    next_ = nullptr;
    if (isArray) findElement();
  }

  void close(const char* bracket) {
    const Level& level = *top_--;
    const Span span = spanOf(level.from, bracket + 1);
    const std::uint32_t length = level.index - 1;
    if (level.node != nullptr) {
      for (const Column column : level.node->columns) cells.add(Kind::kContainer, span, column.index);
      if (level.isArray && level.node->length != nullptr) addLength(*level.node->length, length);
    }
    if (level.each == &plan_->frame && length == 0) cells.add(Kind::kNoRecords, span);
    leave(level, Kind::kContainer, span);
    next_ = nullptr;
    if (top_->isArray) findElement();
  }

  /// As it is spelled between its quotes.
  [[gnu::always_inline]] void text(std::string_view text, bool isEscaped) {
    for (const Column column : scalar(Kind::kText, text.data() - 1, text.data() + text.size() + 1)) {
      addText(column, text, isEscaped);
    }
  }

  [[gnu::always_inline]] void number(const char* from, Decimal number) {
    for (const Column column : scalar(Kind::kNumber, from, number.end)) {
      addNumber(column, {from, static_cast<std::size_t>(number.end - from)}, number.value);
    }
  }

  /// `true`, `false` or `null`. Gives its end.
  [[gnu::always_inline]] const char* literal(const char* from) {
    const Kind kind = *from == 't' ? Kind::kTrue : *from == 'f' ? Kind::kFalse : Kind::kNull;
    const char* to = from + (kind == Kind::kFalse ? 5 : 4);
    for (const Column column : scalar(kind, from, to)) cells.add(kind, column.index);
    return to;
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
    /// Of an array, one more than the elements that it has had.
    std::uint32_t index = 0;
    const char* from = nullptr;
  };

  Span spanOf(const char* from, const char* to) const {
    return {static_cast<std::uint32_t>(from - frame_), static_cast<std::uint32_t>(to - frame_)};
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
      cellsBeforeRecord_ = cells.size();
      ++records_;
    } else {
      meet(*node->metIn, node->role == Role::kField ? records_ : frames_);
    }
    place.node = node;
    return place;
  }

  void leave(const Place& place, Kind kind, Span span) {
    const auto fields = static_cast<std::uint32_t>(cells.size() - cellsBeforeRecord_);
    if (place.isRecord) cells.add(Kind::kRecord, span, fields, static_cast<std::uint32_t>(kind));
    if (place.isFrame && records_ == recordsBeforeFrame_) cells.add(Kind::kNoRecords, span);
  }

  void findElement() {
    const std::uint32_t index = top_->index++;
    next_ = top_->node != nullptr ? top_->node->element(index) : top_->each;
  }

  [[gnu::noinline]] void scalarOutsideRecord(Kind kind, Span span) {
    leave(enter(next_, false, kind == Kind::kNull), kind, span);
  }

  /// Moves past a value that is no object or array, and gives the columns that want it.
  [[gnu::always_inline]] std::span<const Column> scalar(Kind kind, const char* from, const char* to) {
    const Node* node = next_;
    const bool isField = node != nullptr && node->role == Role::kField;
    if (isField) {
      meet(*node->metIn, records_);
    } else if (node != nullptr) {
      scalarOutsideRecord(kind, spanOf(from, to));
    }
    skipValue();
    return isField ? node->columns : std::span<const Column>{};
  }

  [[gnu::noinline]] void addLength(const Node& node, std::uint32_t length) {
    if (node.role == Role::kRecords) isAmbiguous_ = true;
    meet(*node.metIn, records_);
    for (const Column column : node.columns) cells.add(Kind::kNumber, column.index).number = length;
  }

  [[gnu::always_inline]] void addNumber(Column column, std::string_view text, double number) {
    if (column.use >= Use::kKey && std::abs(number) >= 0x1p53 && isWhole(text)) {
      addSpelled(Kind::kDigits, column, text);
    } else {
      cells.add(Kind::kNumber, column.index).number = number;
    }
  }

  [[gnu::noinline]] static bool isWhole(std::string_view number) {
    return number.find_first_of("eE.") == std::string_view::npos;
  }

  [[gnu::always_inline]] void addText(Column column, std::string_view text, bool isEscaped) {
    // Times of these lengths are seconds and milliseconds. Other digits may be a date, or too many for a double.
    if (column.use == Use::kNumber || (column.use == Use::kTime && (text.size() == 10 || text.size() == 13))) {
      const auto [number, end] = decimalAt(text.data());
      if (end == text.data() + text.size() && (column.use == Use::kNumber || isWhole(text))) {
        cells.add(Kind::kNumber, column.index).number = number;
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

  [[gnu::always_inline]] void addSpelled(Kind kind, Column column, std::string_view text) {
    std::uint32_t id = Dictionary::kNone;
    if (column.use != Use::kId && column.use != Use::kTime && text.size() <= kLongestText) {
      id = texts.find(text);
      if (id == Dictionary::kNone && texts.size() < kMostTexts) id = texts.add(text);
    }
    cells.add(kind, spanOf(text.data(), text.data() + text.size()), column.index, id);
  }

  Plan* plan_ = nullptr;
  const char* frame_ = nullptr;
  /// What the next value is, if it is wanted.
  Node* next_ = nullptr;
  Level* top_ = nullptr;
  std::uint32_t frames_ = 0;
  std::uint32_t records_ = 0;
  std::uint32_t recordsBeforeFrame_ = 0;
  std::size_t cellsBeforeRecord_ = 0;
  /// The last frame in which the place of its records was met.
  std::uint32_t listIn_ = 0;
  bool isAmbiguous_ = false;
  std::array<Level, kMostLevels + 1> levels_;
};

}  // namespace windrow::reader
