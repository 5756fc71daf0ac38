#pragma once

#include <memory>
#include <optional>

#include "reader/cells.hpp"
#include "reader/dictionary.hpp"
#include "reader/layout.hpp"
#include "reader/picker.hpp"

namespace windrow::reader {

struct Failure {
  Fault fault;
  const char* at;
};

/// Has Boost.JSON parse a document. It gives the tokens to a picker, and teaches their spelling to a layout.
class Parser {
 public:
  explicit Parser(Picker& picker);
  ~Parser();

  std::optional<Failure> parse(const char* from, const char* to, const Dictionary& names, Layout& layout);

 private:
  struct Library;
  std::unique_ptr<Library> library_;
};

}  // namespace windrow::reader
