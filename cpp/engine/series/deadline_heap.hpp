#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/base/events.hpp"

namespace windrow::engine {

/// A binary heap with at most one deadline for each slot, earliest first and then by slot.
class DeadlineHeap {
 public:
  static constexpr std::size_t kBytesPerSlot = 20;

  /// Nothing else allocates.
  void reserve(std::size_t slots) {
    entries_.reserve(slots);
    places_.reserve(slots);
    places_.resize(slots, kAbsent);
  }

  double nextDeadline() const { return entries_.empty() ? kInfinity : entries_[0].deadline; }
  Slot nextSlot() const { return entries_[0].slot; }
  bool has(Slot slot) const { return places_[slot] != kAbsent; }
  double deadlineOf(Slot slot) const { return has(slot) ? entries_[places_[slot]].deadline : kInfinity; }

  void set(Slot slot, double deadline) {
    if (!has(slot)) {
      places_[slot] = static_cast<std::uint32_t>(entries_.size());
      entries_.emplace_back();
    }
    settle(places_[slot], {deadline, slot});
  }

  void remove(Slot slot) {
    if (!has(slot)) return;
    const std::size_t place = places_[slot];
    const Entry last = entries_.back();
    entries_.pop_back();
    places_[slot] = kAbsent;
    if (place < entries_.size()) settle(place, last);
  }

  /// Visits the slots that are due by `time`, and no others.
  template <class Visit>
  void forEachDue(double time, const Visit& visit, std::size_t place = 0) const {
    if (place >= entries_.size() || entries_[place].deadline > time) return;
    visit(entries_[place].slot);
    forEachDue(time, visit, 2 * place + 1);
    forEachDue(time, visit, 2 * place + 2);
  }

 private:
  struct Entry {
    double deadline;
    Slot slot;

    bool precedes(const Entry& other) const {
      return deadline < other.deadline || (deadline == other.deadline && slot < other.slot);
    }
  };
  static constexpr std::uint32_t kAbsent = UINT32_MAX;

  void put(std::size_t place, const Entry& entry) {
    entries_[place] = entry;
    places_[entry.slot] = static_cast<std::uint32_t>(place);
  }

  [[gnu::noinline]] void settle(std::size_t place, Entry entry) {
    for (; place > 0 && entry.precedes(entries_[(place - 1) / 2]); place = (place - 1) / 2) {
      put(place, entries_[(place - 1) / 2]);
    }
    for (std::size_t child = 2 * place + 1; child < entries_.size(); child = 2 * place + 1) {
      if (child + 1 < entries_.size() && entries_[child + 1].precedes(entries_[child])) ++child;
      if (!entries_[child].precedes(entry)) break;
      put(place, entries_[child]);
      place = child;
    }
    put(place, entry);
  }

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> places_;
};

}  // namespace windrow::engine
