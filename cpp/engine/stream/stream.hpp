#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/series/glider.hpp"
#include "engine/series/history.hpp"
#include "engine/series/key_window.hpp"
#include "engine/series/pane_window.hpp"
#include "engine/stream/deadline_heap.hpp"

namespace windrow::engine {

/// Any window or history: a series for each key, under one clock. Without keys there is just slot 0.
///
/// Call `secure` before `push`, and neither can then run out of memory halfway. A stream that reports steps will not
/// move past one that is due: `push` stops short, and `closeStep` must be called until it has none.
class Stream {
 public:
  struct Step {
    Slot slot;
    PaneWindow::Span span;
  };

  explicit Stream(const Settings& settings);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  const Shared& shared() const { return shared_; }
  Shared& shared() { return shared_; }
  const Plan& plan() const { return shared_.plan; }
  /// Null unless the stream is one window of events.
  EventWindow* single() const { return single_; }
  /// For that one window.
  Glider& glider() { return glider_; }

  double roomFor(Slot slot, std::size_t events, bool ordered) const;
  /// Makes sure of `bytes`, and of the first `slots` slots.
  void secure(double bytes, std::size_t slots);
  /// Returns how many it took. `slots` has one for each event, and is read only by a keyed stream.
  std::size_t push(const Events& events, const Slot* slots);
  /// Both steps, for one event. Returns whether it was taken.
  bool secureAndPush(Slot slot, const Event& event);
  /// Steps that are due by `time` must have been closed.
  void advance(double time);
  std::optional<Step> closeStep(double time, double* out);
  std::span<double> openStage();

  /// Caught up with `now`. A slot that has no series gives an empty one.
  Series& series(Slot slot);
  Window& window(Slot slot) { return static_cast<Window&>(series(slot)); }
  History& history(Slot slot) { return static_cast<History&>(series(slot)); }
  EventWindow& eventWindow(Slot slot);

  template <class Visit>
  void forEachLiveSlot(const Visit& visit) const {
    for (Slot slot = 0; slot < places_.size(); ++slot) {
      if (places_[slot].series) visit(slot);
    }
  }

  void remove(Slot slot);
  void clear();
  bool hasForgotten() const { return !forgotten_.empty(); }
  /// A slot that has lost its series, or never got one, and is free for another key.
  std::optional<Slot> takeForgotten();
  /// Whether a key whose newest event came at `newest` would be forgotten by `time`, and the slots that would be.
  bool forgetsAt(double newest, double time) const { return time >= blank_->emptyAfter(newest); }
  void listForgottenAt(double time, Writer& writer);

  /// Adds every history of `other`; its slot i goes to `slots[i]`. All or nothing.
  void merge(Stream& other, std::span<const Slot> slots, std::size_t slotCount);

  /// Series are saved in the order of their slots, and loaded into the first `count` slots of a new stream.
  void save(Writer& writer);
  void load(Reader& reader, std::size_t count);

 private:
  struct Place {
    std::unique_ptr<Series> series;
    bool listedAsForgotten = false;
  };

  const Settings& settings() const { return shared_.plan.settings; }
  std::unique_ptr<Series> makeSeries();
  /// Null unless the slot has a window of events to itself.
  EventWindow* ownWindow(Slot slot) const;
  std::size_t placesFor(std::size_t slots) const;
  void reservePlaces(std::size_t slots);
  std::size_t endOfRun(const Events& events, const Slot* slots, std::size_t from) const;
  /// After a change to a slot's series: forgets it, or makes sure that it has a deadline.
  void review(Slot slot);
  void noteGrowth(std::size_t usedBefore);

  Glider glider_;
  Shared shared_;
  EventWindow* single_ = nullptr;
  std::unique_ptr<KeyWorkspace> workspace_;
  std::unique_ptr<Series> blank_;
  std::vector<Place> places_;
  DeadlineHeap deadlines_;
  std::vector<Slot> forgotten_;
  /// About how much memory it holds.
  double heldBytes_ = 0;
};

}  // namespace windrow::engine
