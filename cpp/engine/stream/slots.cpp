#include "engine/stream/slots.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/series/decay_window.hpp"
#include "engine/series/event_window.hpp"
#include "engine/series/history.hpp"
#include "engine/series/pane_window.hpp"
#include "engine/series/session_window.hpp"

namespace windrow::engine {
namespace {

constexpr Timed kNoReading{kNaN, -kInfinity};

template <class T>
void growTo(std::vector<T>& list, std::size_t count, const T& blank) {
  list.reserve(count);
  list.resize(count, blank);
}

}  // namespace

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

std::size_t Slots::countFor(std::size_t slots) const {
  return slots <= count() ? 0 : std::max(slots, count() + count() / 2);
}

double Slots::roomForCount(std::size_t slots) const {
  constexpr std::size_t kBytesPerSlot = sizeof(Place) + sizeof(Timed) + sizeof(Slot) + 1 + DeadlineHeap::kBytesPerSlot;
  return static_cast<double>(countFor(slots)) * kBytesPerSlot;
}

void Slots::reserve(std::size_t slots) {
  const std::size_t wanted = countFor(slots);
  if (wanted == 0) return;
  if (settings().followsTime()) deadlines_.reserve(wanted);
  if (settings().counter) growTo(readings_, wanted, kNoReading);
  forgotten_.reserve(wanted);
  growTo<std::uint8_t>(isListedAsForgotten_, wanted, 0);
  places_.reserve(wanted);
  places_.resize(wanted);
}

void Slots::swap(Slots& other) noexcept {
  places_.swap(other.places_);
  std::swap(deadlines_, other.deadlines_);
  readings_.swap(other.readings_);
  forgotten_.swap(other.forgotten_);
  isListedAsForgotten_.swap(other.isListedAsForgotten_);
}

Series& Slots::open(Slot slot) {
  std::unique_ptr<Series>& series = places_[slot].series;
  if (!series) series = makeSeries();
  return *series;
}

double Slots::readingStaleAt(double time) const {
  if (!settings().counter || time == -kInfinity) return -kInfinity;
  return settings().valuesGoStale() ? time + settings().staleAfter : kInfinity;
}

double Slots::emptyAt(Slot slot) const {
  const Series& series = *places_[slot].series;
  const double forReading = settings().counter ? readingStaleAt(readings_[slot].time) : -kInfinity;
  return series.empty() ? forReading : std::max(forReading, series.emptyAt());
}

double Slots::emptyAfter(double time, bool hasValue) const {
  if (!hasValue) return blank_->emptyAfter(time);
  const double hold = settings().valuesGoStale() ? settings().staleAfter : kInfinity;
  return std::max(readingStaleAt(time), blank_->emptyAfter(time + (shared_.plan.has(kHoldsLastValue) ? hold : 0)));
}

void Slots::schedule(Slot slot) {
  if (!settings().followsTime() || !(settings().keyed || settings().reportsSteps)) return;
  const Series& series = *places_[slot].series;
  // Other events can only put off the end of a key.
  const bool mayComeSooner = settings().reportsSteps || settings().valuesGoStale();
  if (deadlines_.has(slot) && !mayComeSooner && !series.empty()) return;
  double deadline = emptyAt(slot);
  if (series.empty() && deadline <= shared_.now) return remove(slot);
  if (settings().reportsSteps && !series.empty()) {
    deadline = static_cast<const Window&>(series).nextStepAt();
  } else if (deadline <= shared_.now) {
    // It may err early, but must lie ahead.
    deadline = std::nextafter(shared_.now, kInfinity);
  }
  if (!deadlines_.has(slot) || deadline < deadlines_.deadlineOf(slot)) deadlines_.set(slot, deadline);
}

void Slots::reschedule(Slot slot) {
  deadlines_.remove(slot);
  schedule(slot);
}

void Slots::remove(Slot slot) {
  if (settings().followsTime()) deadlines_.remove(slot);
  if (!settings().keyed) return;
  places_[slot] = {};
  if (settings().counter) readings_[slot] = kNoReading;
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
