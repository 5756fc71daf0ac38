#include "engine/stream/stream.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/base/heap.hpp"

namespace windrow::engine {

Stream::Stream(const Settings& settings) : shared_(settings) {
  if (settings.keyed && settings.keepsEvents()) workspace_ = std::make_unique<KeyWorkspace>(shared_);
  clear();
}

std::unique_ptr<Series> Stream::makeSeries() {
  if (settings().isHistory()) return std::make_unique<History>(shared_);
  if (settings().hasPanes()) return std::make_unique<PaneWindow>(shared_);
  if (workspace_) return std::make_unique<KeyWindow>(*workspace_);
  return std::make_unique<EventWindow>(shared_);
}

void Stream::clear() {
  // The small new parts come first, so that a failure leaves the old ones.
  std::unique_ptr<Series> fresh = makeSeries();
  std::vector<Place> places(1);
  DeadlineHeap deadlines;
  deadlines.reserve(1);
  std::vector<Slot> forgotten;
  forgotten.reserve(1);
  shared_.timeline = Timeline(settings(), shared_.zone);

  if (!settings().keyed && settings().keepsEvents()) single_ = static_cast<EventWindow*>(fresh.get());
  if (single_ != nullptr) glider_.attach(*single_);
  (settings().keyed ? blank_ : places[0].series) = std::move(fresh);
  places_.swap(places);
  deadlines_ = std::move(deadlines);
  forgotten_.swap(forgotten);
  shared_.now = -kInfinity;
  shared_.late = 0;
  shared_.earliest = kInfinity;
  heldBytes_ = 0;
}

double Stream::roomFor(Slot slot, std::size_t events, bool ordered) const {
  if (slot < places_.size() && places_[slot].series) return places_[slot].series->roomFor(events, ordered);
  constexpr double kEmptySeries = 128;
  const double firstPanes = settings().hasPanes() ? 256 + 2 * plan().rows.allocatedBytes() : 0;
  return kEmptySeries + firstPanes + blank_->roomFor(events, ordered);
}

std::size_t Stream::placesFor(std::size_t slots) const {
  return slots <= places_.size() ? 0 : std::max(slots, places_.size() + places_.size() / 2);
}

void Stream::reservePlaces(std::size_t slots) {
  const std::size_t count = placesFor(slots);
  if (count == 0) return;
  deadlines_.reserve(count);
  forgotten_.reserve(count);
  places_.reserve(count);
  places_.resize(count);
}

void Stream::secure(double bytes, std::size_t slots) {
  bytes += static_cast<double>(placesFor(slots)) * (sizeof(Place) + sizeof(Slot) + DeadlineHeap::kBytesPerSlot);
  if (bytes == 0) return;
  // A large stream is refused while there is still room for reads, and for small streams to go on.
  constexpr double kLargestCourtesy = 4 << 20;
  // A sketch's buckets grow in number as they narrow.
  constexpr double kForMergingSketches = 512 << 10;
  const double forSketches =
      plan().rows.hasSketches ? kForMergingSketches * std::max(1.0, 0.001 / settings().accuracy) : 0;
  heap::secure(bytes + std::min(heldBytes_ / 8, kLargestCourtesy) + forSketches);
  if (slots > places_.size()) reservePlaces(slots);
}

void Stream::noteGrowth(std::size_t usedBefore) {
  heldBytes_ += static_cast<double>(heap::used()) - static_cast<double>(usedBefore);
  if (heldBytes_ < 0) heldBytes_ = 0;
}

/// Events of one key go in together while they are in order and nothing falls due.
std::size_t Stream::endOfRun(const Events& events, const Slot* slots, std::size_t from) const {
  std::size_t end = from + 1;
  const bool keyed = settings().keyed;
  const bool followsTime = settings().followsTime();
  // A key's first event sets its deadline, and a late one may bring a step forward.
  if (!deadlines_.has(keyed ? slots[from] : 0) || (followsTime && events.times[from] < shared_.now)) return end;
  const double due = deadlines_.nextDeadline();
  while (end < events.size && (!keyed || slots[end] == slots[from]) &&
         (!followsTime || (events.times[end] >= events.times[end - 1] && events.times[end] < due))) {
    ++end;
  }
  return end;
}

std::size_t Stream::push(const Events& events, const Slot* slots) {
  const std::size_t usedBefore = heap::used();
  std::size_t taken = 0;
  if (!settings().keyed && !settings().reportsSteps) {
    places_[0].series->push(events);
    taken = events.size;
  }
  const bool followsTime = settings().followsTime();
  while (taken < events.size) {
    if (followsTime && events.times[taken] >= deadlines_.nextDeadline()) {
      if (settings().reportsSteps) break;
      advance(events.times[taken]);
    }
    const Slot slot = settings().keyed ? slots[taken] : 0;
    std::unique_ptr<Series>& series = places_[slot].series;
    const std::size_t end = endOfRun(events, slots, taken);
    if (!series) series = makeSeries();
    series->push(events.slice(taken, end));
    if (settings().reportsSteps || !deadlines_.has(slot)) review(slot);
    taken = end;
  }
  if (heap::used() != usedBefore) noteGrowth(usedBefore);
  return taken;
}

EventWindow* Stream::ownWindow(Slot slot) const {
  if (!workspace_) return single_;
  return slot < places_.size() && places_[slot].series ? static_cast<KeyWindow&>(*places_[slot].series).own() : nullptr;
}

bool Stream::secureAndPush(Slot slot, const Event& event) {
  EventWindow* window = ownWindow(slot);
  if (window != nullptr && event.time < deadlines_.nextDeadline() && window->isPlain(event)) [[likely]] {
    if (plan().hasEagerColumns) secure(window->columns.roomFor(1, true), 0);
    const std::size_t usedBefore = heap::used();
    window->pushPlain(event);
    if (heap::used() != usedBefore) noteGrowth(usedBefore);
    return true;
  }
  secure(roomFor(slot, 1, event.time >= shared_.now), slot + 1);
  return push(Events::of(event), &slot) == 1;
}

[[gnu::noinline]] void Stream::review(Slot slot) {
  Place& place = places_[slot];
  if (place.series && !place.series->empty()) {
    // A deadline may err early, but must lie ahead.
    const double deadline = place.series->deadline();
    deadlines_.set(slot, deadline > shared_.now ? deadline : std::nextafter(shared_.now, kInfinity));
    return;
  }
  deadlines_.remove(slot);
  if (!settings().keyed) return;
  place.series.reset();
  if (!std::exchange(place.listedAsForgotten, true)) forgotten_.push_back(slot);
}

[[gnu::noinline]] void Stream::advance(double time) {
  if (!settings().followsTime()) return;
  const std::size_t usedBefore = heap::used();
  shared_.reach(time);
  if (!settings().keyed) places_[0].series->expire();
  while (deadlines_.nextDeadline() <= shared_.now) {
    const Slot slot = deadlines_.nextSlot();
    places_[slot].series->expire();
    review(slot);
  }
  noteGrowth(usedBefore);
}

std::optional<Stream::Step> Stream::closeStep(double time, double* out) {
  if (!settings().reportsSteps || deadlines_.nextDeadline() > time) return std::nullopt;
  const Slot slot = deadlines_.nextSlot();
  const std::size_t usedBefore = heap::used();
  const Step step{slot, static_cast<PaneWindow&>(*places_[slot].series).closeStep(out)};
  review(slot);
  noteGrowth(usedBefore);
  return step;
}

std::span<double> Stream::openStage() {
  secure(single_->roomForStage(), 1);
  const std::size_t usedBefore = heap::used();
  const std::span<double> stage = glider_.openStage();
  noteGrowth(usedBefore);
  return stage;
}

Series& Stream::series(Slot slot) {
  if (slot >= places_.size() || !places_[slot].series) return *blank_;
  places_[slot].series->expire();
  return *places_[slot].series;
}

EventWindow& Stream::eventWindow(Slot slot) {
  return single_ != nullptr ? *single_ : static_cast<KeyWindow&>(series(slot)).asEventWindow();
}

void Stream::remove(Slot slot) {
  const std::size_t usedBefore = heap::used();
  places_[slot].series.reset();
  review(slot);
  noteGrowth(usedBefore);
}

std::optional<Slot> Stream::takeForgotten() {
  while (!forgotten_.empty()) {
    const Slot slot = forgotten_.back();
    forgotten_.pop_back();
    places_[slot].listedAsForgotten = false;
    if (!places_[slot].series) return slot;
  }
  return std::nullopt;
}

void Stream::listForgottenAt(double time, Writer& writer) {
  deadlines_.forEachDue(time, [&](Slot slot) {
    const Series& series = *places_[slot].series;
    if (forgetsAt(series.newest(), time)) writer.f64(slot);
  });
}

void Stream::merge(Stream& other, std::span<const Slot> slots, std::size_t slotCount) {
  double room = plan().rows.hasSketches ? 2 * other.heldBytes_ : 0;
  other.forEachLiveSlot(
      [&](Slot theirs) { room += roomFor(slots[theirs], other.history(theirs).store().size(), false); });
  secure(room + 1, slotCount);
  const std::size_t usedBefore = heap::used();
  shared_.takeIn(other.shared_);
  other.forEachLiveSlot([&](Slot theirs) {
    std::unique_ptr<Series>& series = places_[slots[theirs]].series;
    if (!series) series = makeSeries();
    history(slots[theirs]).absorb(other.history(theirs));
    if (settings().keyed) review(slots[theirs]);
  });
  noteGrowth(usedBefore);
  advance(shared_.now);
}

void Stream::save(Writer& writer) {
  writer.f64(shared_.now);
  writer.f64(shared_.late);
  if (settings().isHistory()) writer.f64(shared_.earliest);
  forEachLiveSlot([&](Slot slot) { series(slot).save(writer); });
}

void Stream::load(Reader& reader, std::size_t count) {
  const std::size_t usedBefore = heap::used();
  const double now = reader.f64();
  constexpr double kLatestTime = 1e16;
  const bool isPossible = std::abs(now) <= kLatestTime && (settings().keepsEvents() || shared_.grid.covers(now));
  Reader::expect(now == -kInfinity || (settings().followsTime() && isPossible));
  shared_.now = now;
  shared_.late = reader.wholeNumber();
  if (settings().isHistory()) shared_.earliest = reader.f64();
  Reader::expect(!std::isnan(shared_.earliest) && (settings().keyed || count == 1));
  for (Slot slot = 0; slot < count; ++slot) {
    // Room is made as series turn up, so a false count allocates nothing.
    Reader::expect(!reader.atEnd());
    reservePlaces(slot + 1);
    std::unique_ptr<Series>& series = places_[slot].series;
    if (!series) series = makeSeries();
    series->load(reader);
    Reader::expect(!settings().keyed || !series->empty());
    if (settings().keyed || settings().reportsSteps) review(slot);
  }
  Reader::expect(reader.atEnd());
  noteGrowth(usedBefore);
}

}  // namespace windrow::engine
