#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/base/heap.hpp"
#include "engine/ingest/inbox.hpp"
#include "engine/query/question.hpp"
#include "engine/series/event_window.hpp"
#include "engine/series/slots.hpp"

namespace windrow::engine {

/// Any window, history or cube: a series for each key, under one clock.
///
/// Every event comes through `take`, from the inbox or from a batch, and cannot fail there: its memory has been made
/// sure of, by `grant` or by `prove`. Steps, drops and forgotten keys are written to `news` as they happen.
class Stream {
 public:
  /// A call that has closed so many steps stops early, so that its caller can pass them on.
  static constexpr std::size_t kStepsAtOnce = 16384;

  /// The writer must outlive it.
  Stream(const Settings& settings, Catalog catalog, ByteWriter& news);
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

  // Events and time: stream.cpp.

  /// Takes events and closes the steps that they make due. Gives false if it stopped early; it must then be called
  /// again with those after the first `taken()`, even if there are none.
  bool take(const Arrivals& arrivals);
  std::size_t taken() const { return taken_; }
  /// Takes what was written to the inbox before `end`, moves on to `now`, and tells of forgotten keys. Gives false if
  /// it stopped early, and must be called again.
  bool drain(const double* end, double now);
  /// The part of that which moves on to a time, and which under `clockByKey` it leaves out.
  bool advance(double now);
  /// While the caller's listeners run in the middle of a call, `drain` does nothing.
  bool isPaused = false;

  /// `drain`, and then `EventWindow::tryRead`, where the drain is at most one append to a log. It calls nothing.
  [[gnu::always_inline]] bool tryRead(const double* end, double now, Slot slot, std::uint64_t wanted, double* out) {
    EventWindow* window = eventWindow(slot);
    if (window == nullptr || !readsQuickly_) return false;
    if (end != inbox_.next()) {
      if (end != inbox_.next() + 1 || !appendsAsWritten_) return false;
      const Arrivals one = inbox_.upTo(end);
      EventWindow* target = one.slots != nullptr ? eventWindow(*one.slots) : window;
      // A NaN may be, or stand for, a missing value.
      if (target == nullptr || std::isnan(*one.fields + one.fields[hasTwoColumns_ ? one.stride : 0])) return false;
      if (followsTime_ && *one.times < shared_.now) return false;
      if (!target->tryAppend({one.fields, one.stride, one.times, 1, true}, 0)) return false;
      inbox_.skip(1);
    }
    if (followsTime_) {
      if (now >= shared_.now) shared_.now = now;
      if (shared_.now >= slots_.deadlines().nextDeadline()) return false;
    }
    return window->tryRead(plan(), shared_, wanted, out);
  }

  /// No step closes before this time, whatever comes in order until then.
  double horizon() const;
  /// An event that is at most this long before `now` is sure to be taken. It is negative if none is.
  double neverLateWithin() const;
  /// Tells it that another shard has had an event at this time, unless that is infinite. Gives the earliest it knows.
  double lowerEarliest(double time);

  // Other changes: changes.cpp.

  /// Evicts the oldest events of the one window, if it has that many, and gives how many it had.
  std::size_t pop(std::size_t count);
  bool replaceLast(Slot slot, double value);
  void remove(Slot slot);
  /// Back to no events and no `now`. Every key's slot is forgotten.
  void rewind();
  /// The same, with the memory given back and no slot left to be told of. What the inbox has before `end` is left out.
  void clear(const double* end);

  // Questions: questions.cpp.

  /// Writes rows as `RowFormat` has them, and gives whether all groups and spans were exact.
  bool ask(const Question& question, std::span<const Slot> keys, ByteWriter& out);
  /// These two are in query/partials.hpp.
  void writePieces(const Question& question, std::span<const Slot> keys, bool areWhole, ByteWriter& out);
  bool askPieces(const Question& question, std::span<const std::byte> pieces, ByteWriter& out);
  /// Writes the slots that will have nothing left at `time`.
  void writeForgottenBy(double time, ByteWriter& out);
  /// Writes both ends of each key's `Series::extentFrom`. None ends after `now`.
  void writeExtents(std::span<const Slot> keys, double time, ByteWriter& out);
  /// Writes the codes of the items that are told apart.
  void writeItems(ByteWriter& out);

  // Copies: copies.cpp.

  /// For `merge`, whose slot i goes to `slots[i]`.
  double roomToMerge(Stream& other, std::span<const Slot> slots);
  /// Adds every series of a stream that is no further on. See `Series::Import`.
  void merge(Stream& other, std::span<const Slot> slots, std::span<const double> codes);
  /// Series are saved in the order of their slots, and loaded into the first `count` slots of a new stream.
  void save(ByteWriter& writer);
  void load(ByteReader& reader, std::size_t count);

 private:
  /// A time that `now` is to reach once the steps before it are closed.
  struct Goal {
    double time;
    /// Under `clockByKey`, if it is one key's.
    std::optional<Slot> slot;
  };

  double roomForAnyEvents(std::size_t events, bool ordered);
  double passingBytes() const;
  double headroomBytes() const;
  double grantBudget() const;

  std::size_t endOfRun(const Arrivals& arrivals, std::size_t from) const;
  /// Gives false if it stopped early.
  bool reachGoal();
  bool closeStepsOfKey(Slot slot, double time);
  bool closeStep(Slot slot);
  void expireDue();
  void forgetTimes();

  template <class Kind, class Key = Kind>
  std::vector<Key*> seriesOf(const Question& question, std::span<const Slot> keys);

  Shared shared_;
  Inbox inbox_;
  bool keepsEvents_;
  bool followsTime_;
  bool readsQuickly_;
  /// Whether an event in order needs nothing done to it on its way to a log.
  bool appendsAsWritten_;
  bool hasTwoColumns_;
  Slots slots_;
  ByteWriter& news_;
  std::optional<Goal> goal_;
  std::size_t taken_ = 0;
  std::size_t stepsLeft_ = 0;
  std::vector<double> stepRow_;
  std::size_t grants_ = 0;
  heap::Usage usage_;
  heap::Reservation reservation_;
};

}  // namespace windrow::engine
