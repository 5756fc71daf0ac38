#pragma once

#include <cstddef>
#include <memory>

#include "engine/state/plan.hpp"

namespace windrow::engine {

/// A column for each accumulator of a plan, or for some of them. It is empty until `make`.
class Columns {
 public:
  explicit operator bool() const { return columns_ != nullptr; }
  /// Null where there is none.
  Column* operator[](std::size_t column) const { return columns_[column].get(); }

  /// For the accumulators up to this kind. If it throws, nothing has changed.
  void make(const Plan& plan, Accumulator::Kind upTo, bool daba);
  void makeAll(const Plan& plan) { make(plan, Accumulator::kTimeline, plan.settings.daba); }
  /// Starts the flat columns afresh, so that their ends may move back.
  void restartFlat(const Plan& plan);
  void clear() { columns_.reset(); }

  double roomFor(const Plan& plan, std::size_t more) const;

  template <class Visit>
  void forEachTracker(const Plan& plan, const Visit& visit) const {
    for (std::size_t i = plan.flatRows.fields.size(); columns_ && i < plan.accumulators.size(); ++i) {
      if (columns_[i]) visit(*columns_[i]);
    }
  }

  void insert(const Plan& plan, const Events& events) const;
  void evict(const Plan& plan, const Events& events) const;

 private:
  std::unique_ptr<std::unique_ptr<Column>[]> columns_;
};

/// Follows the events of a log that are at most `span` old, with columns of its own, so that asking again for that span
/// costs only what has come and gone.
struct Cursor {
  double span = 0;
  Position head = 0;
  Position tail = 0;
  std::size_t missing = 0;
  Columns columns;

  /// Moves to the events later than `start`. If it throws, the cursor must be discarded.
  void follow(const Plan& plan, const EventLog& log, double start);
  /// Lets go of the newest event of the log, which is about to change.
  void leaveNewest(const Plan& plan, const EventLog& log);
};

}  // namespace windrow::engine
