// How an EventWindow's events go to a snapshot, and come from one or from another window.
#include <algorithm>
#include <cmath>
#include <vector>

#include "engine/series/event_window.hpp"

namespace windrow::engine {

void EventWindow::save(Writer& writer) {
  if (plan().has(kHoldsLastValue)) {
    writer.f64(before_.value);
    writer.f64(before_.time);
  }
  writer.u32(length());
  forEachEvent([&](const Event& event) {
    writer.f64(event.value);
    if (plan().storesTimes) writer.f64(event.time);
    if (plan().has(kTakesPairs)) writer.f64(event.y);
  });
}

void EventWindow::load(Reader& reader) {
  if (plan().has(kHoldsLastValue)) {
    before_ = {reader.f64(), reader.f64()};
    Reader::expect(before_.time <= shared_.now);
  }
  const std::size_t count = reader.length(sizeof(double));
  Reader::expect(count <= (settings().size > 0 ? settings().size : settings().eventLimit));
  for (std::size_t i = 0; i < count; ++i) {
    const Event event{reader.f64(), plan().storesTimes ? reader.f64() : 0, plan().has(kTakesPairs) ? reader.f64() : 0};
    Reader::expect(std::isfinite(event.time));
    if (settings().duration > 0) {
      Reader::expect(event.time >= newest() && event.time <= shared_.now &&
                     event.time > settings().startFor(shared_.now));
    }
    if (!tryAppend(event)) add(event);
  }
  expire();
}

double EventWindow::roomToAbsorb(const Series& other) const {
  const auto& theirs = static_cast<const EventWindow&>(other);
  if (!isWorthRebuildingWith(theirs)) return roomFor(theirs.length(), false);
  const std::size_t both = length() + theirs.length();
  return static_cast<double>(length()) * sizeof(Event) + EventWindow(shared_).roomFor(both, true);
}

/// A few events go in as late ones. For more, the two are sorted into the log together.
void EventWindow::absorb(const Series& other, std::span<const double> recode) {
  const auto& theirs = static_cast<const EventWindow&>(other);
  std::vector<Event> ours;
  if (isWorthRebuildingWith(theirs)) {
    ours.reserve(length());
    forEachEvent([&](const Event& event) { ours.push_back(event); });
    const Timed before = before_;
    pop(length());
    before_ = before;
  }
  offerBefore(theirs.before_);
  auto next = ours.begin();
  const auto addOursThrough = [&](double time) {
    for (; next != ours.end() && next->time <= time; ++next) add(*next);
  };
  theirs.forEachEvent([&](Event event) {
    addOursThrough(event.time);
    for (std::size_t i = 0; i < recode.size(); i += 2) {
      if (event.value != recode[i]) continue;
      event.value = recode[i + 1];
      break;
    }
    add(event);
  });
  addOursThrough(kInfinity);
}

}  // namespace windrow::engine
