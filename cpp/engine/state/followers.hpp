#pragma once

#include <cstddef>
#include <memory>

#include "engine/state/plan.hpp"

namespace windrow::engine {

/// A follower for each field of a plan, or for some of them. It is empty until `make`.
class Followers {
 public:
  explicit operator bool() const { return followers_ != nullptr; }
  /// By the index of its field. Null where there is none.
  Follower* operator[](std::size_t index) const { return followers_[index].get(); }

  /// For the accumulators up to this kind. If it throws, nothing has changed.
  void make(const Plan& plan, Accumulator::Kind upTo, bool daba);
  void makeAll(const Plan& plan) { make(plan, Accumulator::kTimeline, plan.settings.daba); }
  /// Starts the flat ones afresh, so that their ends may move back.
  void restartFlat(const Plan& plan);
  void clear() { followers_.reset(); }

  double roomFor(const Plan& plan, std::size_t more) const;

  /// Visits each tracker with the columns that it reads.
  template <class Visit>
  void forEachTracker(const Plan& plan, const Visit& visit) const {
    for (std::size_t i = plan.flatRows.fields.size(); followers_ && i < plan.rows.fields.size(); ++i) {
      if (followers_[i]) visit(*followers_[i], plan.rows.fields[i].inputs);
    }
  }
  void insert(const Plan& plan, const Events& events) const;
  void evict(const Plan& plan, const Events& events) const;

 private:
  std::unique_ptr<std::unique_ptr<Follower>[]> followers_;
};

/// Follows the events of a log that are at most `span` old, with followers of its own, so that asking again for that
/// span costs only what has come and gone.
struct Cursor {
  double span = 0;
  Position head = 0;
  Position tail = 0;
  Followers followers;

  /// Moves to the events later than `start`. If it throws, the cursor must be discarded.
  void follow(const Plan& plan, const EventLog& log, double start);
  /// Lets go of the newest event of the log, which is about to change.
  void leaveNewest(const Plan& plan, const EventLog& log);
};

}  // namespace windrow::engine
