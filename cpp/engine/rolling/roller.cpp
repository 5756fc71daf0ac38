#include "engine/rolling/roller.hpp"

#include <algorithm>
#include <cmath>

#include "engine/base/missing.hpp"
#include "engine/rolling/decaying.hpp"
#include "engine/rolling/windowing.hpp"
#include "engine/series/key_state.hpp"

namespace windrow::engine {
namespace {

/// A batch's bounds, totals and results should stay in the cache together.
std::size_t batchSizeFor(const Plan& plan, std::size_t rowCount) {
  return std::min<std::size_t>(rowCount, plan.requests.size() > 16 ? 1024 : 4096);
}

/// A sketch's estimate is clamped to the extremes of its window, which are rolled beside it.
Settings withExtremes(Settings settings, Catalog catalog) {
  const auto isClamped = [&](const Wanted& it) { return catalog[it.statistic].has(kIsClampedToExtremes); };
  if (std::ranges::none_of(settings.wanted, isClamped)) return settings;
  for (const std::string_view name : {"min", "max"}) {
    settings.wanted.push_back(
        {static_cast<std::size_t>(std::ranges::find(catalog, name, &Statistic::name) - catalog.begin())});
  }
  return settings;
}

bool hasLows(const Settings& settings) { return !settings.counters.empty() && settings.counters[0].low >= 0; }

}  // namespace

Roller::Roller(const Settings& settings, Catalog catalog, std::size_t rowCount, std::size_t groupCount, bool hasTimes)
    : plan_(withExtremes(settings, catalog), catalog),
      rowsAtOnce_(batchSizeFor(plan_, rowCount)),
      values_(uninitialized<double>(rowCount)),
      times_(uninitialized<double>(hasTimes ? rowCount : 0)),
      ys_(uninitialized<double>(plan_.has(kTakesPairs) ? rowCount : 0)),
      lows_(uninitialized<double>(hasLows(settings) ? rowCount : 0)),
      since_(uninitialized<double>(plan_.spread.empty() ? 0 : rowCount)),
      groupEnds_(uninitialized<std::uint32_t>(groupCount)),
      results_(uninitialized<double>((rowsAtOnce_ + 1) * plan_.requests.size())),
      table_{{values_.get(), times_.get(), ys_.get(), rowCount, false}, since_.get(), groupEnds_.get(), groupCount},
      method_(settings.decays() ? makeDecaying(plan_, table_) : makeWindowing(plan_, table_, rowsAtOnce_)) {}

std::size_t Roller::start() {
  const Settings& settings = plan_.settings;
  Samples& rows = table_.rows;
  if (ys_ && settings.skipsNaN) markMissing(ys_.get(), rows.size, true);
  rows.complete = markMissing(values_.get(), rows.size, settings.skipsNaN) && settings.counters.empty();
  if (settings.counters.empty()) return rows.size;
  if (times_) removeLateReadings();
  turnReadingsIntoRises();
  return rows.size;
}

/// A reading that is no newer than the last is late, and a window drops it. So its row has the results of the row
/// before.
void Roller::removeLateReadings() {
  resultRows_ = uninitialized<std::uint32_t>(table_.rows.size);
  std::uint32_t kept = 0;
  for (std::uint32_t group = 0, row = 0; group < table_.groupCount; groupEnds_[group++] = kept) {
    for (double last = -kInfinity; row < groupEnds_[group]; ++row) {
      const bool isReading = !std::isnan(values_[row]);
      if (!isReading || times_[row] > last) {
        if (isReading) last = times_[row];
        for (double* column : {values_.get(), times_.get(), ys_.get(), lows_.get()}) {
          if (column != nullptr) column[kept] = column[row];
        }
        ++kept;
      }
      resultRows_[row] = kept - 1;
    }
  }
  table_.rows.size = kept;
}

/// A NaN is passed on, and is no reading to rise from.
void Roller::turnReadingsIntoRises() {
  const Settings& settings = plan_.settings;
  table_.forEachRun(0, table_.rows.size, [&](const Table::Run& group) {
    KeyState::LastReading last;
    for (std::size_t row = group.from; row < group.to; ++row) {
      const double time = times_ ? times_[row] : 0;
      if (since_) since_[row] = time;
      if (std::isnan(values_[row])) continue;
      const CounterReading reading{values_[row], lows_ ? lows_[row] : 0};
      const double before = last.time;
      values_[row] = last.riseTo(reading, time, settings.counters[0].rule, settings.staleAfter);
      if (since_ && !isMissing(values_[row])) since_[row] = before;
    }
  });
}

void Roller::roll(std::size_t rows) {
  method_->roll(row_, row_ + rows, columns());
  row_ += rows;
}

}  // namespace windrow::engine
