#include "engine/series/key_window.hpp"

#include <algorithm>
#include <array>

#include "engine/series/stored_events.hpp"

namespace windrow::engine {

double KeyWindow::roomFor(std::size_t events, bool ordered) const {
  if (many_) return many_->roomFor(events, ordered);
  const std::size_t length = few_.size() + events;
  if (staysFew(events)) {
    return length <= few_.capacity() ? 0 : 4.0 * sizeof(Event) * static_cast<double>(std::min(length, kFew + 1)) + 32;
  }
  constexpr double kLargestEmptyColumn = 1024;
  const auto columns = static_cast<double>(workspace_.shared.plan.accumulators.size());
  return 4.0 * sizeof(Event) * kFew + sizeof(EventWindow) + columns * kLargestEmptyColumn +
         workspace_.blank.roomFor(length, ordered);
}

void KeyWindow::push(const Events& events) {
  if (!many_) expire();
  std::size_t taken = 0;
  for (; !many_ && taken < events.size && staysFew(1); ++taken) pushFew(events[taken]);
  if (taken == events.size) return;
  if (!many_) {
    auto window = std::make_unique<EventWindow>(workspace_.shared);
    copyTo(*window);
    many_ = std::move(window);
    std::vector<Event>().swap(few_);
  }
  many_->push(events.slice(taken, events.size));
}

void KeyWindow::pushFew(const Event& event) {
  Shared& shared = workspace_.shared;
  const bool isFull = settings().size > 0 && few_.size() == settings().size;
  auto at = few_.end();
  if (settings().duration > 0) {
    if (event.time <= settings().startFor(shared.now) || (isFull && event.time < few_.front().time)) {
      shared.late += 1;
      if (shared.plan.has(kHoldsLastValue)) before_.offer({event.value, event.time});
      return;
    }
    shared.reach(event.time);
    while (at != few_.begin() && event.time < at[-1].time) --at;
  }
  few_.insert(at, event);
  if (isFull) evictFew(1);
  expire();
}

void KeyWindow::evictFew(std::size_t count) {
  for (std::size_t i = 0; i < count && workspace_.shared.plan.has(kHoldsLastValue); ++i) {
    before_.offer({few_[i].value, few_[i].time});
  }
  few_.erase(few_.begin(), few_.begin() + static_cast<std::ptrdiff_t>(count));
}

void KeyWindow::expire() {
  if (many_) {
    many_->expire();
  } else if (settings().duration > 0) {
    const double start = settings().startFor(workspace_.shared.now);
    std::size_t count = 0;
    while (count < few_.size() && few_[count].time <= start) ++count;
    if (count > 0) evictFew(count);
  }
}

double KeyWindow::newest() const {
  if (many_) return many_->newest();
  return few_.empty() ? -kInfinity : few_.back().time;
}

double KeyWindow::deadline() const {
  // A key whose values are all missing will have none to hold.
  const bool mayHoldNothing =
      workspace_.shared.plan.has(kHoldsLastValue) && !(many_ ? many_->columns.before : before_).exists();
  return mayHoldNothing ? newest() + settings().duration : emptyAfter(newest());
}

void KeyWindow::copyTo(EventWindow& window) const {
  std::array<double, kFew> values;
  std::array<double, kFew> times;
  std::array<double, kFew> ys;
  bool complete = true;
  for (std::size_t i = 0; i < few_.size(); ++i) {
    values[i] = few_[i].value;
    times[i] = few_[i].time;
    ys[i] = few_[i].y;
    complete = complete && !isMissing(values[i]);
  }
  window.columns.before = before_;
  window.push({values.data(), times.data(), ys.data(), few_.size(), complete});
  window.expire();
}

EventWindow& KeyWindow::asEventWindow() {
  if (many_) return *many_;
  EventWindow& window = workspace_.borrowed;
  window.pop(window.columns.length());
  copyTo(window);
  return window;
}

void KeyWindow::save(Writer& writer) {
  if (many_) {
    many_->save(writer);
    return;
  }
  saveEventsHeader(workspace_.shared.plan, before_, few_.size(), writer);
  for (const Event& event : few_) saveEvent(workspace_.shared.plan, event, writer);
}

void KeyWindow::load(Reader& reader) { loadEvents(workspace_.shared, reader, before_, *this); }

}  // namespace windrow::engine
