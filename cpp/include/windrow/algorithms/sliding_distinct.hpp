#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "windrow/aggregations/hyper_log_log.hpp"
#include "windrow/containers/count_table.hpp"

namespace windrow {

/// A HyperLogLog that values can also leave, in any order. It counts the values behind each rank of each register, so
/// its estimate is exactly that of a sketch of what is left.
///
/// insert, erase, estimate: O(1). Memory: about log2(n / registers) + 2 entries for each register in use.
template <class T = double>
class SlidingDistinct {
 public:
  explicit SlidingDistinct(HyperLogLog<T> sketch = {}) : sketch_(sketch) {}

  void insert(const T& value) { adjust(value, 1); }
  /// The value must be present.
  void erase(const T& value) { adjust(value, -1); }
  double estimate() const { return sketch_.estimate(registersByRank_); }

  /// The most memory that `more` inserts can take, in bytes, unless the hashes are far from random.
  double roomFor(std::size_t more) const {
    const std::size_t registers = sketch_.registerCount();
    const std::size_t entries = registers * (static_cast<std::size_t>(std::bit_width((size_ + more) / registers)) + 4);
    return table_.roomFor(std::min(2 * more, entries - std::min(entries - 2, table_.size())));
  }

 private:
  void adjust(const T& value, std::int64_t change) {
    const Registers::Mark mark = sketch_.markOf(value);
    size_ += static_cast<std::size_t>(change);
    if (table_.adjust(mark.packed, change) != (change > 0 ? 1 : 0)) return;
    // No value has rank 0, so that entry holds the set of the register's ranks, a bit for each.
    const std::int64_t bit = std::int64_t{1} << (mark.rank() - 1);
    const auto ranks = static_cast<std::uint64_t>(table_.adjust(Registers::Mark(mark.index(), 0).packed, change * bit));
    --registersByRank_[std::bit_width(ranks ^ static_cast<std::uint64_t>(bit))];
    ++registersByRank_[std::bit_width(ranks)];
  }

  HyperLogLog<T> sketch_;
  CountTable table_;
  std::size_t size_ = 0;
  typename HyperLogLog<T>::RankCounts registersByRank_{};
};

}  // namespace windrow
