// The changes to a Stream other than events and time.
#include <cmath>

#include "engine/stream/stream.hpp"

namespace windrow::engine {

std::size_t Stream::pop(std::size_t count) {
  const heap::Usage::Scope scope(usage_);
  EventWindow& events = *eventWindow(0);
  events.expire();
  const std::size_t held = events.length();
  if (count <= held) events.pop(count);
  events.expire();
  return held;
}

bool Stream::replaceLast(Slot slot, double value) {
  const heap::Usage::Scope scope(usage_, &reservation_);
  if (settings().skipsNaN && std::isnan(value)) value = missing();
  if (!slots_.has(slot) || !window(slot).replaceLast(value)) return false;
  if (followsTime_ && !plan().held.empty()) slots_.reschedule(slot);
  return true;
}

void Stream::remove(Slot slot) {
  const heap::Usage::Scope scope(usage_);
  slots_.remove(slot);
}

void Stream::forgetTimes() {
  // Only this can fail.
  if (shared_.timeline) *shared_.timeline = Timeline(settings(), shared_.zone);
  shared_.now = -kInfinity;
  shared_.late = shared_.lateReadings = shared_.arrivals = 0;
  shared_.sources = 1;
  shared_.earliest = shared_.firstEvent = slots_.openCellFrom = kInfinity;
  goal_.reset();
  isPaused = false;
}

void Stream::rewind() {
  if (!settings().keyed) return clear(inbox_.next());
  forgetTimes();
  slots_.forEachLive([this](Slot slot) { remove(slot); });
}

void Stream::clear(const double* end) {
  // The small new parts come first, so that a failure leaves the old ones.
  Slots fresh(shared_);
  forgetTimes();
  slots_.swap(fresh);
  if (shared_.spareRow) shared_.spareRow->reset();
  if (!settings().reportsSteps) shared_.spareRow.reset();
  usage_ = {};
  inbox_.skip(inbox_.upTo(end).size);
}

}  // namespace windrow::engine
