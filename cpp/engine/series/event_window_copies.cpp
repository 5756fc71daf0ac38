// How an EventWindow's events go to a snapshot, and come from one or from another window.
#include <cmath>

#include "engine/series/event_window.hpp"
#include "engine/statistics/ordered_ends.hpp"

namespace windrow::engine {

namespace {

/// In the order in which a snapshot has them.
template <class Visit>
void forEachStoredNumber(const Plan& plan, std::size_t columns, const OwnedEvent& event, const Visit& visit) {
  if (columns > 0) visit(event.cell(0));
  if (plan.storesTimes) visit(event.time());
  for (std::size_t column = 1; column < columns; ++column) visit(event.cell(column));
}

void translate(const Plan& plan, const Series::Import& import, const OwnedEvent& event) {
  for (std::size_t column = 0; !import.codes.empty() && column < plan.basics.size(); ++column) {
    for (std::size_t i = 0; plan.basics[column].hasExactItems && i < import.codes.size(); i += 2) {
      if (event.cell(column) != import.codes[i]) continue;
      event.cell(column) = import.codes[i + 1];
      break;
    }
  }
  if (plan.arrivalColumn < 0) return;
  event.cell(plan.arrivalColumn) = Arrival::imported(event.cell(plan.arrivalColumn), import.sources);
}

}  // namespace

void EventWindow::saveEvents(ByteWriter& writer) {
  writer.u32(length());
  OwnedEvent event(plan().columns);
  forEachEvent([&](const Events& one) {
    event.assign(plan().columns, one);
    forEachStoredNumber(plan(), plan().columns, event, [&](double x) { writer.f64(x); });
  });
}

void EventWindow::loadEvents(ByteReader& reader) {
  const std::size_t count = reader.length(sizeof(double));
  ByteReader::expect(count <= (settings().size > 0 ? settings().size : settings().eventLimit));
  const bool isOlder = reader.version < 3;
  const OwnedEvent event(plan().columns);
  if (plan().arrivalColumn >= 0) event.cell(plan().arrivalColumn) = Arrival::kUnknown;
  for (std::size_t i = 0; i < count; ++i) {
    forEachStoredNumber(plan(), isOlder ? settings().columns : plan().columns, event,
                        [&](double& x) { x = reader.f64(); });
    const double time = event.time();
    ByteReader::expect(std::isfinite(time));
    ByteReader::expect(settings().duration == 0 ||
                       (time >= newest() && time <= now() && time > settings().startFor(now())));
    for (const int since : plan().sinceColumns) {
      if (isOlder && since >= 0) event.cell(since) = time;
    }
    if (!tryAppend(event.view(), 0)) add(event.view());
  }
  expire();
}

double EventWindow::roomToAbsorb(const Series& other) const {
  const auto& theirs = static_cast<const EventWindow&>(other);
  const auto eventBytes = static_cast<double>((plan().columns + 1) * sizeof(double));
  if (!isWorthRebuildingWith(theirs)) return eventBytes + roomFor(theirs.length(), false);
  const std::size_t both = length() + theirs.length();
  return static_cast<double>(length() + 1) * eventBytes + 64 + EventWindow(shared_).roomFor(both, true);
}

/// A few events go in as late ones. For more, the two are sorted into the log together.
void EventWindow::absorb(const Series& other, const Import& import) {
  const auto& theirs = static_cast<const EventWindow&>(other);
  const std::size_t columns = plan().columns;
  const std::size_t count = isWorthRebuildingWith(theirs) ? length() : 0;
  std::vector<double> cells(count * (columns + 1));
  const Events ours{cells.data(), count, cells.data() + count * columns, count, false};
  if (count > 0) {
    std::size_t i = 0;
    forEachEvent([&](const Events& one) {
      for (std::size_t column = 0; column < columns; ++column) cells[column * count + i] = *one.column(column);
      cells[columns * count + i++] = one.times[0];
    });
    // They are not leaving.
    std::unique_ptr<KeyState> state = std::move(state_);
    pop(count);
    state_ = std::move(state);
  }
  std::size_t next = 0;
  const auto addOursThrough = [&](double time) {
    for (; next != count && ours.times[next] <= time; ++next) add(ours.at(next));
  };
  OwnedEvent event(columns);
  theirs.forEachEvent([&](const Events& one) {
    addOursThrough(one.times[0]);
    event.assign(columns, one);
    translate(plan(), import, event);
    add(event.view());
  });
  addOursThrough(kInfinity);
}

}  // namespace windrow::engine
