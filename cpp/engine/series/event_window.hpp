#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/series/series.hpp"
#include "engine/statistics/catalog.hpp"
#include "windrow/algorithms/finger_tree.hpp"

namespace windrow::engine {

/// A window that keeps its events: bounded by size, by duration, by both or by the caller.
///
/// Events go into a log, and leave it at a read or before it grows. A late one is sorted into the log if no column has
/// seen its place yet. Otherwise it is kept apart in a finger tree and combined in at each read, so the others never
/// pay for it. That is sound because every flat aggregation either commutes or goes by time; on equal times the logged
/// event is the earlier arrival, and stays on the left.
///
/// Most keys have few events. A read goes through those, so up to `kFew` they need no columns.
class EventWindow final : public Window {
 public:
  static constexpr std::size_t kFew = 16;

  explicit EventWindow(Shared& shared) : log_(shared.plan.storesTimes, shared.plan.has(kTakesPairs)), shared_(shared) {}

  /// `add` for an event that comes in order, if the log has room for it and no column need be told.
  [[gnu::always_inline]] bool tryAppend(const Event& event) {
    // A NaN may be, or stand for, a missing value.
    return !std::isnan(event.value + event.y) && log_.tryPush(event);
  }
  /// The time of the newest event, if times are kept.
  double newest() const { return log_.size() > 0 ? log_.timeAt(log_.tail() - 1) : -kInfinity; }
  /// Loads what a read would wait for. WebAssembly has no instruction that only fetches.
  [[gnu::always_inline]] void prefetch() const {
    if (log_.size() == 0) return;
    [[maybe_unused]] const volatile double sum =
        before_.time + static_cast<double>(missing_) + log_.timeAt(log_.head()) + *log_.newestCell();
  }
  /// For events that come in order.
  void append(const Events& events);
  bool add(const Event& event) override;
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
    if (head == log_.tail()) return false;
    log_.popBefore(head);
    seen_ = log_.tail();
    return tryReadStacks(plan, columns_, log_, elapsed, wanted, out);
  }
  /// Does the work that `tryRead` will not, and gives whether that is now worth trying.
  bool catchUp(std::span<const Request> requests);

  double read(const Question& question, double* out) override;
  Span gather(const Question& question, Row& into) override;
  void writeList(const Question& question, std::size_t length, Writer& writer) override;

  double roomFor(std::size_t events, bool ordered) const override;
  void expire() override;
  bool empty() const override;
  double emptyAfter(double newest) const override;
  double emptyAt() const override;
  void save(Writer& writer) override;
  void load(Reader& reader) override;
  double roomToAbsorb(const Series& other) const override;
  void absorb(const Series& other, std::span<const double> recode) override;

  /// As of the last `expire`.
  std::size_t length() const { return log_.size() + (late_ ? late_->size() : 0); }

  template <class Visit>
  void forEachEvent(const Visit& visit) const {
    Position next = log_.head();
    const auto visitLoggedThrough = [&](double time) {
      for (; next != log_.tail() && log_.at(next).time <= time; ++next) visit(log_.at(next));
    };
    if (late_) {
      late_->forEach([&](const LateEvents::Entry& entry) {
        visitLoggedThrough(entry.time);
        visit(entry.value);
      });
    }
    visitLoggedThrough(kInfinity);
  }

 private:
  using LateEvents = FingerTree<RowAggregation>;
  struct View;

  const Plan& plan() const { return shared_.plan; }
  const Settings& settings() const { return shared_.plan.settings; }
  bool isEager() const { return plan().hasEagerColumns && columns_; }
  bool needsColumnsFor(std::size_t length) const { return !settings().keyed || length > kFew; }
  /// Where the flat columns stop, for a range from `head`.
  Position stackedTail(Position head) const { return log_.tail() - (leavesOutNewest_ && head < log_.tail() ? 1 : 0); }
  bool isTooOld(double time) const;
  bool isWorthRebuildingWith(const EventWindow& other) const { return 16 * other.length() >= length(); }

  void makeColumns();
  void slide(const Events& one);
  void insertLate(const Event& event);
  void evictLogged(std::size_t count);
  void evictLate(std::size_t count, double time);
  void noteDeparture(const Events& events);
  void offerBefore(const Timed& event);
  /// After any change but `tryAppend`.
  void settle();
  void updateShortCut();

  View viewFor(const Question& question);
  Cursor* cursorFor(double span, double start);
  Column* trackerFor(const View& view, std::size_t column) const;
  void collect(const View& view, const RowLayout::Field& field, void* into) const;

  EventLog log_;
  Shared& shared_;
  Columns columns_;
  /// Whether the two stacks over the log hold the whole answer.
  bool isAllInStacks_ = false;
  /// Once its value has been replaced, the newest event stays out of the flat columns, and joins them at each read.
  bool leavesOutNewest_ = false;
  /// Once there are as many cursors as there may be, they are replaced in turn.
  std::uint8_t nextCursor_ = 0;
  /// How many values in the log are missing.
  std::size_t missing_ = 0;
  /// No flat column or cursor has looked at the log from here on.
  Position seen_ = 0;
  /// Null while there are none.
  std::unique_ptr<LateEvents> late_;
  /// For the shorter spans that were asked for.
  std::vector<Cursor> cursors_;
  /// The newest event that has left, for the statistics in which it still holds.
  Timed before_{kNaN, -kInfinity};
};

}  // namespace windrow::engine
