#include "engine/series/series.hpp"

namespace windrow::engine {

double Series::forgottenAt() const {
  const double forEvents = hasEvents() ? emptiesAt() : -kInfinity;
  if (!state_) return forEvents;
  const double counted = state_->lastCounted();
  const double endOfHolds = state_->endOfHolds(plan());
  const double forHolds = std::isinf(endOfHolds) ? endOfHolds : leavesAt(endOfHolds);
  return std::max({forEvents, forHolds, counted > -kInfinity ? counted + settings().longestHold() : counted});
}

double Series::idleSince() const {
  return std::max(hasEvents() ? newestTime() : -kInfinity, state_ ? state_->lastHeard() : -kInfinity);
}

bool Series::canPlace(const Field& field, const Events& one) const {
  if (field.accumulator->stretch != Accumulator::kForward) return true;
  const Timed event{*one.column(field.inputs.x), one.times[0]};
  const bool isNewest = event.time >= now();
  return isNewest || !Holds(settings()).counts(event) ||
         !interleave(heldInCell(field, event.time), {event.time, event.time});
}

bool Series::add(const Events& one) {
  const bool fits = std::ranges::all_of(plan().held, [&](const Field& field) { return canPlace(field, one); });
  if (!fits && !settings().keepsLateReadings) return false;
  Row* row = cellFor(one.times[0]).row;
  if (row == nullptr) {
    if (state_) state_->noteDeparture(plan(), one);
    return false;
  }
  for (const Field& field : plan().rows.fields) {
    if (fits || canPlace(field, one)) field.part->append(row->at(field), one.samples(field.inputs));
  }
  row->addEvents(1);
  if (!fits) shared_.lateReadings += 1;
  if (state_) state_->noteArrival(plan(), one);
  return true;
}

void Series::save(ByteWriter& writer) {
  expire();
  noteDiscarded();
  if (state_) state_->saveBefore(plan(), writer);
  saveEvents(writer);
  if (state_) state_->saveAfter(writer);
}

void Series::load(ByteReader& reader) {
  if (state_) state_->loadBefore(plan(), reader);
  ByteReader::expect(!settings().hasPanes() || now() == -kInfinity || shared_.grid.covers(now()));
  loadEvents(reader);
  if (state_ && !reader.isPartial) state_->loadAfter(reader);
}

bool hasShare(const Field& field, const void* aggregate) {
  if (field.accumulator->stretch == Accumulator::kBack)
    return static_cast<const Rises::Aggregate*>(aggregate)->shares > 0;
  if (field.accumulator->stretch == Accumulator::kInstant) return false;
  const auto& holds = *static_cast<const Holds::Aggregate*>(aggregate);
  return holds.held > 0 || (!Holds::isBlank(holds) && !Holds::isGap(holds.last));
}

Contents Contents::of(const Row& row) {
  const auto isShared = [&](const Field& field) { return engine::hasShare(field, row.at(field)); };
  return {row.events(), row.layout().hasStretches && std::ranges::any_of(row.layout().fields, isShared)};
}

Contents readRow(const Row& row, std::span<const Request> requests, double seconds, double* out) {
  Contents contents{row.events()};
  for (const Request& request : requests) {
    *out++ = row.read(request, seconds);
    contents.hasShare |= request.stretches() && hasShare(*request.field, row.at(*request.field));
  }
  return contents;
}

Contents Window::read(const WindowQuery& query, double* out) {
  Row& row = shared_.spareRow ? *shared_.spareRow : shared_.spareRow.emplace(plan().rows);
  row.reset();
  const Span span = gather(query, row);
  return readRow(row, query.requests, shared_.secondsOf(span, query.last), out);
}

void Window::writeList(const WindowQuery& query, const Request& request, ByteWriter& writer) {
  const RowLayout layout = plan().layoutFor({&request, 1});
  Row row(layout);
  gather(query, row);
  request.field->part->writeList(row.at(*request.field), request.parameter, writer);
}

}  // namespace windrow::engine
