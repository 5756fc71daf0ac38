#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "windrow/hash.hpp"

namespace windrow {

/// A hash table of counts, with linear probing. A key whose count returns to zero is gone, and leaves no tombstone.
class CountTable {
 public:
  std::size_t size() const { return size_; }

  /// Returns the new count. A negative change never allocates.
  std::int64_t adjust(std::uint64_t key, std::int64_t change) {
    if (change > 0 && needsRehash(1)) rehash(capacityFor(size_ + 1));
    if (slots_.empty()) return 0;
    const std::size_t at = find(key);
    Slot& slot = slots_[at];
    if (slot.count == 0) {
      if (change <= 0) return 0;
      slot.key = key;
      ++size_;
    }
    const std::int64_t count = slot.count += change;
    if (count == 0) closeGap(at);
    return count;
  }

  template <class Visit>
  void forEach(const Visit& visit) const {
    for (const Slot& slot : slots_) {
      if (slot.count != 0) visit(slot.key, slot.count);
    }
  }

  /// The most memory that `keys` new keys can take, in bytes.
  double roomFor(std::size_t keys) const {
    return needsRehash(keys) ? 2.0 * sizeof(Slot) * static_cast<double>(capacityFor(size_ + keys)) : 0;
  }

 private:
  struct Slot {
    std::uint64_t key = 0;
    std::int64_t count = 0;
  };
  static constexpr std::size_t kLeastCapacity = 16;
  static constexpr std::size_t kSmallCapacity = 256;

  static std::size_t capacityFor(std::size_t keys) { return std::max(kLeastCapacity, std::bit_ceil(keys + keys / 2)); }

  bool needsRehash(std::size_t newKeys) const {
    return size_ + newKeys > slots_.size() / 4 * 3 || (slots_.size() > kSmallCapacity && size_ < slots_.size() / 32);
  }

  std::size_t home(std::uint64_t key) const { return static_cast<std::size_t>(mix(key)) & (slots_.size() - 1); }

  std::size_t find(std::uint64_t key) const {
    std::size_t at = home(key);
    while (slots_[at].count != 0 && slots_[at].key != key) at = (at + 1) & (slots_.size() - 1);
    return at;
  }

  void closeGap(std::size_t gap) {
    const std::size_t mask = slots_.size() - 1;
    for (std::size_t at = (gap + 1) & mask; slots_[at].count != 0; at = (at + 1) & mask) {
      if (((at - home(slots_[at].key)) & mask) < ((at - gap) & mask)) continue;
      slots_[gap] = slots_[at];
      gap = at;
    }
    slots_[gap] = {};
    --size_;
  }

  void rehash(std::size_t capacity) {
    std::vector<Slot> previous(capacity);
    previous.swap(slots_);
    for (const Slot& slot : previous) {
      if (slot.count != 0) slots_[find(slot.key)] = slot;
    }
  }

  std::vector<Slot> slots_;
  std::size_t size_ = 0;
};

}  // namespace windrow
