#pragma once

#include <cstddef>
#include <string>

#include "random.hpp"

/// Aggregations that show what an algorithm does with them.
namespace windrow::test {

/// Any operand that is lost, repeated or out of order shows in the result.
struct Concatenation {
  using Value = char;
  using Aggregate = std::string;
  using Output = std::string;

  static std::string empty() { return {}; }
  static std::string unit(char letter) { return {letter}; }
  static std::string combine(const std::string& a, const std::string& b) { return a + b; }
  static std::string finalize(const std::string& a) { return a; }
};

inline char randomLetter(Random& random) { return static_cast<char>('a' + random.below(26)); }

/// A sum that counts its combines.
struct CountedSum {
  using Value = std::size_t;
  using Aggregate = std::size_t;
  using Output = std::size_t;

  std::size_t* combines;

  static std::size_t empty() { return 0; }
  static std::size_t unit(std::size_t x) { return x; }
  std::size_t combine(std::size_t a, std::size_t b) const {
    ++*combines;
    return a + b;
  }
  static std::size_t finalize(std::size_t a) { return a; }
};

}  // namespace windrow::test
