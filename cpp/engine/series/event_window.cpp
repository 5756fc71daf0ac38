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
    bytes += followers_.roomFor(plan(), more);
  } else if (plan().hasEagerFollowers && (!ordered || needsFollowersFor(length() + more))) {
    constexpr double kLargestEmptyFollower = 1024;
    bytes += static_cast<double>(plan().rows.bytes) +
             kLargestEmptyFollower * static_cast<double>(plan().rows.fields.size()) +
             shared_.blankFollowers.roomFor(plan(), length() + more);
  }
  if (ordered || settings().duration == 0) return bytes;
  const double rowBytes = 2 * plan().flatRows.allocatedBytes();
  const double forNewTree = (100 + rowBytes / 3) * static_cast<double>(more + 8);
  const double forCells = static_cast<double>((plan().columns + 4) * sizeof(double)) * static_cast<double>(more);
  return bytes + forCells + std::max(forNewTree, late_ ? late_->roomFor(more, rowBytes) : 0);
}

bool EventWindow::add(const Events& one) {
  expire();
  if (settings().duration > 0) {
    if (isTooOld(one.times[0])) {
      if (state_) state_->noteDeparture(plan(), one);
      return false;
    }
    if (one.times[0] < newest()) {
      insertLate(one);
      finishChange();
      return true;
    }
  }
  if (mayAppendUnseen() && log_.isRoomy()) log_.openRun();
  if (!tryAppend(one, 0)) append(one);
  return true;
}

void EventWindow::append(const Events& events) {
  if (state_) state_->noteArrival(plan(), events);
  if (!isEager()) {
    expire();
  } else if (events.size == 1 && settings().size > 0 && log_.size() == settings().size) {
    return slide(events);
  }
  for (std::size_t i = 0; i < events.size; i += kSlice) {
    const Events slice = events.slice(i, std::min(i + kSlice, events.size));
    if (plan().hasEagerFollowers && !followers_ && needsFollowersFor(length() + slice.size)) makeFollowers();
    log_.push(slice);
    if (plan().hasTrackers) followers_.insert(plan(), slice);
    finishChange();
  }
}

/// One event comes to a full log, which a tracker does for less than an insertion and an eviction.
void EventWindow::slide(const Events& one) {
  log_.push(one);
  const Events leaving = log_.at(log_.head());
  followers_.forEachTracker(plan(), [&](Follower& tracker, Inputs inputs) {
    tracker.slide(one.samples(inputs)[0], leaving.samples(inputs)[0]);
  });
  if (state_) state_->noteDeparture(plan(), leaving);
  log_.pop(1);
  finishChange();
}

void EventWindow::makeFollowers() {
  followers_.makeAll(plan());
  if (!plan().hasTrackers) return;
  log_.forEachRun(log_.head(), log_.tail(), [this](const Events& run) { followers_.insert(plan(), run); });
}

void EventWindow::insertLate(const Events& one) {
  const double time = one.times[0];
  const Position nearest = std::max({log_.head(), seen_, log_.tail() - std::min<Position>(log_.tail(), kMostMoved)});
  Position place = log_.tail();
  while (place > nearest && log_.timeAt(place - 1) > time) --place;
  const bool fitsLog =
      (place == log_.head() || log_.timeAt(place - 1) <= time) && (!late_ || late_->newest().time < time);
  if (plan().hasEagerFollowers && !followers_ && (!fitsLog || needsFollowersFor(length() + 1))) makeFollowers();
  if (fitsLog) {
    log_.insert(place, one);
  } else {
    if (!late_) late_ = std::make_unique<LateEvents>(RowAggregation{&plan().flatRows});
    late_->insert(time, OwnedEvent(plan().columns, one));
  }
  followers_.insert(plan(), one);
  if (state_) state_->noteArrival(plan(), one);
}

void EventWindow::finishChange() {
  expire();
  if (settings().daba && followers_) {
    for (std::size_t i = 0; i < plan().flatRows.fields.size(); ++i) {
      followers_[i]->aggregate(log_, log_.head(), stackedTail(log_.head()), nullptr);
    }
    seen_ = log_.tail();
  }
  if (mayAppendUnseen()) log_.openRun();
}

void EventWindow::updateShortCut() {
  isAllInStacks_ = followers_ && plan().everyStatistic != 0 && !settings().daba && !settings().clockByKey && !late_ &&
                   !leavesOutNewest_;
}

bool EventWindow::isTooOld(double time) const {
  if (time <= settings().startFor(now())) return true;
  if (settings().size == 0 || length() < settings().size) return false;
  return time < log_.timeAt(log_.head()) && (!late_ || time < late_->oldest().time);
}

void EventWindow::expire() {
  if (settings().duration > 0) {
    const double start = settings().startFor(now());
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
  if (plan().hasTrackers) {
    log_.forEachRun(log_.head(), log_.head() + count, [this](const Events& run) { noteDeparture(run); });
  }
  log_.pop(count);
}

[[gnu::noinline]] void EventWindow::evictLate(std::size_t count, double time) {
  late_->evictWhile([&](const LateEvents::Entry& entry) {
    if (count == 0 || entry.time > time) return false;
    --count;
    noteDeparture(entry.value.view());
    return true;
  });
  if (late_->empty()) late_.reset();
}

void EventWindow::noteDeparture(const Events& events) {
  followers_.evict(plan(), events);
  if (state_) state_->noteDeparture(plan(), events);
}

bool EventWindow::replaceLast(double value) {
  expire();
  if (log_.size() == 0) return false;
  constexpr double kNewFollowers = 8192;
  if (followers_) heap::prove(kNewFollowers + followers_.roomFor(plan(), 1));
  if (!leavesOutNewest_) {
    if (settings().daba) heap::prove(shared_.blankFollowers.roomFor(plan(), length()));
    if (followers_) followers_.restartFlat(plan());
    cursors_.clear();
    leavesOutNewest_ = true;
  }
  for (Cursor& cursor : cursors_) cursor.leaveNewest(plan(), log_);
  const Sample replaced = log_.at(log_.tail() - 1).samples({})[0];
  log_.replaceNewest(value);
  followers_.forEachTracker(plan(), [&](Follower& tracker, Inputs inputs) {
    if (inputs.x == 0) tracker.replaceNewest({value, replaced.time, replaced.y}, replaced);
  });
  if (!plan().held.empty() && isMissing(value) && !isMissing(replaced.value)) {
    // The value before it holds again.
    for (KeyState::Held& it : state_->held) it.newest = it.before;
    forEachEvent([this](const Events& one) { state_->noteArrival(plan(), one); });
  } else if (state_) {
    state_->noteArrival(plan(), log_.at(log_.tail() - 1));
  }
  finishChange();
  return true;
}

double EventWindow::leavesAt(double time) const {
  const double duration = settings().duration;
  return duration == 0 ? kInfinity : time + duration - (std::abs(time) + duration) * 0x1p-51;
}

}  // namespace windrow::engine
