#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "engine/series/series.hpp"
#include "engine/statistics/catalog.hpp"
#include "windrow/algorithms/finger_tree.hpp"

namespace windrow::engine {

/// A window that keeps its events: bounded by size, by duration, by both or by the caller.
///
/// Events go into a log, and leave it at a read or before it grows. A late one is sorted into the log if no follower
/// has seen its place yet. Otherwise it is kept apart in a finger tree and combined in at each read, so the others
/// never pay for it. That is sound because every flat aggregation either commutes or goes by time; on equal times the
/// logged event is the earlier arrival, and stays on the left.
///
/// Most keys have few events. A read goes through those, so up to `kFew` they need no followers.
class EventWindow final : public Window {
 public:
  static constexpr std::size_t kFew = 16;

  explicit EventWindow(Shared& shared) : Window(shared), log_(shared.plan.columns, shared.plan.storesTimes) {}

  /// `add` for event `i`, if it comes in order, the log has room for it, and nothing else need be told.
  [[gnu::always_inline]] bool tryAppend(const Events& events, std::size_t i) { return log_.tryPush(events, i); }
  /// The time of the newest event, if times are kept.
  double newest() const { return log_.size() > 0 ? log_.timeAt(log_.tail() - 1) : -kInfinity; }

  /// Loads what a read would wait for. WebAssembly has no instruction that only fetches.
  [[gnu::always_inline]] void prefetch() const {
    if (log_.size() == 0) return;
    [[maybe_unused]] const volatile double sum =
        static_cast<double>(seen_) + log_.timeAt(log_.head()) + *log_.newestCell();
  }

  /// For events that come in order.
  void append(const Events& events);
  bool add(const Events& one) override;
  /// Evicts the oldest `count` events, which must exist.
  void pop(std::size_t count);
  bool replaceLast(double value) override;

  /// `tryReadStacks`, if those hold the whole answer and few events have come and gone since the last read.
  [[gnu::always_inline]] bool tryRead(const Plan& plan, const Shared& shared, std::uint64_t wanted, double* out) {
    if (!isAllInStacks_) return false;
    const Settings& settings = plan.settings;
    Position head = log_.head();
    if (log_.size() > settings.size && settings.size > 0) head = log_.tail() - settings.size;
    double elapsed = settings.duration;
    if (elapsed > 0) {
      const double start =
          settings.ticks == 0 ? shared.now - elapsed : shiftedInTicks(shared.now, -elapsed, settings.ticks);
      if (!log_.trySkipThrough(start, head)) return false;
      elapsed = settings.rateDivisor(elapsed, shared.now - std::max(start, shared.firstEvent));
    }
    if (head == log_.tail() || !log_.isCompleteFrom(head)) return false;
    log_.popBefore(head);
    seen_ = log_.tail();
    return tryReadStacks(plan, followers_, log_, elapsed, wanted, out);
  }
  /// Does the work that `tryRead` will not, and gives whether that is now worth trying.
  bool catchUp(std::span<const Request> requests);

  Contents read(const WindowQuery& query, double* out) override;
  Span gather(const WindowQuery& query, Row& into) override;
  void writeList(const WindowQuery& query, const Request& request, ByteWriter& writer) override;

  double roomFor(std::size_t events, bool ordered) const override;
  void expire() override;
  bool hasEvents() const override { return length() > 0; }
  double leavesAt(double time) const override;
  double newestTime() const override { return newest(); }
  Span extentFrom(double time) const override;

  double roomToAbsorb(const Series& other) const override;
  void absorb(const Series& other, const Import& import) override;

  /// As of the last `expire`.
  std::size_t length() const { return log_.size() + (late_ ? late_->size() : 0); }

  template <class Visit>
  void forEachEvent(const Visit& visit) const {
    Position next = log_.head();
    if (late_) {
      late_->forEach([&](const LateEvents::Entry& entry) {
        for (; next != log_.tail() && log_.timeAt(next) <= entry.time; ++next) visit(log_.at(next));
        visit(entry.value.view());
      });
    }
    for (; next != log_.tail(); ++next) visit(log_.at(next));
  }

 private:
  using LateEvents = FingerTree<RowAggregation>;
  struct View;

  void saveEvents(ByteWriter& writer) override;
  void loadEvents(ByteReader& reader) override;

  bool isEager() const { return plan().hasEagerFollowers && followers_; }
  bool mayAppendUnseen() const { return !isEager() && plan().held.empty(); }
  bool needsFollowersFor(std::size_t length) const { return !settings().keyed || length > kFew; }
  /// Where the flat followers stop, for a range from `head`.
  Position stackedTail(Position head) const { return log_.tail() - (leavesOutNewest_ && head < log_.tail() ? 1 : 0); }
  bool isTooOld(double time) const;
  bool isWorthRebuildingWith(const EventWindow& other) const { return 16 * other.length() >= length(); }

  void makeFollowers();
  void slide(const Events& one);
  void insertLate(const Events& one);
  void evictLogged(std::size_t count);
  void evictLate(std::size_t count, double time);
  void noteDeparture(const Events& events);
  /// After any change but `tryAppend`.
  void finishChange();
  void updateShortCut();

  View viewFor(const WindowQuery& query);
  Cursor* cursorFor(double span, double start);
  Follower* trackerFor(const View& view, const Field& field) const;
  /// Adds the view's events to an aggregate. One that stretches must be empty, and is settled.
  void collect(const View& view, const Field& field, void* into) const;
  void collectEvents(const View& view, const Field& field, void* into) const;
  void collectHolds(const View& view, const Field& field, Holds::Aggregate& into) const;
  /// Of a field whose aggregate is one double.
  double numberOf(const View& view, const Field& field) const;

  EventLog log_;
  Followers followers_;
  /// Whether the two stacks over the log hold the whole answer, unless values are missing.
  bool isAllInStacks_ = false;
  /// Once its value has been replaced, the newest event stays out of the flat followers, and joins them at each read.
  bool leavesOutNewest_ = false;
  /// Chooses the cursor to replace, once there are as many as there may be.
  std::uint16_t cursorRandom_ = 0;
  /// No flat follower or cursor has looked at the log from here on.
  Position seen_ = 0;
  /// Null while there are none.
  std::unique_ptr<LateEvents> late_;
  /// For the shorter spans that were asked for.
  std::vector<Cursor> cursors_;
};

}  // namespace windrow::engine
