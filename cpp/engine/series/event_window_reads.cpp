// How an EventWindow is read, over all of it or a shorter span.
#include <algorithm>
#include <array>
#include <cmath>
#include <new>
#include <optional>

#include "engine/series/event_window.hpp"
#include "engine/state/stacks_column.hpp"

namespace windrow::engine {
namespace {

constexpr std::size_t kMostCursors = 8;

}  // namespace

/// The events that a question covers.
struct EventWindow::View {
  double start;
  bool isWhole;
  Position head;
  /// Null if the flat aggregates must be made from the events.
  const Columns* columns;
  /// The aggregate of all the late events, or else of those in the span.
  const Row* late;
  std::optional<Row> someLate;
  Tally tally;

  const Row* lateRow() const { return someLate ? &*someLate : late; }
};

Cursor* EventWindow::cursorFor(double span, double start) {
  try {
    auto found = std::ranges::find(cursors_, span, &Cursor::span);
    if (found == cursors_.end()) {
      const std::size_t place = cursors_.size() < kMostCursors ? cursors_.size() : nextCursor_++ % kMostCursors;
      if (place == cursors_.size()) cursors_.emplace_back();
      found = cursors_.begin() + static_cast<std::ptrdiff_t>(place);
      found->span = span;
      found->columns.clear();
    }
    found->follow(plan(), log_, start);
    return &*found;
  } catch (const std::bad_alloc&) {
    cursors_.clear();
    return nullptr;
  }
}

EventWindow::View EventWindow::viewFor(const Question& question) {
  expire();
  const double span = question.last > 0 ? question.last : settings().duration;
  const double start = span > 0 ? settings().shifted(question.now, -span) : -kInfinity;
  const bool isWhole = span == 0 || (span == settings().duration && question.now == shared_.now);
  View view{start, isWhole, log_.head(), nullptr, nullptr, {}, {}};
  std::size_t missing = missing_;
  if (isWhole) {
    try {
      if (!columns_ && !plan().hasEagerColumns && needsColumnsFor(length())) makeColumns();
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): they only make reads quicker.
    }
    updateShortCut();
    if (columns_) view.columns = &columns_;
    if (late_) view.late = &late_->aggregate();
  } else {
    const Cursor* cursor = log_.size() > 4 * kFew ? cursorFor(span, start) : nullptr;
    view.head = cursor != nullptr ? cursor->head : log_.firstLaterThan(start, log_.head());
    missing = cursor != nullptr ? cursor->missing : log_.countMissing(view.head, log_.tail());
    if (cursor != nullptr) view.columns = &cursor->columns;
    if (late_ && late_->newest().time > start) {
      late_->appendRange(view.someLate.emplace(plan().flatRows), std::nextafter(start, kInfinity), kInfinity);
    }
  }
  if (view.columns != nullptr) seen_ = log_.tail();
  const auto logged = static_cast<double>(static_cast<std::size_t>(log_.tail() - view.head));
  const Tally late = view.lateRow() != nullptr ? view.lateRow()->tally() : Tally{};
  view.tally = {logged + late.events, logged - static_cast<double>(missing) + late.count};
  return view;
}

bool EventWindow::catchUp(std::span<const Request> requests) {
  if (!isAllInStacks_) return false;
  expire();
  seen_ = log_.tail();
  try {
    for (const Request& request : requests) {
      if (request.part == nullptr) continue;
      static_cast<StacksColumn*>(columns_[request.column])->catchUp(log_, log_.head(), log_.tail());
    }
  } catch (const std::bad_alloc&) {
    return false;
  }
  return true;
}

/// Null unless a tracker has the answer for the view.
Column* EventWindow::trackerFor(const View& view, std::size_t column) const {
  if (view.isWhole || plan().accumulators[column]->kind == Accumulator::kTimeline) {
    return columns_ ? columns_[column] : nullptr;
  }
  return view.columns != nullptr && view.lateRow() == nullptr ? (*view.columns)[column] : nullptr;
}

void EventWindow::collect(const View& view, const RowLayout::Field& field, void* into) const {
  const Part& part = *field.part;
  const bool isFlat = plan().accumulators[field.column]->isFlat();
  Position from = view.head;
  if (!isFlat) {
    const Column* tracker = trackerFor(view, field.column);
    if (tracker != nullptr && tracker->asPart() != nullptr) return part.absorb(into, tracker->asPart());
  } else if (view.columns != nullptr) {
    try {
      std::array<double, kLargestFlatAggregate> stacked;
      (*view.columns)[field.column]->aggregate(log_, view.head, stackedTail(view.head), stacked.data());
      part.absorb(into, stacked.data());
      from = stackedTail(view.head);
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the events are gone through instead.
    }
  }
  log_.forEachRun(from, log_.tail(), [&](const Events& run) { part.append(into, run); });
  if (view.lateRow() == nullptr) return;
  if (isFlat) return part.absorb(into, view.lateRow()->at(field.offset));
  late_->forEach([&](const LateEvents::Entry& entry) {
    if (entry.time > view.start) part.append(into, Events::of(entry.value));
  });
}

double EventWindow::read(const Question& question, double* out) {
  const View view = viewFor(question);
  Reading reading{view.tally.count, secondsOf(shared_, question, {view.start, question.now}), view.start, question.now};
  if (plan().has(kOfOneSeries)) {
    if (view.head != log_.tail()) reading.newest = log_.at(log_.tail() - 1).value;
    reading.before = before_;
    for (Position at = log_.head(); !columns_ && at != view.head; ++at) {
      const Event event = log_.at(at);
      if (!isMissing(event.value) || settings().valuesGoStale()) reading.before = {event.value, event.time};
    }
  }

  /// The aggregate of one accumulator, which neighbouring requests share.
  struct Scratch {
    const Part* part = nullptr;
    std::array<double, kMaxBuckets + 1> aggregate;

    void release() {
      if (part != nullptr) std::exchange(part, nullptr)->destroy(aggregate.data());
    }
    ~Scratch() { release(); }
  } scratch;
  const auto fromEvents = [&](const Request& request) {
    if (request.part != nullptr && request.part != scratch.part) {
      scratch.release();
      request.part->construct(scratch.aggregate.data());
      scratch.part = request.part;
      collect(view, {request.part, request.offset, request.column}, scratch.aggregate.data());
    }
    return request.statistic->finalize(scratch.aggregate.data(), request, reading);
  };

  for (const Request& request : question.requests) {
    const Accumulator* accumulator = request.statistic->accumulator;
    Column* tracker = accumulator != nullptr && !accumulator->isFlat() ? trackerFor(view, request.column) : nullptr;
    if (tracker != nullptr && (request.statistic->traits & kIsClampedToExtremes) != 0 && std::isnan(reading.min)) {
      reading.min = fromEvents(*plan().min);
      reading.max = fromEvents(*plan().max);
    }
    *out++ = tracker != nullptr ? tracker->read(request, reading) : fromEvents(request);
  }
  return view.tally.events;
}

Span EventWindow::gather(const Question& question, Row& into) {
  const View view = viewFor(question);
  for (const RowLayout::Field& field : into.layout().fields) collect(view, field, into.data() + field.offset);
  into.count(view.tally);
  return {view.start, question.now};
}

void EventWindow::writeList(const Question& question, std::size_t length, Writer& writer) {
  const Request& request = question.requests[0];
  if (const Column* tracker = trackerFor(viewFor(question), request.column)) {
    return request.part->writeList(tracker->asPart(), length, writer);
  }
  const RowLayout layout = plan().layoutFor({&request, 1});
  Row row(layout);
  gather(question, row);
  request.part->writeList(row.part(request), length, writer);
}

}  // namespace windrow::engine
