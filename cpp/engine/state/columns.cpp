#include "engine/state/columns.hpp"

#include <array>
#include <bit>

#include "engine/statistics/flat.hpp"

namespace windrow::engine {

Columns::Columns(const Plan& chosen) : plan(chosen), log(chosen), seconds_(chosen.settings.duration / 1000) {
  columns_.reserve(plan.accumulators.size());
  for (const Accumulator* accumulator : plan.accumulators) columns_.push_back(accumulator->makeColumn(plan.settings));
}

[[gnu::noinline]] double Columns::readFlat(Columns& columns, const Request& request) {
  std::array<double, kLargestFlatAggregate> aggregate;
  columns.column<Column>(request).aggregate(columns, aggregate.data());
  if (columns.late) request.part->absorb(aggregate.data(), columns.late->aggregate().part(request));
  return request.statistic->finalize(aggregate.data(), request, columns.reading());
}

double Columns::roomFor(std::size_t more, bool ordered) const {
  double bytes = log.roomFor(more);
  const std::size_t held = length();
  if (plan.hasEagerColumns || held + more > reservedLength_) {
    for (const auto& column : columns_) bytes += column->roomFor(held, more);
  }
  if (ordered) return bytes;
  const double rowBytes = 2 * plan.rows.allocatedBytes();
  return bytes + (late ? late->roomFor(more, rowBytes) : (200 + rowBytes / 3) * static_cast<double>(more + 8));
}

[[gnu::noinline]] void Columns::reserveColumns(std::size_t length) {
  for (const auto& column : columns_) column->reserve(length);
  reservedLength_ = std::bit_ceil(length);
}

void Columns::tellOfArrival(std::size_t count) {
  if (count == 1) return noteArrival(Events::of(log.at(tail)), true);
  log.forEachRun(tail, tail + count, [this](const Events& run) { noteArrival(run, true); });
}

void Columns::tellOfEviction(std::size_t count) {
  if (count == 1) return noteEviction(Events::of(log.at(log.head())), true);
  log.forEachRun(log.head(), log.head() + count, [this](const Events& run) { noteEviction(run, true); });
}

void Columns::insertLate(const Event& event) {
  if (!late) late = std::make_unique<LateEvents>(RowAggregation{&plan.rows});
  late->insert(event.time, event);
  noteArrival(Events::of(event), false);
}

[[gnu::noinline]] void Columns::evictLate(std::size_t count, double time) {
  late->evictWhile([&](const LateEvents::Entry& entry) {
    if (count == 0 || entry.time > time) return false;
    --count;
    noteEviction(Events::of(entry.value), false);
    return true;
  });
  if (late->empty()) late.reset();
}

void Columns::noteArrival(const Events& events, bool ordered) {
  missing_ += events.countMissing();
  for (std::size_t i = 0; plan.hasEagerColumns && i < columns_.size(); ++i) {
    if (ordered || !plan.accumulators[i]->isFlat) columns_[i]->insert(events);
  }
}

void Columns::noteEviction(const Events& events, bool ordered) {
  missing_ -= events.countMissing();
  for (std::size_t i = 0; plan.hasEagerColumns && i < columns_.size(); ++i) {
    if (ordered || !plan.accumulators[i]->isFlat) columns_[i]->evict(events);
  }
  if (plan.has(kHoldsLastValue)) forEachPresent<Timed>(events, [this](const Timed& event) { before.offer(event); });
}

}  // namespace windrow::engine
