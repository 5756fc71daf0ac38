#include "engine/stream/stream.hpp"

#include <algorithm>
#include <cmath>

#include "engine/ingest/columns.hpp"
#include "engine/ingest/drain.hpp"
#include "engine/ingest/news.hpp"
#include "engine/query/row_format.hpp"
#include "engine/series/pane_window.hpp"

namespace windrow::engine {

Stream::Stream(const Settings& settings, Catalog catalog, ByteWriter& news)
    : shared_(settings, catalog),
      inbox_(settings.fields, plan().takesTimes, settings.keyed),
      keepsEvents_(settings.keepsEvents()),
      followsTime_(settings.followsTime()),
      readsQuickly_(plan().everyStatistic != 0 && !settings.clockByKey),
      appendsAsWritten_(!plan().derivesColumns && plan().columns <= 2),
      hasTwoColumns_(plan().columns == 2),
      slots_(shared_),
      news_(news),
      stepRow_(settings.reportsSteps ? RowFormat(plan().requests, plan().stepProgram).width() : 0) {}

bool Stream::take(const Arrivals& arrivals) {
  const heap::Usage::Scope scope(usage_, &reservation_);
  stepsLeft_ = kStepsAtOnce;
  for (taken_ = 0; reachGoal();) {
    if (taken_ == arrivals.size) {
      if (followsTime_ && settings().keyed) expireDue();
      return true;
    }
    const std::size_t from = taken_;
    const std::size_t end = endOfRun(arrivals, from);
    if (end == from) {
      goal_ = {arrivals.times[from], settings().clockByKey ? std::optional(arrivals.slotAt(from)) : std::nullopt};
      // A reading is spread before the steps that it closes.
      if (plan().spread.empty() && !reachGoal()) break;
    }
    taken_ = std::max(end, from + 1);
    addToSeries(arrivals.slice(from, taken_), shared_, slots_, news_, !goal_);
  }
  return false;
}

/// Of the events from `from` that close no step.
std::size_t Stream::endOfRun(const Arrivals& arrivals, std::size_t from) const {
  const std::size_t most = plan().derivesColumns ? eventsAtOnce(plan()) : kMostAtOnce;
  const std::size_t limit = std::min(arrivals.size, from + most);
  if (!settings().reportsSteps) return limit;
  const double before = horizon();
  const double* times = arrivals.times;
  std::size_t end = from;
  if (!settings().hasSessions()) {
    while (end < limit && times[end] < before) ++end;
    return end;
  }
  for (double now = shared_.now; end < limit && times[end] < before; now = times[end - 1]) {
    // A late event can open a session that closes sooner than any other.
    if (times[end++] < now) break;
  }
  return end;
}

bool Stream::drain(const double* end, double now) {
  if (isPaused) return true;
  if (settings().clockByKey) now = -kInfinity;
  if (end != inbox_.next() || goal_) {
    struct Skip {
      Stream& stream;
      ~Skip() { stream.inbox_.skip(stream.taken_); }
    } const skip{*this};
    if (!take(inbox_.upTo(end))) return false;
  }
  if ((now > shared_.now || slots_.deadlines().nextDeadline() <= shared_.now) && !advance(now)) return false;
  while (slots_.hasForgotten()) {
    if (const auto slot = slots_.takeForgotten()) begin(news_, News::kForgotten).f64(*slot);
  }
  return true;
}

bool Stream::advance(double now) {
  if (!followsTime_) return true;
  const heap::Usage::Scope scope(usage_);
  goal_ = {std::max(now, shared_.now), std::nullopt};
  stepsLeft_ = kStepsAtOnce;
  if (!reachGoal()) return false;
  expireDue();
  return true;
}

bool Stream::reachGoal() {
  if (!goal_) return true;
  const auto [time, key] = *goal_;
  if (key) {
    if (!closeStepsOfKey(*key, time)) return false;
  } else {
    while (settings().reportsSteps && slots_.deadlines().nextDeadline() <= time) {
      const Slot slot = slots_.deadlines().nextSlot();
      shared_.now = std::max(shared_.now, slots_.deadlines().nextDeadline());
      if (window(slot).nextStepAt() <= shared_.now && !closeStep(slot)) return false;
      slots_.reschedule(slot);
    }
    shared_.now = std::max(shared_.now, time);
  }
  goal_.reset();
  return true;
}

bool Stream::closeStepsOfKey(Slot slot, double time) {
  if (!slots_.has(slot)) return true;
  double& now = slots_[slot].state()->now;
  const bool isDue = window(slot).nextStepAt() <= time;
  while (window(slot).nextStepAt() <= time) {
    now = std::max(now, window(slot).nextStepAt());
    if (!closeStep(slot)) return false;
  }
  now = std::max(now, time);
  if (isDue) slots_.reschedule(slot);
  return true;
}

bool Stream::closeStep(Slot slot) {
  if (stepsLeft_ == 0) return false;
  --stepsLeft_;
  const auto [span, seconds, row] = window(slot).nextStep();
  const RowFormat format(plan().requests, plan().stepProgram);
  readRow(*row, plan().requests, seconds, RowFormat::resultsIn(stepRow_.data()));
  RowFormat::setHeader(stepRow_.data(), slot, span, true, row->events());
  format.runProgram(stepRow_.data());
  begin(news_, News::kStep).f64s(stepRow_);
  format.writeLists(*row, news_);
  window(slot).closeStep();
  return true;
}

void Stream::expireDue() {
  // Then `reachGoal` sees to every deadline.
  if (settings().reportsSteps) return;
  if (!settings().keyed) return slots_[0].expire();
  while (slots_.deadlines().nextDeadline() <= shared_.now) {
    const Slot slot = slots_.deadlines().nextSlot();
    slots_[slot].expire();
    slots_.reschedule(slot);
  }
}

double Stream::horizon() const {
  if (!settings().reportsSteps) return kInfinity;
  const double deadline = slots_.deadlines().nextDeadline();
  if (settings().clockByKey || deadline <= shared_.now) return -kInfinity;
  return settings().hasPanes() ? PaneWindow::horizon(shared_)
                               : std::min(deadline, shared_.now + settings().gap + settings().grace);
}

double Stream::neverLateWithin() const {
  const Settings& it = settings();
  const bool needsOrder = !it.counters.empty() || (it.keepsRows() && !plan().held.empty());
  if ((needsOrder && !it.keepsLateReadings) || (it.isHistory() && !std::isnan(it.origin))) return -1;
  if (!followsTime_) return kInfinity;
  if (it.size > 0) return 0;
  // The times that are compared with it have been rounded.
  constexpr double kMargin = 1 - 0x1p-8;
  return kMargin * (it.isHistory() ? it.retain : it.duration - it.step + it.gap + it.grace + it.halfLife);
}

double Stream::lowerEarliest(double time) {
  if (!settings().isHistory()) return shared_.firstEvent = std::min(shared_.firstEvent, time);
  if (time < shared_.earliest) shared_.earliest = shared_.timeline->finestCellOf(time).from;
  return shared_.earliest;
}

}  // namespace windrow::engine
