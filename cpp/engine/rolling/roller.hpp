#pragma once

#include <cstddef>
#include <vector>

#include "engine/state/columns.hpp"

namespace windrow::engine {

/// `rolling` for every statistic and option: takes in all rows, then slides a window's columns along them.
/// Rows come grouped by key, and in time order within a group.
class Roller {
 public:
  static constexpr std::size_t kRowsAtOnce = 1024;

  explicit Roller(const Settings& settings)
      : plan_(settings), columns_(plan_), results_(kRowsAtOnce * settings.wantedCount) {}

  const Plan& plan() const { return plan_; }
  void add(const Events& events) { columns_.log.push(events); }
  /// The rows added before this position belong to earlier groups.
  void endGroupAt(std::size_t position) { groupEnds_.push_back(position); }

  /// Gives the next `rows` results of each statistic, `kRowsAtOnce` apart.
  const double* roll(std::size_t rows);

 private:
  double pairsIn(Position from, Position to) const;
  double countFor(const Request& request) const {
    return (request.statistic->traits & kTakesPairs) != 0 ? pairs_ : columns_.reading().count;
  }
  void moveTo(Position head, Position tail);
  void startGroup();
  void slideTo(Position row);
  void slidePlainlyTo(Position row);

  Plan plan_;
  Columns columns_;
  std::vector<double> results_;
  std::vector<std::size_t> groupEnds_;
  std::size_t nextGroup_ = 0;
  Position groupEnd_ = 0;
  Position row_ = 0;
  /// Whole pairs in the window, which only `minCount` needs.
  bool countsPairs_ = plan_.has(kTakesPairs) && plan_.settings.minCount > 0;
  double pairs_ = 0;
};

}  // namespace windrow::engine
