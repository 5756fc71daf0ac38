#pragma once

#include <cstddef>

#include "engine/state/columns.hpp"

namespace windrow::engine {

/// What is known of the window of one row.
struct RowWindow {
  double count;
  double now = -kInfinity;
  /// Its last value, which may be missing.
  double newest = kNaN;
  /// The last event that left it. Its time is -infinity if none has.
  Timed before{kNaN, -kInfinity};
  /// Only where the plan has them.
  double min = kNaN;
  double max = kNaN;
};

/// The result of a statistic that is flat, or has no accumulator.
inline double finalizeRow(const Request& request, const double* aggregate, double count) {
  return request.statistic->finalize(aggregate, request, {count, request.settings->duration / 1000});
}

/// The columns that follow each value in and out: quantiles, distinct values, sketches and held values. With
/// `finalizeRow`, this is all that `rolling` knows of how a statistic is read.
class Followers {
 public:
  explicit Followers(const Plan& plan) : columns_(plan) {}

  void insert(const Events& events) {
    columns_.log.push(events);
    columns_.admit(events.size);
  }
  void evict(const Events& events) { columns_.evictOrdered(events.size); }

  double read(const Request& request, const RowWindow& window) {
    columns_.now = window.now;
    columns_.before.last = window.before;
    return columns_.read(request);
  }

 private:
  Columns columns_;
};

}  // namespace windrow::engine
