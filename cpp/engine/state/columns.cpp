#include "engine/state/columns.hpp"

#include <algorithm>

#include "engine/state/daba_column.hpp"
#include "engine/state/stacks_column.hpp"

namespace windrow::engine {

void Columns::make(const Plan& plan, Accumulator::Kind upTo, bool daba) {
  auto columns = std::make_unique<std::unique_ptr<Column>[]>(plan.accumulators.size());
  for (std::size_t i = 0; i < plan.accumulators.size(); ++i) {
    const Accumulator& accumulator = *plan.accumulators[i];
    if (accumulator.kind > upTo) continue;
    const Part& part = *plan.rows.fields[i].part;
    if (!accumulator.isFlat()) {
      columns[i] = accumulator.makeColumn(plan.settings);
    } else {
      columns[i] = daba ? makeDabaColumn(part) : std::make_unique<StacksColumn>(accumulator, part);
    }
  }
  columns_ = std::move(columns);
}

void Columns::restartFlat(const Plan& plan) {
  Columns fresh;
  fresh.make(plan, Accumulator::kFlat, plan.settings.daba);
  for (std::size_t i = 0; i < plan.flatRows.fields.size(); ++i) columns_[i] = std::move(fresh.columns_[i]);
}

double Columns::roomFor(const Plan& plan, std::size_t more) const {
  double bytes = 0;
  for (std::size_t i = 0; i < plan.accumulators.size(); ++i) bytes += columns_[i]->roomFor(more);
  return bytes;
}

void Columns::insert(const Plan& plan, const Events& events) const {
  forEachTracker(plan, [&](Column& tracker) { tracker.insert(events); });
}

void Columns::evict(const Plan& plan, const Events& events) const {
  forEachTracker(plan, [&](Column& tracker) { tracker.evict(events); });
}

void Cursor::follow(const Plan& plan, const EventLog& log, double start) {
  const bool hasLostTrack = !columns || head < log.head() || (head > log.head() && log.timeAt(head - 1) > start);
  const Position first = log.firstLaterThan(start, hasLostTrack ? log.head() : head);
  if (hasLostTrack || first > tail) {
    columns.make(plan, Accumulator::kSmall, false);
    head = tail = first;
    missing = 0;
  }
  missing += log.countMissing(tail, log.tail()) - log.countMissing(head, first);
  if (plan.hasTrackers) {
    log.forEachRun(tail, log.tail(), [&](const Events& run) { columns.insert(plan, run); });
    log.forEachRun(head, first, [&](const Events& run) { columns.evict(plan, run); });
  }
  head = first;
  tail = log.tail();
}

void Cursor::leaveNewest(const Plan& plan, const EventLog& log) {
  if (tail != log.tail() || head == tail) return;
  const Event newest = log.at(--tail);
  missing -= isMissing(newest.value) ? 1 : 0;
  columns.evict(plan, Events::of(newest));
}

}  // namespace windrow::engine
