#include "engine/series/pane_window.hpp"

#include <algorithm>
#include <cmath>
#include <new>

#include "engine/base/heap.hpp"

namespace windrow::engine {
namespace {

double closingTime(const Shared& shared, double step) {
  return shared.grid.edge(step + 1) + shared.plan.settings.grace;
}

double firstOpenStep(const Shared& shared) {
  if (shared.now == -kInfinity) return -kInfinity;
  const double step = shared.grid.cellOf(shared.now - shared.plan.settings.grace);
  // It must agree with `closingTime`, which rounds differently.
  if (closingTime(shared, step) <= shared.now) return step + 1;
  return closingTime(shared, step - 1) > shared.now ? step - 1 : step;
}

}  // namespace

double PaneWindow::horizon(const Shared& shared) { return closingTime(shared, firstOpenStep(shared)); }

double PaneWindow::panesIn(double duration) const { return std::rint(duration / settings().step); }

double PaneWindow::lastClosingOf(double pane) const {
  return closingTime(shared_, pane + panesIn(settings().duration) - 1);
}

double PaneWindow::nextStepAt() const { return closingTime(shared_, nextStep_); }

double PaneWindow::roomFor(std::size_t events, bool /*ordered*/) const {
  const RowLayout& rows = shared_.plan.rows;
  const double mostPanes = (settings().duration + settings().grace) / settings().step + 2;
  const double panes = std::min(static_cast<double>(events), mostPanes);
  const double forNewTree = (100 + rows.allocatedBytes()) * (panes + 6);
  const double forTree = older_ ? older_->roomFor(static_cast<std::size_t>(panes), 2 * rows.allocatedBytes()) : 0;
  return (panes + 1) * rows.allocatedBytes() + std::max(forTree, forNewTree) + rows.sketchRoomFor(events, panes);
}

Row* PaneWindow::rowOf(double pane) {
  const double firstStep = std::max(pane, firstOpenStep(shared_));
  if (firstStep >= pane + panesIn(settings().duration)) return nullptr;
  const RowLayout& rows = shared_.plan.rows;
  Row* row = nullptr;
  if (newest_ && pane != newestPane_ && !older_)
    older_ = std::make_unique<Panes>(OfAggregates<RowAggregation>{{&rows}});
  if (newest_ && pane < newestPane_) {
    row = &older_->valueAt(pane, [&] { return Row(rows); });
  } else if (!newest_ || pane > newestPane_) {
    Row fresh(rows);
    if (newest_) older_->insert(newestPane_, std::move(*newest_));
    newest_.emplace(std::move(fresh));
    newestPane_ = pane;
  }
  nextStep_ = std::min(nextStep_, firstStep);
  return row != nullptr ? row : &*newest_;
}

Series::Cell PaneWindow::cellFor(double time) {
  expire();
  const double pane = shared_.grid.cellOf(time);
  return {rowOf(pane), shared_.grid.edge(pane), shared_.grid.edge(pane + 1)};
}

void PaneWindow::evictBefore(double step) {
  const double firstPane = step - panesIn(settings().duration) + 1;
  if (newestPane_ < firstPane) {
    newest_.reset();
    older_.reset();
    nextStep_ = kInfinity;
    return;
  }
  if (older_) older_->evictWhile([firstPane](const Panes::Entry& entry) { return entry.time < firstPane; });
  nextStep_ = std::max(step, older_ && !older_->empty() ? older_->oldest().time : newestPane_);
}

void PaneWindow::expire() {
  if (isOverdue()) evictBefore(firstOpenStep(shared_));
}

void PaneWindow::gather(Range range, Row& into) {
  if (older_ && !older_->empty()) {
    const bool isAll = range.first <= older_->oldest().time && older_->newest().time <= range.last;
    try {
      // The tree's merged sketches are made on demand, and must not take the last of the memory.
      constexpr double kLeftForOthers = 256 << 10;
      if (shared_.plan.rows.hasSketches) heap::prove(kLeftForOthers);
      std::optional<Row> some;
      if (!isAll) older_->appendRange(some.emplace(shared_.plan.rows), range.first, range.last + 1);
      const Row& merged = isAll ? older_->aggregate() : *some;
      into.absorb(merged);
    } catch (const std::bad_alloc&) {
      older_->forgetAggregates();
      into.reset();
      older_->forEach([&](const Panes::Entry& pane) {
        if (range.first <= pane.time && pane.time <= range.last) into.absorb(pane.value);
      });
    }
  }
  if (newest_ && range.first <= newestPane_ && newestPane_ <= range.last) into.absorb(*newest_);
}

double PaneWindow::read(Range range, std::span<const Request> requests, double seconds, double* out) {
  if (newest_ && newestPane_ == range.last && (!older_ || range.first == range.last)) {
    readRow(*newest_, requests, seconds, out);
    return newest_->tally().events;
  }
  Row& row = shared_.spareRow ? *shared_.spareRow : shared_.spareRow.emplace(shared_.plan.rows);
  row.reset();
  gather(range, row);
  readRow(row, requests, seconds, out);
  return row.tally().events;
}

PaneWindow::Range PaneWindow::rangeOf(const Question& question) const {
  const double pane = shared_.grid.cellOf(question.now);
  return {pane - panesIn(question.last > 0 ? question.last : settings().duration) + 1, pane};
}

double PaneWindow::read(const Question& question, double* out) {
  expire();
  const Range range = rangeOf(question);
  return read(range, question.requests, secondsOf(shared_, question, {shared_.grid.edge(range.first), question.now}),
              out);
}

Span PaneWindow::gather(const Question& question, Row& into) {
  expire();
  const Range range = rangeOf(question);
  gather(range, into);
  return {shared_.grid.edge(range.first), question.now};
}

Span PaneWindow::closeStep(double* out) {
  const Range range{nextStep_ - panesIn(settings().duration) + 1, nextStep_};
  const Span span{shared_.grid.edge(range.first), shared_.grid.edge(range.last + 1)};
  read(range, shared_.plan.wanted(), shared_.secondsOf(settings().duration, span), out);
  evictBefore(range.last + 1);
  return span;
}

double PaneWindow::roomToAbsorb(const Series& other) const {
  return roomFor(static_cast<const PaneWindow&>(other).size(), false);
}

void PaneWindow::absorb(const Series& other, std::span<const double> /*recode*/) {
  static_cast<const PaneWindow&>(other).forEachPane([this](double pane, const Row& theirs) {
    if (Row* ours = rowOf(pane)) ours->absorb(theirs);
  });
}

void PaneWindow::save(Writer& writer) {
  writer.u32(size());
  forEachPane([&](double pane, const Row& row) {
    writer.f64(pane);
    row.save(writer);
  });
}

void PaneWindow::load(Reader& reader) {
  const std::size_t count = reader.length(sizeof(double) + sizeof(Tally));
  Reader::expect(count == 0 || std::isfinite(shared_.now));
  double earliest = firstOpenStep(shared_) - panesIn(settings().duration) + 1;
  for (std::size_t i = 0; i < count; ++i) {
    const double pane = reader.wholeNumber(earliest, shared_.grid.cellOf(shared_.now));
    Row* row = rowOf(pane);
    Reader::expect(row != nullptr);
    row->load(reader);
    earliest = pane + 1;
  }
}

}  // namespace windrow::engine
