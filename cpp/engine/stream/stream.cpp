#include "engine/stream/stream.hpp"

#include <algorithm>

#include "engine/series/pane_window.hpp"

namespace windrow::engine {
namespace {

bool asksFor(const Settings& settings, Catalog catalog, Trait trait) {
  return std::ranges::any_of(settings.wanted,
                             [&](const auto& it) { return (catalog[it.statistic].traits & trait) != 0; });
}

}  // namespace

Stream::Stream(const Settings& settings, Catalog catalog)
    : inbox_(settings.followsTime() || settings.counter || asksFor(settings, catalog, kTakesTimes),
             asksFor(settings, catalog, kTakesPairs), settings.keyed),
      keepsEvents_(settings.keepsEvents()),
      followsTime_(settings.followsTime()),
      appendsAsWritten_(keepsEvents_ && !settings.counter && !settings.valuesGoStale()),
      shared_(settings, catalog),
      slots_(shared_) {}

void Stream::advance(double time) {
  if (!followsTime_) return;
  const heap::Usage::Scope scope(usage_);
  shared_.now = std::max(shared_.now, time);
  expireDue();
}

void Stream::expireDue() {
  // Then `closeStep` sees to every deadline.
  if (settings().reportsSteps) return;
  if (!settings().keyed) return slots_[0].expire();
  while (slots_.deadlines().nextDeadline() <= shared_.now) {
    const Slot slot = slots_.deadlines().nextSlot();
    slots_[slot].expire();
    slots_.reschedule(slot);
  }
}

double Stream::horizon() const {
  if (!settings().reportsSteps) return kInfinity;
  if (settings().hasPanes()) return PaneWindow::horizon(shared_);
  return std::min(slots_.deadlines().nextDeadline(), shared_.now + settings().gap + settings().grace);
}

std::optional<Stream::Step> Stream::closeStep(double time, double* out) {
  const heap::Usage::Scope scope(usage_);
  while (settings().reportsSteps && slots_.deadlines().nextDeadline() <= time) {
    const Slot slot = slots_.deadlines().nextSlot();
    const double deadline = slots_.deadlines().nextDeadline();
    shared_.now = std::max(shared_.now, deadline);
    std::optional<Step> step;
    if (window(slot).nextStepAt() <= deadline) step = {slot, window(slot).closeStep(out)};
    slots_.reschedule(slot);
    if (step) return step;
  }
  return std::nullopt;
}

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
  if (!slots_.has(slot) || !window(slot).replaceLast(value)) return false;
  if (followsTime_ && plan().has(kHoldsLastValue)) slots_.reschedule(slot);
  return true;
}

void Stream::remove(Slot slot) {
  const heap::Usage::Scope scope(usage_);
  slots_.remove(slot);
}

void Stream::forgetTimes() {
  shared_.now = -kInfinity;
  shared_.timeline = Timeline(settings(), shared_.zone);
  shared_.late = 0;
  shared_.earliest = shared_.firstEvent = openCellFrom_ = kInfinity;
}

void Stream::rewind() {
  if (!settings().keyed) return clear();
  slots_.forEachLive([this](Slot slot) { remove(slot); });
  forgetTimes();
}

void Stream::clear() {
  // The small new parts come first, so that a failure leaves the old ones.
  Slots fresh(shared_);
  slots_.swap(fresh);
  shared_.spareRow.reset();
  drops = {};
  usage_ = {};
  forgetTimes();
}

void Stream::writeEmptyBy(double time, Writer& writer) {
  slots_.deadlines().forEachDue(time, [&](Slot slot) {
    if (slots_.emptyAt(slot) <= time) writer.f64(slot);
  });
}

}  // namespace windrow::engine
