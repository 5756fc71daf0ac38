#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "engine/series/deadline_heap.hpp"
#include "engine/series/series.hpp"

namespace windrow::engine {

/// The series of each key, and when each next needs attention. Without keys there is just slot 0, which always has one.
class Slots {
 public:
  struct Place {
    std::unique_ptr<Series> series;
    /// The data of its row in the cell that holds `now`, until `now` reaches `rowUntil`.
    std::byte* row = nullptr;
    double rowUntil = -kInfinity;
  };

  explicit Slots(Shared& shared);

  /// Every slot is below this.
  std::size_t count() const { return places_.size(); }
  double roomForCount(std::size_t slots) const;
  /// What a series takes before it has events, at most.
  double roomForSeries() const;
  void reserve(std::size_t slots);
  void swap(Slots& other) noexcept;

  Place* places() { return places_.data(); }
  bool has(Slot slot) const { return slot < places_.size() && places_[slot].series; }
  /// A slot that has no series gives an empty one, which must not be changed.
  Series& operator[](Slot slot) const { return has(slot) ? *places_[slot].series : *blank_; }
  /// For what is the same of every key's.
  Series& any() const { return blank_ ? *blank_ : *places_[0].series; }
  /// Gives the slot a series if it has none. Call `schedule` after changing it.
  Series& open(Slot slot) { return places_[slot].series ? *places_[slot].series : openNew(slot); }

  template <class Visit>
  void forEachLive(const Visit& visit) const {
    for (Slot slot = 0; slot < places_.size(); ++slot) {
      if (places_[slot].series) visit(slot);
    }
  }

  /// After a change to a slot: forgets it, or makes sure that its deadline is not too late. A deadline that is early
  /// costs one look when it comes, so most changes need do nothing.
  void schedule(Slot slot);
  /// The same, once its deadline has come.
  void reschedule(Slot slot);
  const DeadlineHeap& deadlines() const { return deadlines_; }

  /// Up to `most` slots that by `time` will have no events, though they may have a reading; the longest idle first.
  std::vector<Slot> longestIdle(double time, std::size_t most);

  void remove(Slot slot);
  bool hasForgotten() const { return !forgotten_.empty(); }
  /// A slot that has lost its series, or never got one, and is free for another key.
  std::optional<Slot> takeForgotten();

  /// Where the cell starts whose rows the places have.
  double openCellFrom = kInfinity;

 private:
  const Settings& settings() const { return shared_.plan.settings; }
  std::unique_ptr<Series> makeSeries() const;
  Series& openNew(Slot slot);
  std::size_t countFor(std::size_t slots) const;

  Shared& shared_;
  std::vector<Place> places_;
  std::unique_ptr<Series> blank_;
  DeadlineHeap deadlines_;
  /// No later than each slot's `idleSince`. It is made at the first call of `longestIdle`.
  std::unique_ptr<DeadlineHeap> idle_;
  std::vector<Slot> forgotten_;
  std::vector<std::uint8_t> isListedAsForgotten_;
};

}  // namespace windrow::engine
