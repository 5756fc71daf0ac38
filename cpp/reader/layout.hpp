#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "reader/picker.hpp"

namespace windrow::reader {

/// A bracket or a name.
struct Token {
  enum class Type : std::uint8_t { kOpenObject, kOpenArray, kClose, kName };

  Type type;
  /// A bracket's offset in its gap, or a name's id in the plan.
  std::uint32_t value;
};

/// The objects and arrays that are open: a leading 1, and then a bit for each.
using Nesting = std::uint32_t;
constexpr Nesting kOutside = 1;
/// Before a document's first value, and after its last.
constexpr Nesting kEdge = 0;

/// How a feed spells its documents. A gap is all that lies between two values, such as `},{"price":`, and a feed has
/// few of them. One that the parser has accepted at some nesting is valid there for good, so a document whose gaps are
/// all known is read by comparing bytes.
class Layout {
 public:
  /// Gives the picker the tokens of a document, and says if that was all of it. Sixteen bytes must be readable at `to`,
  /// and the first must be a blank.
  bool replay(const char* from, const char* to, Picker& picker);

  bool isLearning() const { return restingFor_ == 0; }

  void learn(Nesting before, std::string_view bytes, const std::vector<Token>& tokens, Nesting after);

  /// Forgets all, and for a while learns nothing. It is for a feed with too many gaps, as when its names are data.
  void rest();

 private:
  struct Gap {
    /// The first sixteen bytes, and which of them there are.
    std::array<std::uint64_t, 2> start{};
    std::array<std::uint64_t, 2> mask{};
    std::uint32_t size = 0;
    Nesting before = kEdge;
    Nesting after = kEdge;
    /// A name that ends the gap is kept apart from the other tokens, since most gaps have only that.
    bool endsWithName = false;
    std::uint32_t name = 0;
    /// The one that came next last time.
    Gap* next = nullptr;
    std::vector<Token> tokens;
    std::vector<char> bytes;

    bool isAt(const char* at, const char* to) const;
  };

  Gap* find(Nesting before, const char* at, const char* to);

  std::vector<std::unique_ptr<Gap>> gaps_;
  Gap* first_ = nullptr;
  /// Where the last search ended. Gaps mostly come in the order in which they were learned.
  std::size_t searched_ = 0;
  /// In bytes of documents.
  std::size_t restingFor_ = 0;
};

}  // namespace windrow::reader
