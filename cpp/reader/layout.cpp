#include "reader/layout.hpp"

#include <algorithm>
#include <boost/json/detail/sse2.hpp>
#include <cstring>

#include "reader/scalars.hpp"

namespace windrow::reader {
namespace {

constexpr std::size_t kMostGaps = 256;
constexpr std::size_t kLongestGap = 1024;
constexpr std::size_t kRestInBytes = 1 << 20;
constexpr std::size_t kReadable = 16;

constexpr std::array<bool, 256> tableOf(std::string_view bytes) {
  std::array<bool, 256> table{};
  for (const char byte : bytes) table[static_cast<unsigned char>(byte)] = true;
  return table;
}

constexpr auto kStartsValue = tableOf("\"-0123456789tfn");
constexpr auto kIsEscape = tableOf("\"\\/bfnrt");
constexpr auto kIsHexDigit = tableOf("0123456789abcdefABCDEF");
constexpr auto kIsBlank = tableOf(" \t\n\r");

bool isIn(const std::array<bool, 256>& table, char byte) { return table[static_cast<unsigned char>(byte)]; }

/// The first byte that is a quote, a backslash, a control character or not UTF-8.
[[gnu::always_inline, gnu::flatten]] inline const char* endOfPlainText(const char* at, const char* to) {
  return boost::json::detail::count_valid<false>(at, to + kReadable);
}

/// Gives the closing quote, or null.
[[gnu::noinline]] const char* endOfEscapedText(const char* at, const char* to) {
  for (; at < to && *at == '\\'; at = endOfPlainText(at, to)) {
    const bool isUnit = at[1] == 'u' && std::all_of(at + 2, at + 6, [](char c) { return isIn(kIsHexDigit, c); });
    if (!isUnit && !isIn(kIsEscape, at[1])) return nullptr;
    at += isUnit ? 6 : 2;
  }
  return at < to && *at == '"' ? at : nullptr;
}

/// Gives the value's end, or null if it is not JSON.
[[gnu::always_inline]] inline const char* takeValue(const char* at, const char* to, Picker& picker) {
  if (*at == '"') {
    if (picker.wantsOnlyNumber()) {
      const Decimal decimal = decimalAt(at + 1);
      if (decimal.end != nullptr && *decimal.end == '"') {
        picker.number(at + 1, decimal);
        return decimal.end + 1;
      }
    }
    const char* end = endOfPlainText(at + 1, to);
    const bool isEscaped = end >= to || *end != '"';
    if (isEscaped) end = endOfEscapedText(end, to);
    if (end == nullptr) return nullptr;
    picker.text({at + 1, static_cast<std::size_t>(end - at - 1)}, isEscaped);
    return end + 1;
  }
  if (*at <= '9') {
    if (!picker.wantsValue()) {
      picker.skipValue();
      return decimalAt(at).end;
    }
    const Decimal decimal = decimalAt(at);
    if (decimal.end == nullptr) return nullptr;
    picker.number(at, decimal);
    return decimal.end;
  }
  const auto isAt = [&](const char* word, int size) { return (wordAt(at) ^ wordAt(word)) << (64 - 8 * size) == 0; };
  const bool isLiteral = isAt("true    ", 4) || isAt("false   ", 5) || isAt("null    ", 4);
  return isLiteral ? picker.literal(at) : nullptr;
}

}  // namespace

[[gnu::always_inline]] inline bool Layout::Gap::isAt(const char* at, const char* to) const {
  if ((((wordAt(at) ^ start[0]) & mask[0]) | ((wordAt(at + 8) ^ start[1]) & mask[1])) != 0) return false;
  if (size > static_cast<std::size_t>(to - at)) return false;
  for (std::size_t end = size; end > sizeof start; end -= 8) {
    if (wordAt(at + end - 8) != wordAt(&bytes[end - 8])) return false;
  }
  return after == kEdge || isIn(kStartsValue, at[size]);
}

[[gnu::noinline]] Layout::Gap* Layout::find(Nesting before, const char* at, const char* to) {
  std::size_t i = searched_;
  for (std::size_t left = gaps_.size(); left > 0; --left) {
    if (++i >= gaps_.size()) i = 0;
    if (gaps_[i]->before == before && gaps_[i]->isAt(at, to)) return gaps_[searched_ = i].get();
  }
  return nullptr;
}

// A call costs much in WebAssembly, so what runs for each value is inlined here.
bool Layout::replay(const char* from, const char* to, Picker& picker) {
  if (restingFor_ > 0) {
    restingFor_ -= std::min(restingFor_, static_cast<std::size_t>(to - from));
    return false;
  }
  const char* at = from;
  Nesting nesting = kEdge;
  for (Gap** expected = &first_; at != nullptr;) {
    Gap* gap = *expected;
    if (gap == nullptr || !gap->isAt(at, to)) gap = *expected = find(nesting, at, to);
    if (gap == nullptr) return false;
    for (const auto [type, value] : gap->tokens) {
      if (type == Token::Type::kClose) {
        picker.close(at + value);
      } else if (type == Token::Type::kName) {
        picker.name(value);
      } else {
        picker.open(type == Token::Type::kOpenArray, at + value);
      }
    }
    if (gap->endsWithName) picker.name(gap->name);
    at += gap->size;
    nesting = gap->after;
    if (nesting == kEdge) return std::all_of(at, to, [](char c) { return isIn(kIsBlank, c); });
    expected = &gap->next;
    at = takeValue(at, to, picker);
  }
  return false;
}

void Layout::learn(Nesting before, std::string_view bytes, const std::vector<Token>& tokens, Nesting after) {
  if (find(before, bytes.data(), bytes.data() + bytes.size()) != nullptr) return;
  if (gaps_.size() == kMostGaps || bytes.size() > kLongestGap) return rest();
  Gap& gap = *gaps_.emplace_back(std::make_unique<Gap>());
  const std::size_t startSize = std::min(bytes.size(), sizeof gap.start);
  std::memcpy(gap.start.data(), bytes.data(), startSize);
  std::memset(gap.mask.data(), 0xff, startSize);
  gap.size = static_cast<std::uint32_t>(bytes.size());
  gap.before = before;
  gap.after = after;
  gap.bytes.assign(bytes.begin(), bytes.end());
  gap.endsWithName = !tokens.empty() && tokens.back().type == Token::Type::kName;
  if (gap.endsWithName) gap.name = tokens.back().value;
  gap.tokens.assign(tokens.begin(), tokens.end() - (gap.endsWithName ? 1 : 0));
}

void Layout::rest() {
  gaps_.clear();
  first_ = nullptr;
  restingFor_ = kRestInBytes;
}

}  // namespace windrow::reader
