#include "engine/series/event_window.hpp"

#include <algorithm>
#include <cmath>

#include "engine/series/stored_events.hpp"

namespace windrow::engine {
namespace {

/// Long batches go in by pieces, so that a window with a size never holds much more than that.
constexpr std::size_t kPiece = 1024;
/// Each new stage costs the caller a call.
constexpr std::size_t kLeastStage = 64;

}  // namespace

double EventWindow::emptyAfter(double newest) const {
  const Plan& plan = shared_.plan;
  const double duration = plan.settings.duration;
  if (duration == 0 || plan.has(kHoldsLastValue)) return kInfinity;
  return newest + duration - (std::abs(newest) + duration) * 0x1p-51;
}

double EventWindow::roomFor(std::size_t events, bool ordered) const {
  const Settings& settings = shared_.plan.settings;
  if (settings.size == 0 && columns.length() + events > settings.eventLimit) throw TooManyEvents{};
  // The structures of a full window turn over, which can take as much again for a moment.
  const std::size_t more = settings.size > 0 ? std::min(events, settings.size + kPiece) : events;
  return columns.roomFor(more, ordered || settings.duration == 0);
}

void EventWindow::push(const Events& events) {
  if (shared_.plan.settings.duration == 0) {
    pushOrdered(events);
    return;
  }
  for (std::size_t i = 0; i < events.size;) {
    const double time = events.times[i];
    std::size_t end = i + 1;
    if (isTooOld(time)) {
      shared_.late += 1;
      if (shared_.plan.has(kHoldsLastValue)) columns.before.offer({events.values[i], time});
    } else if (time < newest()) {
      columns.insertLate(events[i]);
      evictOverSize();
    } else {
      end = events.endOfOrderedRun(i);
      shared_.reach(events.times[end - 1]);
      pushOrdered(events.slice(i, end));
      expire();
    }
    i = end;
  }
}

bool EventWindow::isPlain(const Event& event) const {
  const Settings& settings = shared_.plan.settings;
  const std::size_t length = columns.length();
  const bool fits = length == sizeLimit_ || (columns.isReservedFor(length + 1) && length < settings.eventLimit);
  const bool isInOrder =
      settings.duration == 0 || (event.time >= newest() && event.time > settings.startFor(shared_.now));
  return fits && isInOrder && columns.log.hasRoom() && !isMissing(event.value);
}

void EventWindow::pushPlain(const Event& event) {
  columns.log.pushIntoRoom(event);
  columns.admit(1);
  evictOverSize();
  if (shared_.plan.settings.duration == 0) return;
  shared_.reach(event.time);
  expire();
}

void EventWindow::pushOrdered(const Events& events) {
  for (std::size_t i = 0; i < events.size; i += kPiece) {
    const Events piece = events.slice(i, std::min(i + kPiece, events.size));
    columns.reserve(std::min(columns.orderedLength() + piece.size, sizeLimit_));
    columns.log.push(piece);
    columns.admit(piece.size);
    evictOverSize();
  }
}

double EventWindow::oldest() const {
  const double ordered = columns.log.times[columns.log.head()];
  return columns.late ? std::min(ordered, columns.late->oldest().time) : ordered;
}

bool EventWindow::isTooOld(double time) const {
  return time <= shared_.plan.settings.startFor(shared_.now) || (columns.length() >= sizeLimit_ && time < oldest());
}

void EventWindow::evictOverSize() {
  const std::size_t length = columns.length();
  if (length <= sizeLimit_) return;
  if (columns.late) {
    pop(length - sizeLimit_);
  } else {
    columns.evictOrdered(length - sizeLimit_);
  }
}

void EventWindow::expire() {
  if (shared_.plan.settings.duration == 0) return;
  columns.now = shared_.now;
  const double start = shared_.plan.settings.startFor(shared_.now);
  const Position head = columns.log.head();
  const Position kept = columns.log.firstLaterThan(start, head, columns.tail);
  columns.evictOrdered(static_cast<std::size_t>(kept - head));
  if ((kept ^ head) >= ChunkedQueue<double>::kChunk) columns.log.trim();
  if (columns.late && columns.late->oldest().time <= start) columns.evictLate(SIZE_MAX, start);
}

[[gnu::noinline]] void EventWindow::pop(std::size_t count) {
  // The newest event always came in order, so the log outlasts the late events.
  for (; count > 0 && columns.late; --count) {
    if (columns.late->oldest().time < columns.log.times[columns.log.head()]) {
      columns.evictLate(1, kInfinity);
    } else {
      columns.evictOrdered(1);
    }
  }
  columns.evictOrdered(count);
  columns.log.trim();
}

double EventWindow::roomForStage() const {
  const std::size_t length = columns.length();
  if (length >= sizeLimit_) return columns.log.roomFor(kLeastStage);
  if (length >= shared_.plan.settings.eventLimit) throw TooManyEvents{};
  return columns.roomFor(std::min(length + 2 * kLeastStage, kPiece), true);
}

std::span<double> EventWindow::openStage() {
  ChunkedQueue<double>& values = columns.log.values;
  values.reserve(kLeastStage);
  const Settings& settings = shared_.plan.settings;
  std::size_t count = std::min(values.room(), values.runFrom(values.tail()));
  if (settings.size == 0) count = std::min(count, settings.eventLimit - values.size());
  columns.reserve(std::min(values.size() + count, sizeLimit_));
  return {&values[values.tail()], count};
}

void EventWindow::save(Writer& writer) {
  const Plan& plan = shared_.plan;
  saveEventsHeader(plan, columns.before, columns.length(), writer);
  forEachEvent([&](const Event& event) { saveEvent(plan, event, writer); });
}

void EventWindow::load(Reader& reader) {
  loadEvents(shared_, reader, columns.before, *this);
  expire();
}

}  // namespace windrow::engine
