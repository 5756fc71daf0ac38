// How events come into an EventWindow, and leave it.
#include "engine/series/event_window.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/heap.hpp"

namespace windrow::engine {
namespace {

/// Long batches go in by slices, so that a window with a size never holds much more than that.
constexpr std::size_t kSlice = 1024;
/// The most events that are moved to sort a late one into the log.
constexpr std::size_t kMostMoved = 64;

}  // namespace

double EventWindow::roomFor(std::size_t events, bool ordered) const {
  if (settings().size == 0 && length() + events > settings().eventLimit) throw TooManyEvents{};
  // The structures of a full window turn over, which can take as much again for a moment.
  const std::size_t more = settings().size > 0 ? std::min(events, settings().size + kSlice) : events;
  double bytes = log_.roomFor(more);
  if (isEager()) {
    bytes += columns_.roomFor(plan(), more);
  } else if (plan().hasEagerColumns && (!ordered || needsColumnsFor(length() + more))) {
    constexpr double kLargestEmptyColumn = 1024;
    bytes += static_cast<double>(plan().rows.bytes + plan().accumulators.size()) +
             kLargestEmptyColumn * static_cast<double>(plan().accumulators.size()) +
             shared_.blankColumns.roomFor(plan(), length() + more);
  }
  if (ordered || settings().duration == 0) return bytes;
  const double rowBytes = 2 * plan().flatRows.allocatedBytes();
  const double forNewTree = (200 + rowBytes / 3) * static_cast<double>(more + 8);
  return bytes + std::max(forNewTree, late_ ? late_->roomFor(more, rowBytes) : 0);
}

bool EventWindow::add(const Event& event) {
  expire();
  if (settings().duration > 0) {
    if (isTooOld(event.time)) {
      offerBefore({event.value, event.time});
      return false;
    }
    if (event.time < newest()) {
      insertLate(event);
      settle();
      return true;
    }
  }
  if (!isEager() && log_.isRoomy()) log_.openRun();
  if (!tryAppend(event)) append(Events::of(event));
  return true;
}

void EventWindow::append(const Events& events) {
  if (!isEager()) {
    expire();
  } else if (events.size == 1 && settings().size > 0 && log_.size() == settings().size) {
    return slide(events);
  }
  for (std::size_t i = 0; i < events.size; i += kSlice) {
    const Events slice = events.slice(i, std::min(i + kSlice, events.size));
    if (plan().hasEagerColumns && !columns_ && needsColumnsFor(length() + slice.size)) makeColumns();
    log_.push(slice);
    missing_ += slice.countMissing();
    if (plan().hasTrackers) columns_.insert(plan(), slice);
    settle();
  }
}

/// One event comes to a full log, which a tracker does for less than an insertion and an eviction.
void EventWindow::slide(const Events& one) {
  const Event coming = one[0];
  const Event leaving = log_.at(log_.head());
  log_.push(one);
  columns_.forEachTracker(plan(), [&](Column& tracker) { tracker.slide(coming, leaving); });
  missing_ = missing_ + (isMissing(coming.value) ? 1 : 0) - (isMissing(leaving.value) ? 1 : 0);
  offerBefore({leaving.value, leaving.time});
  log_.pop(1);
  settle();
}

void EventWindow::makeColumns() {
  columns_.makeAll(plan());
  if (!plan().hasTrackers) return;
  log_.forEachRun(log_.head(), log_.tail(), [this](const Events& run) { columns_.insert(plan(), run); });
}

void EventWindow::insertLate(const Event& event) {
  const Position nearest = std::max({log_.head(), seen_, log_.tail() - std::min<Position>(log_.tail(), kMostMoved)});
  Position place = log_.tail();
  while (place > nearest && log_.timeAt(place - 1) > event.time) --place;
  const bool fitsLog =
      (place == log_.head() || log_.timeAt(place - 1) <= event.time) && (!late_ || late_->newest().time < event.time);
  if (plan().hasEagerColumns && !columns_ && (!fitsLog || needsColumnsFor(length() + 1))) makeColumns();
  if (fitsLog) {
    log_.insert(place, event);
    missing_ += isMissing(event.value) ? 1 : 0;
  } else {
    if (!late_) late_ = std::make_unique<LateEvents>(RowAggregation{&plan().flatRows});
    late_->insert(event.time, event);
  }
  columns_.insert(plan(), Events::of(event));
}

void EventWindow::settle() {
  expire();
  if (settings().daba && columns_) {
    for (std::size_t i = 0; i < plan().flatRows.fields.size(); ++i) {
      columns_[i]->aggregate(log_, log_.head(), stackedTail(log_.head()), nullptr);
    }
    seen_ = log_.tail();
  }
  if (!isEager()) log_.openRun();
}

void EventWindow::updateShortCut() {
  isAllInStacks_ = columns_ && !plan().hasEagerColumns && !late_ && !leavesOutNewest_ && missing_ == 0;
}

bool EventWindow::isTooOld(double time) const {
  if (time <= settings().startFor(shared_.now)) return true;
  if (settings().size == 0 || length() < settings().size) return false;
  return time < log_.timeAt(log_.head()) && (!late_ || time < late_->oldest().time);
}

void EventWindow::expire() {
  if (settings().duration > 0) {
    const double start = settings().startFor(shared_.now);
    evictLogged(static_cast<std::size_t>(log_.firstLaterThan(start, log_.head()) - log_.head()));
    if (late_ && late_->oldest().time <= start) evictLate(SIZE_MAX, start);
  }
  if (settings().size > 0 && length() > settings().size) pop(length() - settings().size);
  log_.trim();
  updateShortCut();
}

void EventWindow::pop(std::size_t count) {
  // The newest event always came in order, so the log outlasts the late events.
  for (; count > 0 && late_; --count) {
    if (late_->oldest().time < log_.timeAt(log_.head())) {
      evictLate(1, kInfinity);
    } else {
      evictLogged(1);
    }
  }
  evictLogged(count);
}

void EventWindow::evictLogged(std::size_t count) {
  if (plan().hasTrackers || missing_ > 0) {
    log_.forEachRun(log_.head(), log_.head() + count, [this](const Events& run) {
      missing_ -= run.countMissing();
      noteDeparture(run);
    });
  }
  log_.pop(count);
}

[[gnu::noinline]] void EventWindow::evictLate(std::size_t count, double time) {
  late_->evictWhile([&](const LateEvents::Entry& entry) {
    if (count == 0 || entry.time > time) return false;
    --count;
    noteDeparture(Events::of(entry.value));
    return true;
  });
  if (late_->empty()) late_.reset();
}

void EventWindow::noteDeparture(const Events& events) {
  columns_.evict(plan(), events);
  if (!plan().has(kHoldsLastValue)) return;
  for (std::size_t i = 0; i < events.size; ++i) offerBefore({events.values[i], events.times[i]});
}

void EventWindow::offerBefore(const Timed& event) {
  if (!plan().has(kHoldsLastValue) || event.time < before_.time) return;
  if (!isMissing(event.value) || settings().valuesGoStale()) before_ = event;
}

bool EventWindow::replaceLast(double value) {
  expire();
  if (log_.size() == 0) return false;
  constexpr double kNewColumns = 8192;
  if (columns_) heap::prove(kNewColumns + columns_.roomFor(plan(), 1));
  if (!leavesOutNewest_) {
    if (settings().daba) heap::prove(shared_.blankColumns.roomFor(plan(), length()));
    if (columns_) columns_.restartFlat(plan());
    cursors_.clear();
    leavesOutNewest_ = true;
  }
  for (Cursor& cursor : cursors_) cursor.leaveNewest(plan(), log_);
  const Event replaced = log_.at(log_.tail() - 1);
  log_.replaceNewest(value);
  missing_ = missing_ + (isMissing(value) ? 1 : 0) - (isMissing(replaced.value) ? 1 : 0);
  const Event event{value, replaced.time, replaced.y};
  columns_.forEachTracker(plan(), [&](Column& tracker) { tracker.replaceNewest(event, replaced); });
  settle();
  return true;
}

bool EventWindow::empty() const {
  if (length() > 0) return false;
  if (before_.time == -kInfinity || isMissing(before_.value)) return true;
  return before_.time + settings().staleAfter <= settings().startFor(shared_.now);
}

double EventWindow::emptyAfter(double newest) const {
  const double duration = settings().duration;
  if (duration == 0 || newest == kInfinity) return kInfinity;
  return newest + duration - (std::abs(newest) + duration) * 0x1p-51;
}

double EventWindow::emptyAt() const {
  if (!plan().has(kHoldsLastValue)) return emptyAfter(newest());
  if (settings().valuesGoStale()) {
    const Timed last = log_.size() > 0 ? Timed{log_.at(log_.tail() - 1).value, newest()} : before_;
    return emptyAfter(last.time + (isMissing(last.value) ? 0 : settings().staleAfter));
  }
  const bool hasValue = before_.time > -kInfinity || log_.size() > missing_ || (late_ && late_->query().count > 0);
  return hasValue ? kInfinity : emptyAfter(newest());
}

}  // namespace windrow::engine
