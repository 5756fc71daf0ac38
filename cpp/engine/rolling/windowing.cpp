#include "engine/rolling/windowing.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/kernels/over_ranges.hpp"
#include "engine/kernels/range_runner.hpp"
#include "engine/rolling/window_bounds.hpp"
#include "engine/rolling/window_counts.hpp"
#include "engine/state/followers.hpp"
#include "engine/statistics/stretches.hpp"

namespace windrow::engine {
namespace {

bool follows(const Request& request) { return request.field != nullptr && !request.field->accumulator->isFlat(); }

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
        stacks_(new std::unique_ptr<kernels::RangeStacks>[plan.rows.fields.size()]) {
    if (plan.hasTrackers) trackers_.makeAll(plan);
  }

  void roll(std::size_t from, std::size_t to, BatchResults results) override {
    ranges_ = bounds_.find(from, to);
    results_ = results;
    firstRow_ = from;
    values_.count(table_.rows, ranges_);
    const bool canScan = plan_.has(kHasKernel) && startScans();
    rollFlat(nullptr);
    for (const Field& field : plan_.rows.fields) {
      if (field.accumulator->overRanges != nullptr && !(canScan && scan(field))) rollFlat(&field);
    }
    for (const Request& request : plan_.requests) {
      if (!request.has(kNeedsDuration) || follows(request)) continue;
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
    const Samples& rows = table_.rows;
    const std::size_t span = ranges_.tails[ranges_.count - 1] - ranges_.heads[0];
    if (values_.most() > RangeRunner::kLongestWindow || span > longestSpan_) return false;
    if (!rows.complete && !present_) present_ = uninitialized<double>(longestSpan_ + 1);
    scans_.start({rows.complete ? rows.values : present_.get(),
                  rows.complete ? ranges_ : values_.closeUp(rows, ranges_, present_.get()), values_.counts(),
                  values_.most()});
    return true;
  }

  /// Whether kernels gave all the statistics of this field.
  bool scan(const Field& field) {
    return std::all_of(plan_.requests.begin(), plan_.requests.end(), [&](const Request& request) {
      const kernels::Kernel* kernel = request.statistic->kernel;
      return request.field != &field ||
             (kernel != nullptr && kernel->scan != nullptr && scans_.run(*kernel, plan_.settings, resultsOf(request)));
    });
  }

  /// With no field, gives the statistics that need only a count.
  [[gnu::noinline]] void rollFlat(const Field* field) {
    constexpr std::size_t kRoom = 1024;
    std::array<double, kRoom> aggregates;
    const std::size_t doubles = field != nullptr ? field->accumulator->overRanges->doubles : 0;
    const bool spreads = field != nullptr && field->accumulator->stretch == Accumulator::kBack;
    Samples rows = table_.rows;
    if (spreads) rows.ys = table_.since;
    if (field != nullptr && !stacks_[field->index]) {
      stacks_[field->index] = std::make_unique<kernels::RangeStacks>(*field->accumulator->overRanges);
    }
    const std::size_t step = kRoom / std::max<std::size_t>(doubles, 1);
    for (std::size_t from = 0; from < ranges_.count; from += step) {
      const std::size_t count = std::min(step, ranges_.count - from);
      if (field != nullptr) {
        stacks_[field->index]->run(rows, {ranges_.heads + from, ranges_.tails + from, count}, aggregates.data());
      }
      if (spreads) settleRises(rows, firstRow_ + from, count, reinterpret_cast<Rises::Aggregate*>(aggregates.data()));
      const double* counts = values_.counts() + from;
      for (const Request& request : plan_.requests) {
        if (request.field != field) continue;
        double* out = resultsOf(request) + from;
        // Rates come out as totals, which `divideRates` finishes.
        ReadContext context{0, 1};
        for (std::size_t i = 0; i < count; ++i) {
          context.count = counts[i];
          out[i] = request.statistic->finalize(&aggregates[i * doubles], request, context);
        }
      }
    }
  }

  Span spanOf(std::size_t row) const {
    const double end = bounds_.endOf(row);
    return {end - plan_.settings.duration, end};
  }

  void settleRises(const Samples& rows, std::size_t first, std::size_t count, Rises::Aggregate* aggregates) {
    // A window that ends with its own row knows of no later reading.
    const bool seesAhead = !ranges_.endsStepByOne && plan_.settings.size == 0;
    table_.forEachRun(first, first + count, [&](const Table::Run& run) {
      for (std::size_t row = run.from; row < run.to; ++row) {
        nextRise_ = std::max<std::size_t>(nextRise_, ranges_.tails[row - firstRow_]);
        while (seesAhead && nextRise_ < run.groupEnd && Rises::isBlank(Rises::unit(rows[nextRise_]))) ++nextRise_;
        const bool hasNext = seesAhead && nextRise_ < run.groupEnd;
        Rises::settle(aggregates[row - first], hasNext ? rows[nextRise_] : Rises::empty().first, spanOf(row));
      }
    });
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

  /// Trackers read no y.
  Events eventsIn(std::size_t from, std::size_t to) const {
    const Samples& rows = table_.rows;
    return Events{rows.values, 0, rows.times != nullptr ? rows.times : rows.values, rows.size, rows.complete}.slice(
        from, to);
  }

  const double* resultsOf(const Field* field) const {
    const auto found = std::ranges::find(plan_.requests, field, &Request::field);
    return field != nullptr && found != plan_.requests.end() ? resultsOf(*found) : nullptr;
  }

  void follow(const Table::Run& run, std::size_t firstOfBatch) {
    const Samples& rows = table_.rows;
    if (run.from == run.groupBegin) {
      if (tail_ > head_) trackers_.evict(plan_, eventsIn(head_, tail_));
      head_ = tail_ = run.from;
      before_ = Holds::kNothing;
    }
    const Holds holds(plan_.settings);
    const double* mins = resultsOf(plan_.basics[0].min);
    const double* maxes = resultsOf(plan_.basics[0].max);
    for (std::size_t row = run.from; row < run.to; ++row) {
      const std::size_t i = row - firstOfBatch;
      const std::size_t head = ranges_.heads[i];
      const std::size_t tail = ranges_.tails[i];
      if (tail > tail_) trackers_.insert(plan_, eventsIn(tail_, tail));
      if (head > head_) trackers_.evict(plan_, eventsIn(head_, head));
      Holds::Aggregate held;
      if (!plan_.held.empty()) {
        for (std::size_t left = head_; left < head; ++left) {
          if (const Timed event{rows.values[left], rows.times[left]}; holds.counts(event)) before_ = event;
        }
        held = static_cast<HoldsFollower*>(trackers_[plan_.held[0].index])->laterThan(-kInfinity, before_);
        holds.settle(held, before_, spanOf(row));
      }
      head_ = head;
      tail_ = tail;
      const ReadContext context{values_.counts()[i], 1, tail > head ? rows.values[tail - 1] : missing(),
                                mins != nullptr ? mins[i] : kNaN, maxes != nullptr ? maxes[i] : kNaN};
      for (const Request& request : plan_.requests) {
        if (!follows(request)) continue;
        resultsOf(request)[i] = request.stretches() ? request.statistic->finalize(&held, request, context)
                                                    : trackers_[request.field->index]->read(request, context);
      }
    }
  }

  void blankShortWindows() {
    if (countsPairs()) pairs_.count(table_.rows, ranges_);
    const double minCount = plan_.settings.minCount;
    for (const Request& request : plan_.requests) {
      const double* counts = (request.has(kTakesPairs) ? pairs_ : values_).counts();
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
  std::size_t firstRow_ = 0;
  /// No row from the end of the last window up to this one has a rise that is spread.
  std::size_t nextRise_ = 0;

  /// Empty if no statistic follows each value. They hold the rows [head_, tail_).
  Followers trackers_;
  std::size_t head_ = 0;
  std::size_t tail_ = 0;
  Timed before_ = Holds::kNothing;
};

}  // namespace

std::unique_ptr<RowMethod> makeWindowing(const Plan& plan, const Table& table, std::size_t batchSize) {
  return std::make_unique<Windowing>(plan, table, batchSize);
}

}  // namespace windrow::engine
