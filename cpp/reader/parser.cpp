#include "reader/parser.hpp"

#include <boost/json/basic_parser_impl.hpp>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "reader/scalars.hpp"

namespace windrow::reader {
namespace {

/// Boost.JSON does not say where each token is, so this follows it through the text. Between two tokens there can be
/// only blanks, commas and colons, and the last part of a name or a text always lies in the document.
class Handler {
 public:
  explicit Handler(Picker& picker) : picker_(picker) {}

  void start(const char* from, const Dictionary& names, Layout& layout) {
    names_ = &names;
    layout_ = &layout;
    at_ = gap_ = from;
    beforeGap_ = kEdge;
    nesting_ = kOutside;
    tokens_.clear();
    escapedName_.clear();
  }

  using Error = boost::system::error_code;
  using Text = boost::json::string_view;
  static constexpr std::size_t max_object_size = SIZE_MAX;
  static constexpr std::size_t max_array_size = SIZE_MAX;
  static constexpr std::size_t max_key_size = SIZE_MAX;
  static constexpr std::size_t max_string_size = SIZE_MAX;

  static bool on_document_begin(Error&) { return true; }
  static bool on_string_part(Text, std::size_t, Error&) { return true; }
  static bool on_number_part(Text, Error&) { return true; }
  static bool on_comment_part(Text, Error&) { return true; }
  static bool on_comment(Text, Error&) { return true; }

  bool on_object_begin(Error&) { return open(false); }
  bool on_array_begin(Error&) { return open(true); }
  bool on_object_end(std::size_t, Error&) { return close(); }
  bool on_array_end(std::size_t, Error&) { return close(); }
  bool on_int64(std::int64_t, Text text, Error&) { return number(text); }
  bool on_uint64(std::uint64_t, Text text, Error&) { return number(text); }
  bool on_double(double, Text text, Error&) { return number(text); }
  bool on_bool(bool, Error&) { return literal(); }
  bool on_null(Error&) { return literal(); }

  bool on_document_end(Error&) {
    nesting_ = kEdge;
    return endGap(at_, at_);
  }

  bool on_key_part(Text part, std::size_t, Error&) {
    escapedName_.append(part.data(), part.size());
    return true;
  }

  [[gnu::noinline]] bool on_key(Text last, std::size_t size, Error&) {
    at_ = last.end() + 1;
    const char* name = last.data();
    if (size != last.size()) name = escapedName_.append(last.data(), last.size()).append(8, ' ').data();
    const std::uint32_t id = names_->find({name, size});
    escapedName_.clear();
    picker_.name(id);
    return note({Token::Type::kName, id});
  }

  [[gnu::noinline]] bool on_string(Text last, std::size_t size, Error&) {
    while (*at_ != '"') ++at_;
    picker_.text({at_ + 1, static_cast<std::size_t>(last.end() - at_ - 1)}, size != last.size());
    return endGap(at_, last.end() + 1);
  }

 private:
  [[gnu::noinline]] bool note(Token token) {
    if (layout_->isLearning()) tokens_.push_back(token);
    return true;
  }

  [[gnu::noinline]] bool endGap(const char* value, const char* endOfValue) {
    if (layout_->isLearning()) {
      layout_->learn(beforeGap_, {gap_, static_cast<std::size_t>(value - gap_)}, tokens_, nesting_);
    }
    tokens_.clear();
    beforeGap_ = nesting_;
    at_ = gap_ = endOfValue;
    return true;
  }

  bool open(bool isArray) {
    while (*at_ != '{' && *at_ != '[') ++at_;
    picker_.open(isArray, at_);
    if (nesting_ >> 31 != 0) layout_->rest();
    nesting_ = nesting_ << 1 | (isArray ? 1 : 0);
    return note(
        {isArray ? Token::Type::kOpenArray : Token::Type::kOpenObject, static_cast<std::uint32_t>(at_++ - gap_)});
  }

  bool close() {
    while (*at_ != '}' && *at_ != ']') ++at_;
    picker_.close(at_);
    nesting_ >>= 1;
    return note({Token::Type::kClose, static_cast<std::uint32_t>(at_++ - gap_)});
  }

  [[gnu::noinline]] bool literal() {
    while (*at_ < 'a') ++at_;
    return endGap(at_, picker_.literal(at_));
  }

  [[gnu::noinline]] bool number(Text text) {
    picker_.number(text.data(), decimalAt(text.data()));
    return endGap(text.data(), text.end());
  }

  Picker& picker_;
  const Dictionary* names_ = nullptr;
  Layout* layout_ = nullptr;
  /// Just past the last token, and past the last value.
  const char* at_ = nullptr;
  const char* gap_ = nullptr;
  Nesting beforeGap_ = kEdge;
  Nesting nesting_ = kOutside;
  std::vector<Token> tokens_;
  std::string escapedName_;
};

boost::json::parse_options parseOptions() {
  boost::json::parse_options options;
  options.max_depth = kMostLevels;
  // Numbers are converted in one place, decimal text too.
  options.numbers = boost::json::number_precision::none;
  // JSON.parse takes an escape for half a surrogate pair.
  options.allow_invalid_utf16 = true;
  return options;
}

}  // namespace

struct Parser::Library : boost::json::basic_parser<Handler> {
  using basic_parser::basic_parser;
};

Parser::Parser(Picker& picker) : library_(std::make_unique<Library>(parseOptions(), picker)) {}

Parser::~Parser() = default;

std::optional<Failure> Parser::parse(const char* from, const char* to, const Dictionary& names, Layout& layout) {
  library_->handler().start(from, names, layout);
  library_->reset();
  boost::system::error_code error;
  const char* stop = from + library_->write_some(false, from, static_cast<std::size_t>(to - from), error);
  if (!error && stop == to) return std::nullopt;
  if (error.value() == static_cast<int>(boost::json::error::too_deep)) return Failure{Fault::kTooDeep, stop};
  return Failure{stop < to ? Fault::kSyntax : Fault::kIncomplete, stop};
}

}  // namespace windrow::reader
