#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "windrow/aggregation.hpp"

namespace windrow {

/// A first-in, first-out window. New values join a back stack under one running aggregate. When the front stack runs
/// out, the back is drained into it as suffix aggregates.
///
/// push, pop: amortized O(1), and O(n) at worst. query: one combine. Memory: O(n).
template <Aggregation A>
class TwoStacks {
 public:
  using Value = typename A::Value;
  using Aggregate = typename A::Aggregate;

  explicit TwoStacks(A aggregation = {}) : a_(std::move(aggregation)), backAggregate_(a_.empty()) {}

  std::size_t size() const { return front_.size() + back_.size(); }

  void push(Value value) {
    back_.push_back(std::move(value));
    append(a_, backAggregate_, back_.back());
  }

  /// Evicts the oldest value, which must exist.
  void pop() {
    if (front_.empty()) flip();
    front_.pop_back();
  }

  void clear() {
    front_.clear();
    back_.clear();
    reset(a_, backAggregate_);
  }

  Aggregate aggregate() const { return front_.empty() ? backAggregate_ : a_.combine(front_.back(), backAggregate_); }
  typename A::Output query() const { return a_.finalize(aggregate()); }

 private:
  void flip() {
    front_.reserve(back_.size());
    Aggregate suffix = a_.empty();
    for (auto value = back_.rbegin(); value != back_.rend(); ++value) {
      prepend(a_, *value, suffix);
      front_.push_back(suffix);
    }
    back_.clear();
    reset(a_, backAggregate_);
  }

  [[no_unique_address]] A a_;
  std::vector<Aggregate> front_;
  std::vector<Value> back_;
  Aggregate backAggregate_;
};

}  // namespace windrow
