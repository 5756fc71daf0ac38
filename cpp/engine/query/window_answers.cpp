#include "engine/query/window_answers.hpp"

#include <algorithm>
#include <optional>

#include "engine/query/answer.hpp"
#include "engine/series/event_window.hpp"

namespace windrow::engine {

namespace {

/// For a loop that has come to `keys[at]`. The keys of a question lie far apart in memory, and the waits for them
/// overlap only in a short loop, so now and then this runs one over the next few.
void prefetch(std::span<WindowSource* const> keys, std::size_t at) {
  constexpr std::size_t kTogether = 64;
  if (at % kTogether != 0) return;
  for (const WindowSource* key : keys.subspan(at, std::min(keys.size() - at, kTogether))) {
    static_cast<const EventWindow*>(key)->prefetch();
  }
}

}  // namespace

WindowGroup::WindowGroup(const Shared& shared, const WindowQuery& query, const RowLayout& layout)
    : shared_(shared),
      query_(query),
      row_(layout),
      one_(layout),
      // Keys that tie in time must be compared whole, and panes may have to start a row of sketches again.
      gathersEachApart_(std::ranges::any_of(query.requests, [](const Request& it) { return it.has(kTakesTimes); }) ||
                        (shared.plan.settings.hasPanes() && layout.sketches > 0)) {}

void WindowGroup::gather(std::span<WindowSource* const> keys, bool keepEvents) {
  row_.reset();
  span_ = {kInfinity, -kInfinity};
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (keepEvents) prefetch(keys, i);
    if (!gathersEachApart_ || i == 0) {
      cover(keys[i]->gather(query_, row_));
      continue;
    }
    one_.reset();
    cover(keys[i]->gather(query_, one_));
    row_.join(one_);
  }
}

void WindowGroup::cover(Span span) {
  const Settings& settings = shared_.plan.settings;
  if (!settings.clockByKey || settings.hasSessions()) {
    span_ = {std::min(span_.from, span.from), std::max(span_.to, span.to)};
  } else if (span.to - span.from > span_.to - span_.from) {
    // Their clocks have nothing to do with each other.
    span_ = span;
  }
}

WindowQuery windowQueryOf(const Shared& shared, const Question& question, std::span<const Request> requests) {
  return {requests, std::max(question.now, shared.now), question.last, question.endsBeforeNow};
}

void answerOfWindows(const Shared& shared, const Question& question, Windows windows, WindowSource& blank,
                     ByteWriter& out) {
  const std::size_t groups = question.groupsAmong(windows.keys.size());
  Answer answer(shared.plan, question, groups, out);
  const WindowQuery query = windowQueryOf(shared, question, answer.requests());
  double* results = RowFormat::resultsIn(answer.row());
  const auto offer = [&](std::size_t group, Contents contents) -> ByteWriter* {
    if (question.skipsEmpty && contents.isEmpty()) return nullptr;
    RowFormat::setHeader(answer.row(), group, {}, true, contents.events);
    return answer.offer();
  };

  RowLayout layout;
  std::optional<WindowGroup> together;
  for (std::size_t group = 0; group < groups && !answer.isHidden(group); ++group) {
    const std::span<WindowSource* const> keys = question.group(windows.keys, group);
    if (keys.size() > 1) {
      if (!together) together.emplace(shared, query, layout = shared.plan.layoutFor(query.requests));
      together->gather(keys, windows.keepEvents);
      const double seconds = shared.secondsOf(together->span(), query.last);
      ByteWriter* lists = offer(group, readRow(together->row(), query.requests, seconds, results));
      if (lists != nullptr) answer.format().writeLists(together->row(), *lists);
      continue;
    }
    if (windows.keepEvents && question.ends.empty()) prefetch(windows.keys, group);
    WindowSource& key = keys.empty() ? blank : *keys[0];
    ByteWriter* lists = offer(group, key.read(query, results));
    for (const Request& request : query.requests) {
      if (lists != nullptr && request.has(kIsList)) key.writeList(query, request, *lists);
    }
  }
  answer.finish();
}

}  // namespace windrow::engine
