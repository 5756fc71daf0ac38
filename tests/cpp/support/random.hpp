#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "windrow/hash.hpp"

namespace windrow::test {

/// The standard distributions differ between libraries, and a seed should mean the same everywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(mix(seed)) {}

  /// In [0, 1).
  double uniform() { return static_cast<double>(next() >> 11) * 0x1p-53; }
  double between(double low, double high) { return low + (high - low) * uniform(); }
  std::size_t below(std::size_t limit) { return static_cast<std::size_t>(next() % limit); }
  double wholeBelow(std::size_t limit) { return static_cast<double>(below(limit)); }
  bool chance(double probability) { return uniform() < probability; }

  std::vector<double> values(std::size_t count, double low, double high) {
    std::vector<double> all(count);
    for (double& x : all) x = between(low, high);
    return all;
  }

 private:
  std::uint64_t next() { return mix(state_++); }

  std::uint64_t state_;
};

}  // namespace windrow::test
