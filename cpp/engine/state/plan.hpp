#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/state/row.hpp"

namespace windrow::engine {

/// Turns a list of statistics into the accumulators that they need, each once. All keys of a stream share one plan.
class Plan {
 public:
  Plan(Settings chosen, Catalog catalog);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  /// What the caller asked for, in order.
  std::span<const Request> wanted() const { return {requests.data(), wantedCount_}; }
  bool has(Trait trait) const { return (traits_ & trait) != 0; }

  /// For statistics that are chosen at a query. The plan must have their accumulators.
  std::vector<Request> requestsFor(std::span<const Settings::Wanted> chosen) const;
  /// The fields of `rows` that these read, and with `withFlat` all the flat ones.
  RowLayout layoutFor(std::span<const Request> asked, bool withFlat = false) const;

  const Settings settings;
  /// The wanted ones, then any that they depend on.
  std::vector<Request> requests;
  /// In the order of the catalog, so the layout does not depend on the order of the list. `rows` has a field for each.
  std::vector<const Accumulator*> accumulators;
  RowLayout rows;
  RowLayout flatRows;
  /// Null unless planned.
  const Request* sum = nullptr;
  const Request* min = nullptr;
  const Request* max = nullptr;
  /// A bit for each wanted statistic, by its index in the catalog, and where its result and its column are.
  struct Place {
    std::uint16_t result;
    std::uint16_t column;
  };
  std::uint64_t everyStatistic = 0;
  std::array<Place, 64> placeOf{};
  bool storesTimes;
  bool hasTrackers = false;
  /// Whether any column must be told of each event as it comes and goes.
  bool hasEagerColumns;

 private:
  friend class SharedPlan;

  void place(const Accumulator& accumulator);

  Catalog catalog_;
  std::vector<std::unique_ptr<Part>> parts_;
  std::size_t wantedCount_;
  unsigned traits_ = 0;
  std::size_t owners_ = 0;
};

/// Owns a plan, together with those that were made just before it with the same settings. A plan is most of what an
/// empty stream takes.
class SharedPlan {
 public:
  SharedPlan(const Settings& settings, Catalog catalog);
  SharedPlan(const SharedPlan&) = delete;
  SharedPlan& operator=(const SharedPlan&) = delete;
  ~SharedPlan();

  const Plan& operator*() const { return *plan_; }

 private:
  Plan* plan_;
};

}  // namespace windrow::engine
