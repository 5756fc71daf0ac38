#pragma once

#include <algorithm>

#include "engine/statistics/tracker.hpp"
#include "windrow/aggregations/time_weighted_mean.hpp"

namespace windrow::engine {

/// A late event cuts short the value before it, so this column keeps all events in one tree, in time order.
class TimeWeightedColumn final : public Column {
 public:
  void insert(const Events& events) override {
    forEachPresent<Timed>(events, [this](const Timed& event) { steps_.insert(event.time, event); });
  }
  void evict(const Events& events) override { steps_.pop(events.size - events.countMissing()); }
  double roomFor(std::size_t /*length*/, std::size_t more) const override { return steps_.roomFor(more, 0); }

  double read(const Columns& columns, const Request& request) {
    using A = TimeWeightedMean;
    A::Aggregate all = steps_.aggregate();
    if (columns.before.exists()) {
      const double start = std::max(columns.before.last.time, columns.now - request.settings->duration);
      all = A::combine(A::unit({columns.before.last.value, start}), all);
    }
    // One value alone is returned as it came, with no rounding.
    if (steps_.empty() || !(columns.now > all.last.time)) return A::finalize(all);
    return A::finalize(A::combine(all, A::unit({0, columns.now})));
  }

 private:
  FingerTree<TimeWeightedMean> steps_;
};

constexpr Statistic timeWeightedMean(const char* name) {
  return {name, kTakesTimes | kNeedsDuration | kHoldsLastValue, &kColumnOnly<TimeWeightedColumn>,
          &readColumn<TimeWeightedColumn>};
}

}  // namespace windrow::engine
