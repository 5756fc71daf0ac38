#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "reader/word.hpp"

namespace windrow::reader {

/// Numbers texts from 0, in the order in which they are added. Eight bytes must be readable from the start of any text.
class Dictionary {
 public:
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};

  std::uint32_t size() const { return size_; }

  [[gnu::always_inline, gnu::flatten]] std::uint32_t find(std::string_view text) const {
    return slots_[slotOf(summarize(text), text.data())].id;
  }

  [[gnu::noinline]] std::uint32_t add(std::string_view text) {
    if (std::size_t{4} * size_ >= slots_.size()) grow();
    Slot added = summarize(text);
    Slot& slot = slots_[slotOf(added, text.data())];
    if (slot.id != kNone) return slot.id;
    added.id = size_++;
    added.offset = static_cast<std::uint32_t>(longTexts_.size());
    if (text.size() > kSummarized) longTexts_.insert(longTexts_.end(), text.begin(), text.end());
    slot = added;
    return added.id;
  }

  /// A random `seed` keeps a sender from knowing which texts collide.
  explicit Dictionary(std::uint64_t seed = 0) : seed_(seed) {}

 private:
  /// A text of up to this many bytes is known by its two ends.
  static constexpr std::size_t kSummarized = 16;

  struct Slot {
    std::uint64_t head = 0;
    std::uint64_t tail = 0;
    std::uint32_t size = 0;
    std::uint32_t hash = 0;
    std::uint32_t id = kNone;
    std::uint32_t offset = 0;
  };

  static std::uint64_t mix(std::uint64_t hash, std::uint64_t word) {
    hash ^= word;
    return (hash ^ (hash >> 29)) * 0x9e3779b97f4a7c15;
  }

  Slot summarize(std::string_view text) const {
    Slot slot{.head = wordAt(text.data()), .size = static_cast<std::uint32_t>(text.size())};
    if (text.size() < 8) slot.head &= (std::uint64_t{1} << (8 * text.size())) - 1;
    std::uint64_t hash = mix(seed_, slot.head);
    if (text.size() > 8) {
      for (std::size_t at = 8; at + 8 < text.size(); at += 8) hash = mix(mix(hash, at), wordAt(text.data() + at));
      slot.tail = wordAt(text.data() + text.size() - 8);
      hash = mix(mix(hash, text.size()), slot.tail);
    }
    slot.hash = static_cast<std::uint32_t>(hash >> 32);
    return slot;
  }

  bool holds(const Slot& slot, const Slot& sought, const char* text) const {
    if (slot.head != sought.head || slot.tail != sought.tail || slot.size != sought.size) return false;
    for (std::size_t at = 8; at + 8 < slot.size; at += 8) {
      if (wordAt(&longTexts_[slot.offset + at]) != wordAt(text + at)) return false;
    }
    return true;
  }

  /// The slot that has the text, or else the free one where it belongs.
  std::uint32_t slotOf(const Slot& sought, const char* text) const {
    std::uint32_t at = sought.hash >> shift_;
    while (slots_[at].id != kNone && !holds(slots_[at], sought, text)) at = (at + 1) & (kNone >> shift_);
    return at;
  }

  void grow() {
    std::vector<Slot> old(2 * slots_.size());
    old.swap(slots_);
    --shift_;
    for (const Slot& slot : old) {
      if (slot.id == kNone) continue;
      std::uint32_t at = slot.hash >> shift_;
      while (slots_[at].id != kNone) at = (at + 1) & (kNone >> shift_);
      slots_[at] = slot;
    }
  }

  std::vector<Slot> slots_ = std::vector<Slot>(64);
  std::uint32_t shift_ = 32 - 6;
  std::uint32_t size_ = 0;
  std::uint64_t seed_;
  std::vector<char> longTexts_;
};

}  // namespace windrow::reader
