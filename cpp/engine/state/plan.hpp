#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "engine/schema/program.hpp"
#include "engine/state/row.hpp"

namespace windrow::engine {

/// Turns a list of statistics into the accumulators that they need, each once. All keys of a stream share one plan.
class Plan {
 public:
  /// The fields of one column that others depend on. Each is null unless planned.
  struct Basics {
    const Field* missing = nullptr;
    const Field* sum = nullptr;
    const Field* min = nullptr;
    const Field* max = nullptr;
    /// Its aggregate starts as a `Timed` does.
    const Field* last = nullptr;
    /// Whether its values are the codes of items that are told apart.
    bool hasExactItems = false;
  };

  Plan(Settings chosen, Catalog catalog);
  Plan(const Plan&) = delete;
  Plan& operator=(const Plan&) = delete;

  bool has(Trait trait) const { return (traits_ & trait) != 0; }
  /// For statistics that are chosen at a question. The plan must have their accumulators.
  std::vector<Request> requestsFor(std::span<const Wanted> chosen) const;
  /// The fields that these read, and with `withFlat` all the flat ones.
  RowLayout layoutFor(std::span<const Request> asked, bool withFlat = false) const;

  const Settings settings;
  Program readingProgram;
  Program columnProgram;
  Program stepProgram;

  /// The settings' columns; then for each counter whose rises are spread, the time of its reading before; then any
  /// order of arrival.
  std::size_t columns;
  /// By counter. This and the next are -1 where there is no such column.
  std::vector<int> sinceColumns;
  int arrivalColumn = Inputs::kNone;
  bool storesTimes = false;
  /// Whether events come with times.
  bool takesTimes = false;
  /// Whether the columns are other than the fields as they come.
  bool derivesColumns = false;

  /// What the caller asked for, in order.
  std::vector<Request> requests;
  /// In the order of the catalog and then of the columns, so the layout does not depend on the order of the list.
  RowLayout rows;
  RowLayout flatRows;
  RowLayout stretchRows;
  /// The fields whose values hold, and those whose rises are spread.
  std::vector<Field> held;
  std::vector<Field> spread;
  /// By column.
  std::vector<Basics> basics;
  /// Under decay, where there are no fields: what is averaged, values before pairs.
  std::vector<Inputs> decayed;

  /// For `tryReadStacks`: a bit for each wanted statistic by its index in the catalog, and where its result and its
  /// follower are. There are no bits unless all are flat, of the first column, and of instants.
  struct Place {
    std::uint16_t result;
    std::uint16_t field;
  };
  std::uint64_t everyStatistic = 0;
  std::array<Place, 64> placeOf{};

  bool hasTrackers = false;
  /// Whether any follower must be told of each event as it comes and goes.
  bool hasEagerFollowers = false;

 private:
  friend class SharedPlan;

  /// What a `Wanted` comes to in this plan.
  struct Resolved {
    const Statistic* statistic;
    Inputs inputs;
    Accumulator::Buckets buckets;
  };

  const Statistic* find(std::string_view name, Statistic::Variant variant) const;
  const Statistic& variantFor(const Wanted& wanted) const;
  Resolved resolve(const Wanted& wanted) const;
  const Field* fieldOf(const Accumulator* accumulator, Inputs inputs, Accumulator::Buckets buckets = {}) const;
  void addColumns();
  void addFields();
  void place(const Accumulator& accumulator, Inputs inputs, Accumulator::Buckets buckets);
  void findBasics();
  void addDecayed();
  void placeResults();

  Catalog catalog_;
  std::vector<std::unique_ptr<Part>> parts_;
  unsigned traits_ = 0;
  std::size_t owners_ = 0;
};

/// Throws unless the code is empty, or that of a program with at most so many inputs.
Program parseProgram(std::span<const double> code, std::size_t inputs);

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
