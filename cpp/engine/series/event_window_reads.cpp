// How an EventWindow is read, over all of it or a shorter span.
#include <algorithm>
#include <array>
#include <new>
#include <optional>
#include <utility>

#include "engine/series/event_window.hpp"
#include "engine/state/missing_values.hpp"
#include "engine/state/stacks_follower.hpp"

namespace windrow::engine {

/// The events that a query covers: those in (start, span.to].
struct EventWindow::View {
  /// What rates, rises and held values are over.
  Span span;
  /// `span.from`, or just before it if an event there counts.
  double start;
  bool isWhole;
  Position head;
  /// Null if the flat aggregates must be made from the events.
  const Followers* followers;
  /// The aggregate of all the late events, or else of those in the span.
  const Row* late;
  std::optional<Row> someLate;
  double events;

  const Row* lateRow() const { return someLate ? &*someLate : late; }
};

Cursor* EventWindow::cursorFor(double span, double start) {
  try {
    auto found = std::ranges::find(cursors_, span, &Cursor::span);
    if (found == cursors_.end()) {
      // Cursors take memory in step with the window. Past that one goes at random: in turn, each would go just before
      // a round of spans came back to it.
      const std::size_t most = std::clamp<std::size_t>(log_.size() / 256, 32, 256);
      cursorRandom_ = static_cast<std::uint16_t>(cursorRandom_ * 25'173U + 13'849U);
      const std::size_t place = cursors_.size() < most ? cursors_.size() : cursors_.size() * cursorRandom_ >> 16U;
      if (place == cursors_.size()) cursors_.emplace_back();
      found = cursors_.begin() + static_cast<std::ptrdiff_t>(place);
      found->span = span;
      found->followers.clear();
    }
    found->follow(plan(), log_, start);
    return &*found;
  } catch (const std::bad_alloc&) {
    cursors_.clear();
    return nullptr;
  }
}

EventWindow::View EventWindow::viewFor(const WindowQuery& query) {
  expire();
  const double end = nowOf(query);
  const double length = query.last > 0 ? query.last : settings().duration;
  const double from = length > 0 ? settings().shifted(end, -length) : -kInfinity;
  const double start = query.endsBeforeNow ? justBefore(from) : from;
  const bool isWhole = length == 0 || (length == settings().duration && end == now());
  View view{{from, end}, start, isWhole, log_.head(), nullptr, nullptr, {}, 0};
  if (isWhole) {
    try {
      if (!followers_ && !plan().hasEagerFollowers && needsFollowersFor(this->length())) makeFollowers();
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): they only make reads quicker.
    }
    updateShortCut();
    if (followers_) view.followers = &followers_;
    if (late_) view.late = &late_->aggregate();
  } else {
    const Cursor* cursor = log_.size() > 4 * kFew ? cursorFor(length, start) : nullptr;
    view.head = cursor != nullptr ? cursor->head : log_.firstLaterThan(start, log_.head());
    if (cursor != nullptr) view.followers = &cursor->followers;
    if (late_ && late_->newest().time > start) {
      late_->appendRange(view.someLate.emplace(plan().flatRows), justAfter(start), kInfinity);
    }
  }
  if (view.followers != nullptr) seen_ = log_.tail();
  view.events = static_cast<double>(static_cast<std::size_t>(log_.tail() - view.head));
  if (view.lateRow() != nullptr) view.events += view.lateRow()->events();
  return view;
}

Span EventWindow::extentFrom(double time) const {
  const Position first = log_.firstLaterThan(justBefore(time), log_.head());
  const double logged = first != log_.tail() ? log_.timeAt(first) : kInfinity;
  return {late_ ? std::min(logged, late_->firstTimeFrom(time)) : logged, newest()};
}

bool EventWindow::catchUp(std::span<const Request> requests) {
  if (!isAllInStacks_) return false;
  expire();
  if (!log_.isCompleteFrom(log_.head())) return false;
  seen_ = log_.tail();
  try {
    for (const Request& request : requests) {
      if (request.field == nullptr) continue;
      static_cast<StacksFollower*>(followers_[request.field->index])->catchUp(log_, log_.head(), log_.tail());
    }
  } catch (const std::bad_alloc&) {
    return false;
  }
  return true;
}

/// Null unless a tracker has the answer for the view.
Follower* EventWindow::trackerFor(const View& view, const Field& field) const {
  if (field.accumulator->isFlat() || field.accumulator->kind == Accumulator::kTimeline) return nullptr;
  if (view.isWhole) return followers_ ? followers_[field.index] : nullptr;
  return view.followers != nullptr && view.lateRow() == nullptr ? (*view.followers)[field.index] : nullptr;
}

void EventWindow::collect(const View& view, const Field& field, void* into) const {
  const Accumulator::Stretch stretch = field.accumulator->stretch;
  if (stretch == Accumulator::kForward) return collectHolds(view, field, *static_cast<Holds::Aggregate*>(into));
  const bool hasNoneMissing = log_.isCompleteFrom(view.head) && view.lateRow() == nullptr;
  if (hasNoneMissing && &kMissingValues == field.accumulator) return;
  collectEvents(view, field, into);
  if (stretch == Accumulator::kBack)
    Rises::settle(*static_cast<Rises::Aggregate*>(into), Rises::empty().first, view.span);
}

void EventWindow::collectEvents(const View& view, const Field& field, void* into) const {
  const Part& part = *field.part;
  const bool isFlat = field.accumulator->isFlat();
  Position from = view.head;
  if (!isFlat) {
    const Follower* tracker = trackerFor(view, field);
    if (tracker != nullptr && tracker->asPart() != nullptr) return part.absorb(into, tracker->asPart());
  } else if (view.followers != nullptr) {
    try {
      std::array<double, kLargestFlatAggregate> stacked;
      (*view.followers)[field.index]->aggregate(log_, view.head, stackedTail(view.head), stacked.data());
      part.absorb(into, stacked.data());
      from = stackedTail(view.head);
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the events are gone through instead.
    }
  }
  log_.forEachRun(from, log_.tail(), [&](const Events& run) { part.append(into, run.samples(field.inputs)); });
  if (view.lateRow() == nullptr) return;
  if (isFlat) return part.absorb(into, view.lateRow()->at(field));
  late_->forEach([&](const LateEvents::Entry& entry) {
    if (entry.time > view.start) part.append(into, entry.value.view().samples(field.inputs));
  });
}

void EventWindow::collectHolds(const View& view, const Field& field, Holds::Aggregate& into) const {
  const Holds holds(settings());
  Timed before = state_->before(plan(), field);
  if (followers_) {
    into = static_cast<HoldsFollower*>(followers_[field.index])->laterThan(view.start, before);
  } else {
    // Without followers there are few events, and no late ones.
    Holds::Aggregate earlier;
    for (Position at = log_.head(); at != log_.tail(); ++at) {
      field.part->append(at < view.head ? &earlier : &into, log_.at(at).samples(field.inputs));
    }
    keepLater(before, Holds::lastOf(earlier));
  }
  holds.settle(into, before, view.span);
}

double EventWindow::numberOf(const View& view, const Field& field) const {
  double number = 0;
  field.part->construct(&number);
  collect(view, field, &number);
  return number;
}

Contents EventWindow::read(const WindowQuery& query, double* out) {
  const View view = viewFor(query);
  Contents contents{view.events};
  ReadContext context{view.events, shared_.secondsOf(covered(view.span), query.last)};
  const Field* counted = nullptr;
  const Field* clamping = nullptr;

  /// The aggregate of one field, which neighbouring requests share.
  struct Scratch {
    const Field* field = nullptr;
    std::array<double, kLargestAggregate> aggregate;

    void release() {
      if (field != nullptr) std::exchange(field, nullptr)->part->destroy(aggregate.data());
    }
    ~Scratch() { release(); }
  } scratch;

  for (const Request& request : query.requests) {
    if (request.missing != counted) {
      counted = request.missing;
      context.count = view.events - (counted != nullptr ? numberOf(view, *counted) : 0);
    }
    const Field* field = request.has(kHasBuckets) ? nullptr : request.field;
    if (request.has(kOfOneSeries)) {
      context.newest = view.head != log_.tail() ? *log_.at(log_.tail() - 1).column(request.inputs.x) : kNaN;
    }
    if (Follower* tracker = field != nullptr ? trackerFor(view, *field) : nullptr) {
      if (request.has(kIsClampedToExtremes) && std::exchange(clamping, field) != field) {
        context.min = numberOf(view, *plan().basics[request.inputs.x].min);
        context.max = numberOf(view, *plan().basics[request.inputs.x].max);
      }
      *out++ = tracker->read(request, context);
      continue;
    }
    if (field != nullptr && field != scratch.field) {
      scratch.release();
      field->part->construct(scratch.aggregate.data());
      scratch.field = field;
      collect(view, *field, scratch.aggregate.data());
      contents.hasShare |= request.stretches() && hasShare(*field, scratch.aggregate.data());
    }
    *out++ = request.statistic->finalize(scratch.aggregate.data(), request, context);
  }
  return contents;
}

Span EventWindow::gather(const WindowQuery& query, Row& into) {
  const View view = viewFor(query);
  for (const Field& field : into.layout().fields) collect(view, field, into.at(field));
  into.addEvents(view.events);
  return covered(view.span);
}

void EventWindow::writeList(const WindowQuery& query, const Request& request, ByteWriter& writer) {
  const Follower* tracker = trackerFor(viewFor(query), *request.field);
  if (tracker == nullptr) return Window::writeList(query, request, writer);
  request.field->part->writeList(tracker->asPart(), request.parameter, writer);
}

}  // namespace windrow::engine
