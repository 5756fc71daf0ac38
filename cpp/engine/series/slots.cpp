#include "engine/series/slots.hpp"

#include <algorithm>
#include <utility>

#include "engine/series/decay_window.hpp"
#include "engine/series/event_window.hpp"
#include "engine/series/history.hpp"
#include "engine/series/pane_window.hpp"
#include "engine/series/session_window.hpp"

namespace windrow::engine {

Slots::Slots(Shared& shared) : shared_(shared) {
  reserve(1);
  (settings().keyed ? blank_ : places_[0].series) = makeSeries();
}

std::unique_ptr<Series> Slots::makeSeries() const {
  if (settings().isHistory()) return std::make_unique<History>(shared_);
  if (settings().hasPanes()) return std::make_unique<PaneWindow>(shared_);
  if (settings().hasSessions()) return std::make_unique<SessionWindow>(shared_);
  if (settings().decays()) return std::make_unique<DecayWindow>(shared_);
  return std::make_unique<EventWindow>(shared_);
}

double Slots::roomForSeries() const {
  constexpr double kLargestSeries = 256;
  return kLargestSeries + KeyState::bytesFor(shared_.plan) +
         (settings().decays() ? DecayWindow::bytesFor(shared_.plan) : 0);
}

std::size_t Slots::countFor(std::size_t slots) const {
  return slots <= count() ? 0 : std::max(slots, count() + count() / 2);
}

double Slots::roomForCount(std::size_t slots) const {
  constexpr std::size_t kBytesPerSlot = sizeof(Place) + sizeof(Slot) + 1 + 2 * DeadlineHeap::kBytesPerSlot;
  return static_cast<double>(countFor(slots)) * kBytesPerSlot;
}

void Slots::reserve(std::size_t slots) {
  const std::size_t wanted = countFor(slots);
  if (wanted == 0) return;
  if (settings().followsTime()) deadlines_.reserve(wanted);
  if (idle_) idle_->reserve(wanted);
  forgotten_.reserve(wanted);
  isListedAsForgotten_.reserve(wanted);
  isListedAsForgotten_.resize(wanted);
  places_.reserve(wanted);
  places_.resize(wanted);
}

void Slots::swap(Slots& other) noexcept {
  places_.swap(other.places_);
  std::swap(deadlines_, other.deadlines_);
  idle_.swap(other.idle_);
  forgotten_.swap(other.forgotten_);
  isListedAsForgotten_.swap(other.isListedAsForgotten_);
}

Series& Slots::openNew(Slot slot) {
  places_[slot].series = makeSeries();
  if (idle_) idle_->set(slot, -kInfinity);
  return *places_[slot].series;
}

void Slots::schedule(Slot slot) {
  if (!settings().followsTime() || !(settings().keyed || settings().reportsSteps)) return;
  const Series& series = *places_[slot].series;
  // Other events can only put off the end of a key.
  const bool mayComeSooner = settings().reportsSteps || settings().valuesGoStale();
  if (deadlines_.has(slot) && !mayComeSooner && series.hasEvents()) return;
  double deadline = settings().reportsSteps ? static_cast<const Window&>(series).nextStepAt() : kInfinity;
  if (deadline == kInfinity) {
    deadline = series.forgottenAt();
    if (deadline <= shared_.now && !series.hasEvents()) return remove(slot);
    // It may err early, but must lie ahead.
    if (deadline <= shared_.now) deadline = justAfter(shared_.now);
  }
  if (!deadlines_.has(slot) || deadline < deadlines_.deadlineOf(slot)) deadlines_.set(slot, deadline);
}

void Slots::reschedule(Slot slot) {
  deadlines_.remove(slot);
  schedule(slot);
}

std::vector<Slot> Slots::longestIdle(double time, std::size_t most) {
  std::vector<Slot> found;
  if (!KeyState::isNeededBy(shared_.plan)) return found;
  found.reserve(std::min(most, count()));
  if (!idle_) {
    auto made = std::make_unique<DeadlineHeap>();
    made->reserve(count());
    forEachLive([&](Slot slot) { made->set(slot, -kInfinity); });
    idle_ = std::move(made);
  }
  while (found.size() < most && idle_->nextDeadline() < kInfinity) {
    const Slot slot = idle_->nextSlot();
    const Series& series = *places_[slot].series;
    if (const double since = series.idleSince(); since > idle_->nextDeadline()) {
      idle_->set(slot, since);
    } else if (series.hasEvents() && series.emptiesAt() > time) {
      break;
    } else {
      idle_->remove(slot);
      found.push_back(slot);
    }
  }
  for (const Slot slot : found) idle_->set(slot, places_[slot].series->idleSince());
  return found;
}

void Slots::remove(Slot slot) {
  if (settings().followsTime()) deadlines_.remove(slot);
  if (!settings().keyed) return;
  if (idle_) idle_->remove(slot);
  places_[slot] = {};
  if (std::exchange(isListedAsForgotten_[slot], 1) == 0) forgotten_.push_back(slot);
}

std::optional<Slot> Slots::takeForgotten() {
  while (!forgotten_.empty()) {
    const Slot slot = forgotten_.back();
    forgotten_.pop_back();
    isListedAsForgotten_[slot] = 0;
    if (!places_[slot].series) return slot;
  }
  return std::nullopt;
}

}  // namespace windrow::engine
