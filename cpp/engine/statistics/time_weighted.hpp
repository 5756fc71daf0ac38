#pragma once

#include <cmath>

#include "engine/statistics/tracker.hpp"
#include "windrow/aggregations/time_weighted_mean.hpp"
#include "windrow/algorithms/finger_tree.hpp"

namespace windrow::engine {

static_assert(HeldMean::kGapBits == kMissingBits);

/// Only under `staleAfter` does a missing value end a hold. Without it, the event is passed over.
struct Holds : HeldMean {
  bool hasGaps;

  explicit Holds(const Settings& settings)
      : HeldMean{settings.valuesGoStale() ? settings.staleAfter : kInfinity}, hasGaps(settings.valuesGoStale()) {}

  Aggregate unit(const Timed& event) const { return hasGaps || !isGap(event) ? HeldMean::unit(event) : empty(); }

  /// Of a window with these events. What left before them holds only until the first, so it must not be later.
  double meanOf(Aggregate events, const Reading& reading) const {
    if (reading.before.time > -kInfinity && !(reading.before.time > events.start)) {
      events = combine(carriedTo(reading.start, reading.before), events);
    }
    return finalize(closedAt(reading.now, events));
  }
};

/// Events must come in time order.
class HoldsPart final : public Part {
 public:
  explicit HoldsPart(const Settings& settings) : holds_(settings) {}

  std::size_t bytes() const override { return sizeof(Holds::Aggregate); }
  void construct(void* at) const override { new (at) Holds::Aggregate(); }
  void append(void* into, const Events& events) const override {
    for (std::size_t i = 0; i < events.size; ++i) {
      const Holds::Aggregate one = holds_.unit({events.values[i], events.times[i]});
      absorb(into, &one);
    }
  }
  void absorb(void* into, const void* newer) const override {
    windrow::absorb(holds_, *static_cast<Holds::Aggregate*>(into), *static_cast<const Holds::Aggregate*>(newer));
  }

  static double finalize(const void* part, const Request& request, const Reading& reading) {
    return Holds(*request.settings).meanOf(*static_cast<const Holds::Aggregate*>(part), reading);
  }

 private:
  Holds holds_;
};

/// A late event cuts short the value before it, so this column keeps all events in one tree, in time order.
class HoldsColumn final : public Column {
 public:
  explicit HoldsColumn(const Settings& settings) : events_(Holds(settings)) {}

  void insert(const Events& events) override {
    for (std::size_t i = 0; i < events.size; ++i) events_.insert(events.times[i], {events.values[i], events.times[i]});
  }
  void evict(const Events& events) override { events_.pop(events.size); }
  void replaceNewest(const Event& event, const Event& /*replaced*/) override {
    events_.update(
        event.time, [] { return Timed{}; }, [&](Timed& newest) { newest.value = event.value; });
  }
  double roomFor(std::size_t more) const override { return events_.roomFor(more, 0); }

  double read(const Request& request, const Reading& reading) override {
    if (events_.empty() || events_.oldest().time > reading.start) {
      return HoldsPart::finalize(&events_.aggregate(), request, reading);
    }
    const double inside = std::nextafter(reading.start, kInfinity);
    Holds::Aggregate earlier;
    Holds::Aggregate later;
    events_.appendRange(earlier, -kInfinity, inside);
    events_.appendRange(later, inside, kInfinity);
    Reading shorter = reading;
    if (!std::isnan(earlier.start)) shorter.before = earlier.last;
    return HoldsPart::finalize(&later, request, shorter);
  }

 private:
  FingerTree<Holds> events_;
};

inline constexpr Accumulator kHolds{Accumulator::kTimeline, &make<Part, HoldsPart>, &make<Column, HoldsColumn>};

constexpr Statistic timeWeightedMean(const char* name) {
  return {name, kTakesTimes | kNeedsDuration | kHoldsLastValue | kOfOneSeries, &kHolds, &HoldsPart::finalize};
}

}  // namespace windrow::engine
