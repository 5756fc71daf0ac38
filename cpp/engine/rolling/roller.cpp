#include "engine/rolling/roller.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/base/missing.hpp"
#include "engine/rolling/decaying.hpp"
#include "engine/rolling/windowing.hpp"
#include "windrow/aggregations/counter.hpp"

namespace windrow::engine {
namespace {

/// A batch's bounds, totals and results should stay in the cache together.
std::size_t batchSizeFor(const Plan& plan, std::size_t rowCount) {
  return std::min<std::size_t>(rowCount, plan.requests.size() > 16 ? 1024 : 4096);
}

}  // namespace

Roller::Roller(const Settings& settings, Catalog catalog, std::size_t rowCount, std::size_t groupCount, bool hasTimes)
    : plan_(settings, catalog),
      rowsAtOnce_(batchSizeFor(plan_, rowCount)),
      values_(uninitialized<double>(rowCount)),
      times_(uninitialized<double>(hasTimes ? rowCount : 0)),
      ys_(uninitialized<double>(plan_.has(kTakesPairs) ? rowCount : 0)),
      groupEnds_(uninitialized<std::uint32_t>(groupCount)),
      results_(uninitialized<double>((rowsAtOnce_ + 1) * plan_.requests.size())),
      table_{{values_.get(), times_.get(), ys_.get(), rowCount, false}, groupEnds_.get(), groupCount},
      method_(settings.decays() ? makeDecaying(plan_, table_) : makeWindowing(plan_, table_, rowsAtOnce_)) {}

const void* Roller::input(std::size_t column) const {
  return std::array<const void*, 5>{values_.get(), times_.get(), ys_.get(), groupEnds_.get(), &kMissingBits}[column];
}

void Roller::start() {
  const Settings& settings = plan_.settings;
  Events& rows = table_.rows;
  if (ys_ && settings.skipsNaN) markMissing(ys_.get(), rows.size, true);
  rows.complete = markMissing(values_.get(), rows.size, settings.skipsNaN) && !settings.counter;
  if (settings.counter) turnReadingsIntoRises();
}

/// The caller has taken out the late readings. A NaN is passed on, and is no reading to rise from.
void Roller::turnReadingsIntoRises() {
  const double staleAfter = plan_.settings.staleAfter;
  table_.forEachRun(0, table_.rows.size, [&](const Table::Run& group) {
    Timed last{kNaN, 0};
    for (std::size_t row = group.from; row < group.to; ++row) {
      const Timed reading{values_[row], times_ ? times_[row] : 0};
      if (std::isnan(reading.value)) continue;
      const bool isFirst = std::isnan(last.value) || reading.time - last.time >= staleAfter;
      values_[row] = isFirst ? missing() : riseOf(last.value, reading.value);
      last = reading;
    }
  });
}

void Roller::roll(std::size_t rows) {
  method_->roll(row_, row_ + rows, columns());
  row_ += rows;
}

}  // namespace windrow::engine
