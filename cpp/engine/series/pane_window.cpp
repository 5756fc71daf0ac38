#include "engine/series/pane_window.hpp"

#include <algorithm>
#include <cmath>
#include <new>

#include "engine/base/heap.hpp"

namespace windrow::engine {

double PaneWindow::panesPerWindow() const {
  return std::round(shared_.plan.settings.duration / shared_.plan.settings.step);
}

double PaneWindow::firstOpenStep() const {
  if (shared_.now == -kInfinity) return -kInfinity;
  const double step = shared_.grid.cellOf(shared_.now - shared_.plan.settings.grace);
  // It must agree with `closingTime`, which rounds differently.
  if (closingTime(step) <= shared_.now) return step + 1;
  return closingTime(step - 1) > shared_.now ? step - 1 : step;
}

double PaneWindow::roomFor(std::size_t events, bool /*ordered*/) const {
  const Settings& settings = shared_.plan.settings;
  const RowLayout& rows = shared_.plan.rows;
  const double panes = std::min(static_cast<double>(events), (settings.duration + settings.grace) / settings.step + 2);
  return (panes + 1) * rows.allocatedBytes() +
         panes_.roomFor(static_cast<std::size_t>(panes), 2 * rows.allocatedBytes()) + rows.sketchRoomFor(events, panes);
}

void PaneWindow::push(const Events& events) {
  const Grid& grid = shared_.grid;
  for (std::size_t i = 0, end = 0; i < events.size; i = end) {
    const double pane = grid.cellOf(events.times[i]);
    double newest = 0;
    end = events.endOfRunWithin(i, grid.edge(pane), grid.edge(pane + 1), newest);
    const double firstStep = std::max(pane, firstOpenStep());
    if (firstStep >= pane + panesPerWindow()) {
      shared_.late += static_cast<double>(end - i);
      continue;
    }
    shared_.reach(newest);
    expire();
    panes_.update(
        pane, [this] { return Row(shared_.plan.rows); }, [&](Row& row) { row.append(events.slice(i, end)); });
    nextStep_ = std::min(nextStep_, firstStep);
  }
}

void PaneWindow::evictBefore(double step) {
  const double firstPane = step - panesPerWindow() + 1;
  panes_.evictWhile([firstPane](const Panes::Entry& entry) { return entry.time < firstPane; });
  nextStep_ = panes_.empty() ? kInfinity : std::max(step, panes_.oldest().time);
}

void PaneWindow::expire() {
  if (closingTime(nextStep_) <= shared_.now) evictBefore(firstOpenStep());
}

double PaneWindow::deadline() const {
  return shared_.plan.settings.reportsSteps ? closingTime(nextStep_) : emptyAfter(newest());
}

const Row& PaneWindow::aggregateOf(double step, std::optional<Row>& spare) {
  const RowLayout& rows = shared_.plan.rows;
  const double from = step - panesPerWindow() + 1;
  try {
    // The tree's merged sketches are made on demand, and must not take the last of the memory.
    constexpr double kLeftForOthers = 256 << 10;
    if (rows.hasSketches) heap::secure(kLeftForOthers);
    if (panes_.empty() || (from <= panes_.oldest().time && panes_.newest().time <= step)) return panes_.aggregate();
    panes_.appendRange(spare.emplace(rows), from, step + 1);
  } catch (const std::bad_alloc&) {
    panes_.forgetAggregates();
    spare.emplace(rows);
    panes_.forEach([&](const Panes::Entry& pane) {
      if (from <= pane.time && pane.time <= step) spare->absorb(pane.value);
    });
  }
  return *spare;
}

void PaneWindow::readStep(double step, std::span<const Request> requests, double* out) {
  std::optional<Row> spare;
  const Row& row = aggregateOf(step, spare);
  for (const Request& request : requests) *out++ = row.read(request, shared_.plan.settings.duration / 1000);
}

void PaneWindow::read(std::span<const Request> requests, double* out) {
  readStep(shared_.grid.cellOf(shared_.now), requests, out);
}

double PaneWindow::length() {
  std::optional<Row> spare;
  return aggregateOf(shared_.grid.cellOf(shared_.now), spare).tally().events;
}

PaneWindow::Span PaneWindow::closeStep(double* out) {
  const double step = nextStep_;
  readStep(step, shared_.plan.wanted(), out);
  evictBefore(step + 1);
  return {shared_.grid.edge(step + 1 - panesPerWindow()), shared_.grid.edge(step + 1)};
}

void PaneWindow::save(Writer& writer) {
  writer.u32(panes_.size());
  panes_.forEach([&](const Panes::Entry& entry) {
    writer.f64(entry.time);
    entry.value.save(writer);
  });
}

void PaneWindow::load(Reader& reader) {
  const std::size_t count = reader.length(sizeof(double) + sizeof(Tally));
  if (count == 0) return;
  Reader::expect(std::isfinite(shared_.now));
  double earliest = firstOpenStep() - panesPerWindow() + 1;
  for (std::size_t i = 0; i < count; ++i) {
    const double pane = reader.wholeNumber(earliest, shared_.grid.cellOf(shared_.now));
    panes_.update(
        pane, [this] { return Row(shared_.plan.rows); }, [&](Row& row) { row.load(reader); });
    earliest = pane + 1;
  }
  evictBefore(firstOpenStep());
}

}  // namespace windrow::engine
