#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "windrow/rolling/block_scan.hpp"

namespace windrow::rolling {

/// The values of some rows, sorted within each block of `window` rows. Equal values keep their order.
class SortedBlocks {
 public:
  /// An integer that sorts as its double does, with one zero, and NaN above infinity.
  using Key = std::uint64_t;
  struct Entry {
    Key key;
    /// Within its block.
    std::uint32_t row;
  };

  static Key keyOf(double x) {
    const auto bits = std::bit_cast<Key>(std::isnan(x) ? NAN : x + 0);
    return bits ^ (static_cast<Key>(static_cast<std::int64_t>(bits) >> 63) | kSign);
  }
  static double valueOf(Key key) {
    return std::bit_cast<double>(key ^ (static_cast<Key>(static_cast<std::int64_t>(~key) >> 63) | kSign));
  }

  SortedBlocks(std::size_t mostRows, std::size_t window)
      : entries_(new Entry[mostRows]),
        spare_(new Entry[window]),
        ends_(new std::uint32_t[std::size_t{1} << bucketBitsFor(window)]) {}

  void sort(const Rows& rows) {
    for (std::size_t first = 0; first < rows.count; first += rows.window) {
      const auto length = static_cast<std::uint32_t>(std::min(rows.window, rows.count - first));
      Entry* block = &entries_[first];
      for (std::uint32_t row = 0; row < length; ++row) block[row] = {keyOf(rows.values[first + row]), row};
      if (length > kFew) distribute(block, length);
      sortByInsertion(block, length);
    }
  }

  /// The block that starts at this row.
  const Entry* block(std::size_t first) const { return &entries_[first]; }

 private:
  static constexpr Key kSign = Key{1} << 63U;
  static constexpr std::size_t kFew = 12;

  static int bucketBitsFor(std::size_t count) { return std::min(static_cast<int>(std::bit_width(count)) + 1, 12); }

  /// A radix sort from the highest bit that differs, down to runs of a few entries.
  [[gnu::noinline]] void distribute(Entry* entries, std::size_t count) {
    Key least = ~Key{0};
    Key greatest = 0;
    for (std::size_t i = 0; i < count; ++i) {
      least = std::min(least, entries[i].key);
      greatest = std::max(greatest, entries[i].key);
    }
    if (least == greatest) return;
    const int shift = std::max(static_cast<int>(std::bit_width(greatest - least)) - bucketBitsFor(count), 0);
    const auto bucketOf = [=](const Entry& entry) { return static_cast<std::size_t>((entry.key - least) >> shift); };
    const auto buckets = static_cast<std::size_t>((greatest - least) >> shift) + 1;

    std::uint32_t* ends = ends_.get();
    Entry* spare = spare_.get();
    std::fill_n(ends, buckets, 0);
    for (std::size_t i = 0; i < count; ++i) ++ends[bucketOf(spare[i] = entries[i])];
    std::uint32_t total = 0;
    std::uint32_t fullest = 0;
    for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
      fullest = std::max(fullest, ends[bucket]);
      ends[bucket] = total += ends[bucket];
    }
    for (std::size_t i = count; i-- > 0;) entries[--ends[bucketOf(spare[i])]] = spare[i];

    for (std::size_t from = 0; fullest > kFew && from + kFew < count; ++from) {
      const std::size_t bucket = bucketOf(entries[from]);
      if (bucketOf(entries[from + kFew]) != bucket) continue;
      std::size_t to = from + kFew;
      while (to < count && bucketOf(entries[to]) == bucket) ++to;
      distribute(entries + from, to - from);
      from = to - 1;
    }
  }

  static void sortByInsertion(Entry* entries, std::size_t count) {
    for (std::size_t i = 1; i < count; ++i) {
      const Entry entry = entries[i];
      std::size_t at = i;
      for (; at > 0 && entries[at - 1].key > entry.key; --at) entries[at] = entries[at - 1];
      entries[at] = entry;
    }
  }

  std::unique_ptr<Entry[]> entries_;
  std::unique_ptr<Entry[]> spare_;
  std::unique_ptr<std::uint32_t[]> ends_;
};

}  // namespace windrow::rolling
