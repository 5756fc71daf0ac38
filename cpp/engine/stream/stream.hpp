#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "engine/base/heap.hpp"
#include "engine/series/event_window.hpp"
#include "engine/stream/inbox.hpp"
#include "engine/stream/slots.hpp"

namespace windrow::engine {

/// Any window or history: a series for each key, under one clock.
///
/// Every event comes through `take`, from the inbox or from a batch, and cannot fail there: its memory has been made
/// sure of, by `grant` or by `prove`. A stream that reports steps must be given no time from its `horizon` on until
/// `closeStep` has no more for that time.
class Stream {
 public:
  /// The most events in one call of `take`.
  static constexpr std::size_t kMostAtOnce = 4096;

  struct Step {
    Slot slot;
    Span span;
  };

  struct Drop {
    Slot slot;
    Event event;
  };

  Stream(const Settings& settings, Catalog catalog);
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  const Shared& shared() const { return shared_; }
  Shared& shared() { return shared_; }
  const Plan& plan() const { return shared_.plan; }
  const Settings& settings() const { return shared_.plan.settings; }
  Slots& slots() { return slots_; }
  const Inbox& inbox() const { return inbox_; }
  /// A slot that has no series gives an empty one.
  Window& window(Slot slot) { return static_cast<Window&>(slots_[slot]); }
  /// Null unless the slot has a window of events.
  [[gnu::always_inline]] EventWindow* eventWindow(Slot slot) {
    if (!keepsEvents_ || slot >= slots_.count()) return nullptr;
    return static_cast<EventWindow*>(slots_.places()[slot].series.get());
  }

  // Memory: budget.cpp.

  /// Reopens the inbox, which must be drained, and gives how many events may be written to it. One event is all that
  /// can be had under DABA or short of memory; it must then go to `slot`, and be drained at once. `ordered` promises
  /// that none will be earlier than `now`.
  std::size_t grant(Slot slot, bool ordered);
  /// Ends the grant, as must be done before any change but the inbox's events and the passing of time.
  void revoke() { reservation_.release(); }
  /// The most memory that events for a slot can take, in bytes.
  double roomFor(Slot slot, std::size_t events, bool ordered);
  /// Whichever keys they have. It is quicker than `roomFor` each key, and infinite unless that much is at hand.
  double ampleRoomFor(std::size_t events, bool ordered);
  /// Makes sure of `bytes` for the calls that follow at once, and of the first `slots` slots.
  void prove(double bytes, std::size_t slots);
  std::size_t grantedBytes() const { return reservation_.bytes(); }

  // Events: drain.cpp.

  void take(const Arrivals& arrivals);
  /// Takes what was written to the inbox before `end`, and moves on to `now`.
  void drain(const double* end, double now);
  /// `drain`, and then `EventWindow::tryRead`, where the drain is at most one append to a log. It calls nothing.
  [[gnu::always_inline]] bool tryRead(const double* end, double now, Slot slot, std::uint64_t wanted, double* out) {
    EventWindow* window = eventWindow(slot);
    if (window == nullptr) return false;
    if (end != inbox_.next()) {
      if (end != inbox_.next() + 1 || !appendsAsWritten_) return false;
      const Event event = inbox_.peek();
      EventWindow* target = inbox_.slots() != nullptr ? eventWindow(inbox_.peekSlot()) : window;
      if (target == nullptr || (followsTime_ && event.time < shared_.now) || !target->tryAppend(event)) return false;
      inbox_.skip();
    }
    if (followsTime_) {
      if (now >= shared_.now) shared_.now = now;
      if (shared_.now >= slots_.deadlines().nextDeadline()) return false;
    }
    return window->tryRead(plan(), shared_, wanted, out);
  }

  /// Whether a counter's reading with the time of the last is newer, as it is where the clock gave both their times.
  bool tiesGoByArrival = false;
  /// Whether to list the events that are too old.
  bool listsDrops = false;
  std::vector<Drop> drops;

  // Time and keys: stream.cpp.

  void advance(double time);
  /// No step closes before this time, whatever comes in order until then.
  double horizon() const;
  std::optional<Step> closeStep(double time, double* out);
  /// Evicts the oldest events of the one window, if it has that many, and gives how many it had.
  std::size_t pop(std::size_t count);
  bool replaceLast(Slot slot, double value);
  void remove(Slot slot);
  /// Back to no events and no `now`. Every key's slot is forgotten.
  void rewind();
  /// The same, with the memory given back and no slot left to be told of.
  void clear();
  /// Writes the slots that will have nothing left at `time`.
  void writeEmptyBy(double time, Writer& writer);

  // Copies: copies.cpp.

  /// For `merge`, whose slot i goes to `slots[i]`.
  double roomToMerge(Stream& other, std::span<const Slot> slots);
  /// Adds every series of a stream that is no further on. See `Series::absorb`.
  void merge(Stream& other, std::span<const Slot> slots, std::span<const double> recode);
  /// Series are saved in the order of their slots, and loaded into the first `count` slots of a new stream.
  void save(Writer& writer);
  void load(Reader& reader, std::size_t count);

 private:
  class Drain;

  double roomForAnyEvents(std::size_t events, bool ordered);
  double passingBytes() const;
  double courtesyBytes() const;
  double grantBudget() const;
  void expireDue();
  void forgetTimes();

  Inbox inbox_;
  std::size_t grants_ = 0;
  bool keepsEvents_;
  bool followsTime_;
  /// Whether an event in order needs nothing done to it on its way to a log.
  bool appendsAsWritten_;
  Shared shared_;
  Slots slots_;
  /// Where the cell starts whose rows the slots have cached.
  double openCellFrom_ = kInfinity;
  heap::Usage usage_;
  heap::Reservation reservation_;
};

}  // namespace windrow::engine
