#include "engine/series/pane_window.hpp"

#include <algorithm>
#include <cmath>
#include <new>
#include <utility>

#include "engine/base/heap.hpp"

namespace windrow::engine {

namespace {

double closingTime(const Shared& shared, double step) {
  return shared.grid.edge(step + 1) + shared.plan.settings.grace;
}

double firstStepOpenAt(const Shared& shared, double now) {
  if (now == -kInfinity) return -kInfinity;
  const double step = shared.grid.cellOf(now - shared.plan.settings.grace);
  // It must agree with `closingTime`, which rounds differently.
  if (closingTime(shared, step) <= now) return step + 1;
  return closingTime(shared, step - 1) > now ? step - 1 : step;
}

}  // namespace

double PaneWindow::horizon(const Shared& shared) { return closingTime(shared, firstStepOpenAt(shared, shared.now)); }

double PaneWindow::firstOpenStep() const { return firstStepOpenAt(shared_, now()); }

double PaneWindow::panesIn(double duration) const { return std::rint(duration / settings().step); }

double PaneWindow::lastClosingOf(double pane) const {
  return closingTime(shared_, pane + panesIn(settings().duration) - 1);
}

double PaneWindow::nextStepAt() const { return closingTime(shared_, nextStep_); }

Span PaneWindow::extentFrom(double time) const {
  const double pane = shared_.grid.cellOf(time);
  const double first = std::min(older_ ? older_->firstTimeFrom(pane) : kInfinity, newestPane_);
  return {first >= pane ? shared_.grid.edge(first) : kInfinity, shared_.grid.edge(newestPane_ + 1)};
}

double PaneWindow::roomFor(std::size_t events, bool /*ordered*/) const {
  const RowLayout& rows = plan().rows;
  const double mostPanes = (settings().duration + settings().grace) / settings().step + 3;
  const double panes = std::min(static_cast<double>(events), mostPanes);
  const double forNewTree = (100 + rows.allocatedBytes()) * (panes + 6);
  const double forTree = older_ ? older_->roomFor(static_cast<std::size_t>(panes), 2 * rows.allocatedBytes()) : 0;
  return (panes + 1) * rows.allocatedBytes() + std::max(forTree, forNewTree) + rows.sketchRoomFor(events, panes);
}

Row& PaneWindow::rowOf(double pane) {
  const RowLayout& rows = plan().rows;
  if (newest_ && pane == newestPane_) return *newest_;
  if (newest_ && !older_) older_ = std::make_unique<Panes>(OfAggregates<RowAggregation>{{&rows}});
  if (newest_ && pane < newestPane_) return older_->valueAt(pane, [&] { return Row(rows); });
  Row fresh(rows);
  if (newest_) older_->insert(newestPane_, std::move(*newest_));
  newestPane_ = pane;
  return newest_.emplace(std::move(fresh));
}

Row* PaneWindow::openRowOf(double pane) {
  const double firstStep = std::max(pane, firstOpenStep());
  if (firstStep >= pane + panesIn(settings().duration)) return nullptr;
  Row& row = rowOf(pane);
  nextStep_ = std::min(nextStep_, firstStep);
  return &row;
}

Series::Cell PaneWindow::cellFor(double time) {
  expire();
  const double pane = shared_.grid.cellOf(time);
  return {openRowOf(pane), shared_.grid.edge(pane), shared_.grid.edge(pane + 1)};
}

bool PaneWindow::add(const Events& one) {
  const bool isTaken = Series::add(one);
  // If it is too late, it may still begin or end a hold, and the next rise still counts from its reading.
  if (!isTaken && !plan().held.empty()) nextStep_ = firstFilledStep(std::min(nextStep_, firstOpenStep()));
  for (std::size_t i = 0; i < plan().spread.size(); ++i) {
    spreadRise(i, one.samples(plan().spread[i].inputs)[0], isTaken);
  }
  return isTaken;
}

void PaneWindow::spreadRise(std::size_t index, const Sample& rise, bool isTaken) {
  if (std::isnan(rise.value) || !(rise.y < rise.time)) return;
  const double firstOpen = firstOpenStep();
  if (isTaken) nextStep_ = std::min(nextStep_, std::max(shared_.grid.cellOf(rise.y), firstOpen));
  if (!settings().reportsSteps) return;
  Rises::Aggregate closed;
  Rises::addShare(closed, rise, {-kInfinity, shared_.grid.edge(firstOpen - panesIn(settings().duration) + 1)});
  state_->unreported[index].add(closed.rest);
}

Span PaneWindow::heldInCell(const Field& field, double time) const {
  const double pane = shared_.grid.cellOf(time);
  const Row* row = newest_ && pane == newestPane_ ? &*newest_ : older_ ? older_->find(pane) : nullptr;
  const Holds::Aggregate holds = row != nullptr ? *row->at<Holds::Aggregate>(field) : Holds::Aggregate{};
  return {holds.start, holds.last.time};
}

void PaneWindow::evictBefore(double step) {
  const double firstPane = step - panesIn(settings().duration) + 1;
  const auto leaves = [&](double pane, const Row& row) {
    if (pane < firstPane && state_) state_->noteDeparture(plan(), row);
    return pane < firstPane;
  };
  if (older_) older_->evictWhile([&](const Panes::Entry& entry) { return leaves(entry.time, entry.value); });
  if (newest_ && leaves(newestPane_, *newest_)) {
    newest_.reset();
    older_.reset();
  }
  nextStep_ = firstFilledStep(step);
}

double PaneWindow::firstFilledStep(double step) const {
  double first = newest_ ? oldestPane() : kInfinity;
  if (first <= step || !plan().rows.hasStretches) return std::max(first, step);
  const double start = shared_.grid.edge(step - panesIn(settings().duration) + 1);
  for (const KeyState::Held& it : state_->held) {
    if (Holds(settings()).endOf(it.before) > start) return step;
  }
  // All panes lie after the step, so they are those of the grace, and one more.
  forEachPane([&](double /*pane*/, const Row& row) {
    for (const Field& field : plan().spread) {
      const auto& rises = *row.at<Rises::Aggregate>(field);
      if (rises.first.y < rises.first.time) first = std::min(first, shared_.grid.cellOf(rises.first.y));
    }
  });
  return std::max(first, step);
}

void PaneWindow::expire() {
  if (isOverdue()) evictBefore(firstOpenStep());
}

void PaneWindow::gather(Range range, Row& into) const {
  if (older_ && !older_->empty() && range.first <= older_->newest().time && older_->oldest().time <= range.last) {
    const bool isAll = range.first <= older_->oldest().time && older_->newest().time <= range.last;
    try {
      // The tree's merged sketches are made on demand, and must not take the last of the memory.
      constexpr double kLeftForOthers = 256 << 10;
      if (plan().rows.sketches > 0) heap::prove(kLeftForOthers);
      std::optional<Row> some;
      if (!isAll) older_->appendRange(some.emplace(plan().rows), range.first, range.last + 1);
      into.absorb(isAll ? older_->aggregate() : *some);
    } catch (const std::bad_alloc&) {
      older_->forgetAggregates();
      if (into.layout().sketches > 0) into.reset();
      older_->forEach([&](const Panes::Entry& pane) {
        if (range.first <= pane.time && pane.time <= range.last) into.absorb(pane.value);
      });
    }
  }
  if (newest_ && range.first <= newestPane_ && newestPane_ <= range.last) into.absorb(*newest_);
}

void PaneWindow::settle(Range range, Span span, Row& row) const {
  if (!row.layout().hasStretches) return;
  Row before(plan().stretchRows);
  Row after(plan().stretchRows);
  gather({-kInfinity, range.first - 1}, before);
  gather({range.last + 1, kInfinity}, after);
  for (const Field& field : row.layout().fields) {
    if (field.accumulator->stretch == Accumulator::kBack) {
      Rises::settle(*row.at<Rises::Aggregate>(field), after.at<Rises::Aggregate>(field)->first, span);
    } else if (field.accumulator->stretch == Accumulator::kForward) {
      Timed last = state_->before(plan(), field);
      keepLater(last, Holds::lastOf(*before.at<Holds::Aggregate>(field)));
      Holds(settings()).settle(*row.at<Holds::Aggregate>(field), last, span);
    }
  }
}

PaneWindow::Range PaneWindow::rangeOf(const WindowQuery& query) const {
  const double pane = shared_.grid.cellOf(nowOf(query)) - (query.endsBeforeNow ? 1 : 0);
  return {pane - panesIn(query.last > 0 ? query.last : settings().duration) + 1, pane};
}

Span PaneWindow::spanOf(Range range, double now) const {
  return {shared_.grid.edge(range.first), std::min(shared_.grid.edge(range.last + 1), now)};
}

bool PaneWindow::isNewestAlone(Range range) const {
  return newest_ && newestPane_ == range.last && (!older_ || range.first == range.last) && !plan().rows.hasStretches;
}

Contents PaneWindow::read(const WindowQuery& query, double* out) {
  expire();
  const Range range = rangeOf(query);
  if (!isNewestAlone(range)) return Window::read(query, out);
  return readRow(*newest_, query.requests, shared_.secondsOf(covered(spanOf(range, nowOf(query))), query.last), out);
}

Span PaneWindow::gather(const WindowQuery& query, Row& into) {
  expire();
  const Range range = rangeOf(query);
  const Span span = spanOf(range, nowOf(query));
  gather(range, into);
  settle(range, span, into);
  return covered(span);
}

Window::Step PaneWindow::nextStep() {
  const Range range{nextStep_ - panesIn(settings().duration) + 1, nextStep_};
  const Span span = spanOf(range, kInfinity);
  const double seconds = shared_.secondsOf(covered(span), 0);
  if (isNewestAlone(range)) return {span, seconds, &*newest_};
  Row& row = *shared_.spareRow;
  row.reset();
  gather(range, row);
  settle(range, span, row);
  for (std::size_t i = 0; i < plan().spread.size(); ++i) {
    row.at<Rises::Aggregate>(plan().spread[i])->rest.add(state_->unreported[i]);
  }
  return {span, seconds, &row};
}

void PaneWindow::closeStep() {
  if (state_) std::ranges::fill(state_->unreported, Sum::empty());
  evictBefore(nextStep_ + 1);
}

double PaneWindow::roomToAbsorb(const Series& other) const {
  const auto& theirs = static_cast<const PaneWindow&>(other);
  for (const Field& field : plan().held) {
    theirs.forEachPane([&](double /*pane*/, const Row& row) {
      const auto& holds = *row.at<Holds::Aggregate>(field);
      if (Holds::isBlank(holds)) return;
      if (interleave(heldInCell(field, holds.start), {holds.start, holds.last.time})) throw InterleavedHolds{};
    });
  }
  return roomFor(theirs.size(), false);
}

void PaneWindow::absorb(const Series& other, const Import& import) {
  static_cast<const PaneWindow&>(other).forEachPane([&](double pane, const Row& theirs) {
    if (Row* ours = openRowOf(pane)) {
      ours->import(theirs, import.sources);
    } else if (state_) {
      state_->noteDeparture(plan(), theirs);
    }
  });
  if (!plan().held.empty()) nextStep_ = std::min(nextStep_, firstFilledStep(firstOpenStep()));
}

void PaneWindow::saveEvents(ByteWriter& writer) {
  writer.u32(size());
  forEachPane([&](double pane, const Row& row) {
    writer.f64(pane);
    row.save(writer);
  });
  writer.f64(nextStep_);
}

/// A snapshot from a listener may have the last step still to be closed, and a reading from after `now`.
void PaneWindow::loadEvents(ByteReader& reader) {
  const std::size_t count = reader.length(2 * sizeof(double));
  const double firstOpen = firstOpenStep();
  const double panes = panesIn(settings().duration);
  ByteReader::expect(std::isfinite(firstOpen) || (count == 0 && (!state_ || state_->lastHeard() == -kInfinity)));
  double earliest = firstOpen - panes;
  for (std::size_t i = 0; i < count; ++i) {
    const double pane =
        reader.wholeNumber(earliest, plan().spread.empty() ? shared_.grid.cellOf(now()) : Grid::kCellLimit);
    ByteReader::expect(pane >= earliest && pane < pane + 1);
    rowOf(pane).load(reader);
    earliest = pane + 1;
  }
  const double stored = reader.version >= 3 ? reader.f64() : kNaN;
  const bool isOneDue = stored < firstOpen || (newest_ && oldestPane() == firstOpen - panes);
  nextStep_ = firstFilledStep(isOneDue ? firstOpen - 1 : firstOpen);
}

}  // namespace windrow::engine
