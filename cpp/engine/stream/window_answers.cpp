#include "engine/stream/window_answers.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace windrow::engine {
namespace {

bool isList(const Request& request) { return (request.statistic->traits & kIsList) != 0; }
bool takesTimes(const Request& request) { return (request.statistic->traits & kTakesTimes) != 0; }

/// For a loop that has come to `slots[at]`. The keys of a question lie far apart in memory, and the waits for them
/// overlap only in a short loop, so now and then this runs one over the next few.
void prefetch(Stream& stream, std::span<const Slot> slots, std::size_t at) {
  constexpr std::size_t kTogether = 64;
  if (at % kTogether != 0) return;
  const auto next = slots.subspan(at, std::min(slots.size() - at, kTogether));
  // The processor follows neighbours by itself.
  if (next.back() - next.front() < 2 * kTogether) return;
  for (const Slot slot : next) {
    if (const EventWindow* window = stream.eventWindow(slot)) window->prefetch();
  }
}

/// The events of some keys together.
class Total {
 public:
  Total(Stream& stream, const Question& question, const RowLayout& layout)
      : stream_(stream),
        question_(question),
        row_(layout),
        one_(layout),
        // A pane may have to start its row again, and keys that tie in time must be compared whole.
        needsRowOfItsOwn_(stream.settings().hasPanes() || std::ranges::any_of(question.requests, takesTimes)) {}

  void gather(std::span<const Slot> slots) {
    reset();
    for (std::size_t i = 0; i < slots.size(); ++i) {
      prefetch(stream_, slots, i);
      const Slot slot = slots[i];
      if (!needsRowOfItsOwn_) {
        cover(stream_.window(slot).gather(question_, row_));
        continue;
      }
      one_.reset();
      cover(stream_.window(slot).gather(question_, one_));
      row_.join(one_);
    }
  }

  void save(Writer& writer) const {
    writer.f64(span_.from);
    writer.f64(span_.to);
    writer.u32(row_.tally().events > 0 ? 1 : 0);
    if (row_.tally().events > 0) row_.save(writer);
  }

  void load(Reader& reader) {
    reset();
    for (std::size_t left = reader.u32(); left > 0; --left) {
      cover({reader.f64(), reader.f64()});
      one_.reset();
      if (reader.u32() != 0) one_.load(reader);
      row_.join(one_);
    }
  }

  void write(std::size_t listLength, Writer& writer) const {
    const double seconds = secondsOf(stream_.shared(), question_, span_);
    writer.f64(row_.tally().events);
    for (const Request& request : question_.requests) writer.f64(row_.read(request, seconds));
    for (const Request& request : question_.requests) {
      if (isList(request)) request.part->writeList(row_.part(request), listLength, writer);
    }
  }

 private:
  void reset() {
    row_.reset();
    span_ = stream_.window(UINT32_MAX).gather(question_, row_);
  }

  void cover(Span span) { span_ = {std::min(span_.from, span.from), std::max(span_.to, span.to)}; }

  Stream& stream_;
  const Question& question_;
  Row row_;
  Row one_;
  Span span_{};
  bool needsRowOfItsOwn_;
};

}  // namespace

void writeAnswers(Stream& stream, const Groups& groups, const Question& question, std::size_t listLength,
                  Writer& writer) {
  if (!groups.areKeys()) {
    const RowLayout layout = stream.plan().layoutFor(question.requests);
    Total total(stream, question, layout);
    for (std::size_t group = 0; group < groups.size(); ++group) {
      total.gather(groups[group]);
      total.write(listLength, writer);
    }
    return;
  }
  std::array<double, kMaxResults> results;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    prefetch(stream, groups.slots, group);
    Window& window = stream.window(groups.slots[group]);
    writer.f64(window.read(question, results.data()));
    for (std::size_t i = 0; i < question.requests.size(); ++i) writer.f64(results[i]);
    for (const Request& request : question.requests) {
      if (isList(request)) window.writeList({{&request, 1}, question.now, question.last}, listLength, writer);
    }
  }
}

void writeSummaries(Stream& stream, const Groups& groups, const Question& question, Writer& writer) {
  const RowLayout layout = stream.plan().layoutFor(question.requests);
  Total total(stream, question, layout);
  std::vector<std::size_t> ends;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    total.gather(groups[group]);
    total.save(writer);
    ends.push_back(writer.size());
  }
  for (const std::size_t end : ends) writer.u32(end);
}

void writeAnswersFrom(Reader& summaries, Stream& stream, const Question& question, std::size_t listLength,
                      Writer& writer) {
  const RowLayout layout = stream.plan().layoutFor(question.requests);
  Total total(stream, question, layout);
  while (!summaries.atEnd()) {
    total.load(summaries);
    total.write(listLength, writer);
  }
}

void writeHeldValues(Stream& stream, Writer& writer) {
  stream.slots().forEachLive([&](Slot slot) {
    EventWindow& window = *stream.eventWindow(slot);
    window.expire();
    window.forEachEvent([&](const Event& event) { writer.f64(event.value); });
  });
}

}  // namespace windrow::engine
