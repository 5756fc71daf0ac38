#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "windrow/aggregation.hpp"
#include "windrow/containers/registers.hpp"
#include "windrow/hash.hpp"

namespace windrow {

/// Estimates the number of distinct values, numbers or `std::string_view`s, with a standard error of
/// 1.04 / sqrt(2^precision). Ertl's estimator needs no bias table and holds from one value up. Merging loses nothing.
template <class T = double>
struct HyperLogLog {
  using Value = T;
  using Aggregate = Registers;
  using Output = double;
  /// How many registers hold each rank. Rank 0 is left out: it is all the others.
  using RankCounts = std::array<std::uint32_t, Registers::kRankLimit>;
  static constexpr bool kCommutative = true;

  /// From 4 to 18.
  int precision = 14;

  static Registers empty() { return {}; }
  Registers unit(const T& value) const {
    Registers a;
    append(a, value);
    return a;
  }
  Registers combine(Registers a, const Registers& b) const {
    absorb(a, b);
    return a;
  }
  double finalize(const Registers& a) const {
    RankCounts counts{};
    a.forEach([&](Registers::Mark mark) { ++counts[mark.rank()]; });
    return estimate(counts);
  }

  void append(Registers& into, const T& value) const { into.raise(markOf(value), registerCount()); }
  void absorb(Registers& into, const Registers& other) const { into.merge(other, registerCount()); }

  std::uint32_t registerCount() const { return std::uint32_t{1} << precision; }
  std::uint32_t highestRank() const { return 65 - precision; }

  Registers::Mark markOf(const T& value) const {
    const std::uint64_t hash = hashOf(value);
    const auto rank = static_cast<std::uint32_t>(std::countl_zero(hash << precision)) + 1;
    return {static_cast<std::uint32_t>(hash >> (64 - precision)), std::min(rank, highestRank())};
  }

  double estimate(const RankCounts& counts) const {
    const double registers = registerCount();
    double used = 0;
    double harmonic = 0;
    for (std::uint32_t rank = highestRank(); rank > 0; --rank) {
      used += counts[rank];
      harmonic = (harmonic + counts[rank]) / 2;
    }
    if (used == 0) return 0;
    harmonic += registers * sigma(1 - used / registers);
    return std::round(registers * registers / (2 * std::numbers::ln2 * harmonic));
  }

 private:
  /// The weight of the unused registers. Its twin for saturated ones is left out: a 64-bit hash never fills them.
  static double sigma(double unused) {
    double total = unused;
    double power = unused;
    double previous = -1;
    for (int doublings = 0; total != previous; ++doublings) {
      previous = total;
      power *= power;
      total += std::ldexp(power, doublings);
    }
    return total;
  }
};

}  // namespace windrow
