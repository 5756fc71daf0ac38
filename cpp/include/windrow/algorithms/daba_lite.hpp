#pragma once

#include <cstddef>
#include <utility>

#include "windrow/aggregation.hpp"
#include "windrow/containers/chunked_queue.hpp"

namespace windrow {

/// A first-in, first-out window with no slow step: two stacks whose flip is spread over the operations before it is
/// needed. After Tangwongsan, Hirzel and Schneider, "In-order sliding-window aggregation in worst-case constant time".
///
/// At most 3 combines to push, 2 to pop and 1 to query. Memory: n + 2 aggregates.
///
/// The queue has five stretches, oldest first. Each element holds the aggregate from itself up to:
///   [head, left)      back        finished
///   [left, right)     right       still lacks `middle_`, the aggregate of [right, back)
///   [right, done)     itself      waits to be turned into a suffix
///   [done, back)      back        finished
///   [back, tail)      itself      summed in `backAggregate_`
template <Aggregation A>
class DabaLite {
 public:
  using Aggregate = typename A::Aggregate;

  explicit DabaLite(A aggregation = {}) : a_(std::move(aggregation)), middle_(a_.empty()), backAggregate_(a_.empty()) {}

  std::size_t size() const { return queue_.size(); }
  double roomFor(std::size_t more) const { return queue_.roomFor(more); }

  void push(const typename A::Value& value) { pushAggregate(a_.unit(value)); }

  void pushAggregate(Aggregate element) {
    queue_.reserve(1);
    absorb(a_, backAggregate_, element);
    queue_.push(std::move(element));
    rebalance();
  }

  /// Evicts the oldest value, which must exist.
  void pop() {
    queue_.pop();
    queue_.trim();
    rebalance();
  }

  Aggregate aggregate() const {
    return queue_.empty() ? a_.empty() : a_.combine(queue_[queue_.head()], backAggregate_);
  }
  typename A::Output query() const { return a_.finalize(aggregate()); }

 private:
  void rebalance() {
    if (queue_.head() == back_) {
      // The front is empty only when there is one element or none, and one element is its own suffix.
      left_ = right_ = done_ = back_ = queue_.tail();
      reset(a_, backAggregate_);
      return;
    }
    if (left_ == back_) {
      left_ = queue_.head();
      done_ = back_ = queue_.tail();
      middle_ = std::exchange(backAggregate_, a_.empty());
    }
    if (left_ == right_) {
      left_ = right_ = ++done_;
      return;
    }
    absorb(a_, queue_[left_++], middle_);
    if (done_ != back_) absorb(a_, queue_[done_ - 1], queue_[done_]);
    --done_;
  }

  [[no_unique_address]] A a_;
  ChunkedQueue<Aggregate> queue_;
  Position left_ = 0;
  Position right_ = 0;
  Position done_ = 0;
  Position back_ = 0;
  Aggregate middle_;
  Aggregate backAggregate_;
};

}  // namespace windrow
