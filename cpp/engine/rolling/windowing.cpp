#include "engine/rolling/windowing.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/kernels/over_ranges.hpp"
#include "engine/kernels/range_runner.hpp"
#include "engine/rolling/window_bounds.hpp"
#include "engine/rolling/window_counts.hpp"
#include "engine/state/columns.hpp"

namespace windrow::engine {
namespace {

bool follows(const Request& request) {
  const Accumulator* accumulator = request.statistic->accumulator;
  return accumulator != nullptr && accumulator->overRanges == nullptr;
}

class Windowing final : public RowMethod {
 public:
  Windowing(const Plan& plan, const Table& table, std::size_t batchSize)
      : plan_(plan),
        table_(table),
        bounds_(plan.settings, table, batchSize),
        values_(false, batchSize),
        pairs_(true, countsPairs() ? batchSize : 0),
        scans_(batchSize, table.rows.size),
        longestSpan_(std::min(table.rows.size, 2 * RangeRunner::kLongestWindow)),
        stacks_(new std::unique_ptr<kernels::RangeStacks>[plan.accumulators.size()]) {
    if (plan.hasTrackers) trackers_.makeAll(plan);
  }

  void roll(std::size_t from, std::size_t to, BatchResults results) override {
    ranges_ = bounds_.find(from, to);
    results_ = results;
    values_.count(table_.rows, ranges_);
    const bool canScan = plan_.has(kHasKernel) && startScans();
    rollFlat(nullptr, 0);
    for (std::size_t column = 0; column < plan_.accumulators.size(); ++column) {
      const Accumulator* accumulator = plan_.accumulators[column];
      if (accumulator->overRanges != nullptr && !(canScan && scan(accumulator))) rollFlat(accumulator, column);
    }
    for (const Request& request : plan_.wanted()) {
      if ((request.statistic->traits & kNeedsDuration) == 0 || follows(request)) continue;
      table_.forEachRun(from, to,
                        [&](const Table::Run& run) { divideRates(run, resultsOf(request) + (run.from - from)); });
    }
    if (trackers_) table_.forEachRun(from, to, [&](const Table::Run& run) { follow(run, from); });
    if (plan_.settings.minCount > 0) blankShortWindows();
  }

 private:
  bool countsPairs() const { return plan_.has(kTakesPairs) && plan_.settings.minCount > 0; }
  double* resultsOf(const Request& request) const {
    return results_[static_cast<std::size_t>(&request - plan_.requests.data())];
  }

  bool startScans() {
    const Events& rows = table_.rows;
    const std::size_t span = ranges_.tails[ranges_.count - 1] - ranges_.heads[0];
    if (values_.most() > RangeRunner::kLongestWindow || span > longestSpan_) return false;
    if (!rows.complete && !present_) present_ = uninitialized<double>(longestSpan_ + 1);
    scans_.start({rows.complete ? rows.values : present_.get(),
                  rows.complete ? ranges_ : values_.closeUp(rows, ranges_, present_.get()), values_.counts(),
                  values_.most()});
    return true;
  }

  /// Whether kernels gave all the statistics of this accumulator.
  bool scan(const Accumulator* accumulator) {
    return std::all_of(plan_.requests.begin(), plan_.requests.end(), [&](const Request& request) {
      const kernels::Kernel* kernel = request.statistic->kernel;
      return request.statistic->accumulator != accumulator ||
             (kernel != nullptr && kernel->scan != nullptr && scans_.run(*kernel, plan_.settings, resultsOf(request)));
    });
  }

  /// With no accumulator, gives the statistics that need only a count.
  [[gnu::noinline]] void rollFlat(const Accumulator* accumulator, std::size_t column) {
    constexpr std::size_t kRoom = 1024;
    std::array<double, kRoom> aggregates;
    const std::size_t doubles = accumulator != nullptr ? accumulator->overRanges->doubles : 0;
    if (doubles > 0 && !stacks_[column])
      stacks_[column] = std::make_unique<kernels::RangeStacks>(*accumulator->overRanges);
    const std::size_t step = kRoom / std::max<std::size_t>(doubles, 1);
    for (std::size_t from = 0; from < ranges_.count; from += step) {
      const std::size_t count = std::min(step, ranges_.count - from);
      if (doubles > 0)
        stacks_[column]->run(table_.rows, {ranges_.heads + from, ranges_.tails + from, count}, aggregates.data());
      const double* counts = values_.counts() + from;
      for (const Request& request : plan_.requests) {
        if (request.statistic->accumulator != accumulator) continue;
        double* out = resultsOf(request) + from;
        // Rates come out as totals, which `divideRates` finishes.
        Reading reading{0, 1};
        for (std::size_t i = 0; i < count; ++i) {
          reading.count = counts[i];
          out[i] = request.statistic->finalize(&aggregates[i * doubles], request, reading);
        }
      }
    }
  }

  /// A window covers no time before its group's first row, or after its last.
  void divideRates(const Table::Run& run, double* totals) const {
    const Settings& settings = plan_.settings;
    const double* times = table_.rows.times;
    const double first = times[run.groupBegin];
    const double last = times[run.groupEnd - 1];
    const double reach = settings.centered ? settings.duration / 2 : 0;
    for (std::size_t row = run.from; row < run.to; ++row) {
      const double covered =
          std::min(reach, last - times[row]) + std::min(settings.duration - reach, times[row] - first);
      *totals++ /= settings.rateDivisor(settings.duration, covered) / 1000;
    }
  }

  void follow(const Table::Run& run, std::size_t firstOfBatch) {
    const Events& rows = table_.rows;
    if (run.from == run.groupBegin) {
      if (tail_ > head_) trackers_.evict(plan_, rows.slice(head_, tail_));
      head_ = tail_ = run.from;
      window_ = {};
    }
    const bool gapsEndHolds = plan_.settings.valuesGoStale();
    for (std::size_t row = run.from; row < run.to; ++row) {
      const std::size_t i = row - firstOfBatch;
      const std::size_t head = ranges_.heads[i];
      const std::size_t tail = ranges_.tails[i];
      if (tail > tail_) trackers_.insert(plan_, rows.slice(tail_, tail));
      if (head > head_) trackers_.evict(plan_, rows.slice(head_, head));
      for (std::size_t left = head_; plan_.has(kHoldsLastValue) && left < head; ++left) {
        if (gapsEndHolds || !isMissing(rows.values[left])) window_.before = {rows.values[left], rows.times[left]};
      }
      head_ = head;
      tail_ = tail;
      window_.count = values_.counts()[i];
      window_.now = bounds_.endOf(row);
      window_.start = window_.now - plan_.settings.duration;
      window_.newest = tail > head ? rows.values[tail - 1] : missing();
      if (plan_.min != nullptr) window_.min = resultsOf(*plan_.min)[i];
      if (plan_.max != nullptr) window_.max = resultsOf(*plan_.max)[i];
      for (const Request& request : plan_.wanted()) {
        if (follows(request)) resultsOf(request)[i] = trackers_[request.column]->read(request, window_);
      }
    }
  }

  void blankShortWindows() {
    if (countsPairs()) pairs_.count(table_.rows, ranges_);
    const double minCount = plan_.settings.minCount;
    for (const Request& request : plan_.wanted()) {
      const double* counts = ((request.statistic->traits & kTakesPairs) != 0 ? pairs_ : values_).counts();
      double* out = resultsOf(request);
      for (std::size_t i = 0; i < ranges_.count; ++i) {
        if (counts[i] < minCount) out[i] = kNaN;
      }
    }
  }

  const Plan& plan_;
  const Table& table_;
  WindowBounds bounds_;
  WindowCounts values_;
  WindowCounts pairs_;
  RangeRunner scans_;
  std::size_t longestSpan_;
  std::unique_ptr<double[]> present_;
  /// For each accumulator, made when it is first needed.
  std::unique_ptr<std::unique_ptr<kernels::RangeStacks>[]> stacks_;

  /// Of the batch in hand.
  rolling::Ranges ranges_{};
  BatchResults results_{};

  /// Empty if no statistic follows each value. They hold the rows [head_, tail_).
  Columns trackers_;
  std::size_t head_ = 0;
  std::size_t tail_ = 0;
  Reading window_{};
};

}  // namespace

std::unique_ptr<RowMethod> makeWindowing(const Plan& plan, const Table& table, std::size_t batchSize) {
  return std::make_unique<Windowing>(plan, table, batchSize);
}

}  // namespace windrow::engine
