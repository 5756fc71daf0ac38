#pragma once

#include <algorithm>
#include <cmath>

#include "engine/base/span.hpp"
#include "engine/statistics/counted.hpp"
#include "engine/statistics/tracker.hpp"
#include "windrow/aggregations/time_weighted_mean.hpp"
#include "windrow/algorithms/finger_tree.hpp"

namespace windrow::engine {

// Events that cover a stretch of time: a counter's rise, back to the reading before, and a gauge's value, on to the
// next. Each is stored at its own time alone, so a gap of any length costs nothing. A question `settle`s the aggregate
// of a span's own events: it cuts the stretches that leave the span, and adds the one that comes in from a neighbour.
// Settled aggregates add up, across keys and across adjoining spans.

/// The sum of one key's rises. A sample's y is when its stretch began.
struct Rises {
  using Accumulator = Rises;
  using Value = Sample;
  struct Aggregate {
    /// Each rise whole, for the mean.
    Sum::Aggregate whole;
    /// All but the first, which alone can begin before the others' span.
    Sum::Aggregate rest;
    Sample first{0, kInfinity, kInfinity};
    /// Once settled: how many stretches were cut.
    double shares = 0;
  };
  using Output = double;
  static constexpr bool kCommutative = true;
  static constexpr engine::Accumulator::Stretch kStretch = engine::Accumulator::kBack;

  static Aggregate empty() { return {}; }
  static Aggregate unit(const Sample& rise) {
    if (rise.y < rise.time && !std::isnan(rise.value)) return {Sum::unit(rise.value), {}, rise};
    return {Sum::unit(rise.value), Sum::unit(rise.value)};
  }
  static Aggregate combine(const Aggregate& a, const Aggregate& b) {
    const bool isInOrder = a.first.time <= b.first.time;
    Aggregate both{Sum::combine(a.whole, b.whole), Sum::combine(a.rest, b.rest), isInOrder ? a.first : b.first,
                   a.shares + b.shares};
    both.rest.add((isInOrder ? b.first : a.first).value);
    return both;
  }
  static double finalize(const Aggregate& a) { return Sum::finalizeBoth(a.rest, Sum::unit(a.first.value)); }

  static bool isBlank(const Aggregate& a) { return a.first.time == kInfinity; }

  static void addShare(Aggregate& into, const Sample& rise, Span span) {
    const double overlap = std::min(rise.time, span.to) - std::max(rise.y, span.from);
    if (!(overlap > 0)) return;
    const double length = rise.time - rise.y;
    const double scaled = rise.value * overlap;
    into.rest.add(overlap == length       ? rise.value
                  : std::isfinite(scaled) ? scaled / length
                                          : rise.value / length * overlap);
    into.shares += 1;
  }

  /// `next` is the first rise after the span's own.
  static void settle(Aggregate& inside, const Sample& next, Span span) {
    addShare(inside, std::exchange(inside.first, empty().first), span);
    addShare(inside, next, span);
  }

  /// Older formats kept each rise whole.
  static void loadOlder(Aggregate& into, ByteReader& reader) { into.whole = into.rest = {reader.f64(), reader.f64()}; }
};

struct MeanRise : Rises {
  static double finalize(const Aggregate& a, const ReadContext& context) {
    return Sum::finalize(a.whole) / context.count;
  }
};

struct RiseRate : Rises {
  static double finalize(const Aggregate& a, const ReadContext& context) {
    return perSecond(Rises::finalize(a), context);
  }
};

static_assert(HeldMean::kGapBits == kMissingBits);

/// One key's values, each until the next. Only under `staleAfter` does a missing value end a hold. Without it, the
/// event is passed over.
struct Holds : HeldMean {
  static constexpr Timed kNothing{kNaN, -kInfinity};

  bool hasGaps;

  explicit Holds(const Settings& settings) : hasGaps(settings.valuesGoStale()) { staleAfter = settings.longestHold(); }

  bool counts(const Timed& event) const { return hasGaps || !isGap(event); }
  Aggregate unit(const Timed& event) const { return counts(event) ? HeldMean::unit(event) : empty(); }

  static bool isBlank(const Aggregate& a) { return std::isnan(a.start); }
  static Timed lastOf(const Aggregate& a) { return isBlank(a) ? kNothing : a.last; }
  /// When a value stops holding, unless another comes. It is -Infinity if it never held.
  double endOf(const Timed& event) const {
    return event.time == -kInfinity || isGap(event) ? -kInfinity : event.time + staleAfter;
  }

  /// `before` is the last event before the span's own. It holds only until their first, so it must not be later.
  void settle(Aggregate& inside, const Timed& before, Span span) const {
    if (before.time > -kInfinity && !(before.time > inside.start)) {
      const bool isMomentary = isBlank(inside) && span.to == span.from && endOf(before) > span.to;
      inside = combine(carriedTo(span.from, before), inside);
      if (isMomentary) return;
    }
    inside = closedAt(span.to, inside);
  }
};

/// The events of two aggregates must not alternate in time.
class HoldsPart final : public Part {
 public:
  explicit HoldsPart(const Settings& settings) : holds_(settings) {}

  std::size_t bytes() const override { return sizeof(Holds::Aggregate); }
  void construct(void* at) const override { new (at) Holds::Aggregate(); }

  void append(void* into, const Samples& samples) const override {
    for (std::size_t i = 0; i < samples.size; ++i) {
      const Holds::Aggregate one = holds_.unit({samples.values[i], samples.times[i]});
      absorb(into, &one);
    }
  }

  void absorb(void* into, const void* newer) const override {
    auto& ours = *static_cast<Holds::Aggregate*>(into);
    const auto& theirs = *static_cast<const Holds::Aggregate*>(newer);
    ours = theirs.start < ours.last.time ? holds_.combine(theirs, ours) : holds_.combine(ours, theirs);
  }

  /// For aggregates that are settled.
  void join(void* into, const void* peer) const override {
    auto& ours = *static_cast<Holds::Aggregate*>(into);
    const auto& theirs = *static_cast<const Holds::Aggregate*>(peer);
    if (Holds::isBlank(theirs)) return;
    const bool isLater = !(theirs.last.time < ours.last.time);
    ours = {std::min(theirs.start, ours.start), isLater ? theirs.last : ours.last, Sum::combine(ours.area, theirs.area),
            ours.held + theirs.held};
  }

  void load(void* into, ByteReader& reader) const override {
    Part::load(into, reader);
    // Its last event may become the key's own, whose time a snapshot must be able to hold.
    const auto& holds = *static_cast<Holds::Aggregate*>(into);
    ByteReader::expect(Holds::isBlank(holds) || std::abs(holds.last.time) <= kFarthestTime);
  }

  static double mean(const void* part, const Request& /*request*/, const ReadContext& /*context*/) {
    return Holds::finalize(*static_cast<const Holds::Aggregate*>(part));
  }
  static double integral(const void* part, const Request& /*request*/, const ReadContext& /*context*/) {
    return Sum::finalize(static_cast<const Holds::Aggregate*>(part)->area) / 1000;
  }

 private:
  Holds holds_;
};

/// A late event cuts short the value before it, so this keeps all events in one tree, in time order.
class HoldsFollower final : public Follower {
 public:
  explicit HoldsFollower(const Settings& settings) : events_(Holds(settings)) {}

  void insert(const Samples& samples) override {
    for (std::size_t i = 0; i < samples.size; ++i) {
      events_.insert(samples.times[i], {samples.values[i], samples.times[i]});
    }
  }
  void evict(const Samples& samples) override { events_.pop(samples.size); }
  void replaceNewest(const Sample& sample, const Sample& /*replaced*/) override {
    events_.update(
        sample.time, [] { return Timed{}; }, [&](Timed& newest) { newest.value = sample.value; });
  }
  double roomFor(std::size_t more) const override { return events_.roomFor(more, 0); }

  /// Gives the aggregate of the events later than `start`. If there are earlier ones, `before` becomes their last.
  Holds::Aggregate laterThan(double start, Timed& before) {
    if (events_.empty() || events_.oldest().time > start) return events_.aggregate();
    Holds::Aggregate earlier;
    Holds::Aggregate later;
    events_.appendRange(earlier, -kInfinity, justAfter(start));
    events_.appendRange(later, justAfter(start), kInfinity);
    if (!Holds::isBlank(earlier)) before = earlier.last;
    return later;
  }

 private:
  FingerTree<Holds> events_;
};

inline constexpr Accumulator kHolds{
    Accumulator::kTimeline, &make<Part, HoldsPart>, &make<Follower, HoldsFollower>, nullptr, nullptr,
    Accumulator::kForward};

constexpr Statistic ofHolds(const char* name, Statistic::Finalize finalize, unsigned traits = 0) {
  return {name, kMerges | kTakesTimes | kNeedsDuration | kHoldsLastValue | traits, &kHolds, finalize};
}

}  // namespace windrow::engine
