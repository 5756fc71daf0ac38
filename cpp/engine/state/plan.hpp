#pragma once

#include <span>
#include <vector>

#include "engine/state/row.hpp"

namespace windrow::engine {

/// Turns a list of statistics into the accumulators that they need, each once. All keys of a stream share one plan.
class Plan {
 public:
  explicit Plan(const Settings& chosen);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  /// What the caller asked for, in order.
  std::span<const Request> wanted() const { return {requests.data(), settings.wantedCount}; }
  bool has(Trait trait) const { return (traits_ & trait) != 0; }

  const Settings settings;
  /// The wanted ones, then any that they depend on.
  std::vector<Request> requests;
  /// In the order of the catalog, so the layout does not depend on the order of the list.
  std::vector<const Accumulator*> accumulators;
  RowLayout rows;
  /// Null unless planned.
  const Request* sum = nullptr;
  const Request* min = nullptr;
  const Request* max = nullptr;
  /// Whether events need a time, and whether any column must be told of each event as it comes and goes.
  bool storesTimes;
  bool hasEagerColumns = false;

 private:
  void request(const Statistic& statistic, double quantile);
  const Request* find(const Statistic& statistic) const;
  void place(const Accumulator& accumulator);

  unsigned traits_ = 0;
};

}  // namespace windrow::engine
