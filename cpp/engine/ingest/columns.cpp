#include "engine/ingest/columns.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "engine/base/missing.hpp"
#include "engine/statistics/ordered_ends.hpp"

namespace windrow::engine {

namespace {

// No caller's code runs during a drain, so all streams can share these.
constinit std::array<double, kDoublesAtOnce> scratch{};
constinit std::array<const double*, kMaxColumns> programInputs{};
constinit std::array<double*, kMaxColumns> programOutputs{};

std::size_t scratchColumnsOf(const Plan& plan) {
  return plan.columns + plan.readingProgram.outputs() + plan.settings.counters.size() + 1;
}

/// The scratch has the stored columns, then the readings, the rises and the times.
class Deriver {
 public:
  Deriver(const Arrivals& arrivals, Shared& shared, Slots& slots)
      : given_(arrivals),
        shared_(shared),
        plan_(shared.plan),
        settings_(plan_.settings),
        slots_(slots),
        times_(arrivals.times) {}

  Events run() {
    for (std::size_t i = 0; i < settings_.fields; ++i) programInputs[i] = given_.field(i);
    if (!plan_.readingProgram.empty()) runProgram(plan_.readingProgram, plan_.columns);
    for (std::size_t i = 0; i < settings_.counters.size(); ++i) takeReadings(i);
    if (plan_.columnProgram.empty()) {
      for (std::size_t i = 0; i < settings_.columns; ++i) copy(sourceOf(i), column(i));
    } else {
      runProgram(plan_.columnProgram, 0);
    }
    if (plan_.arrivalColumn >= 0) numberArrivals(column(plan_.arrivalColumn));
    const bool complete = markMissing(column(0), settings_.columns * given_.size, settings_.skipsNaN);
    return {column(0), given_.size, times_, given_.size, complete};
  }

 private:
  double* column(std::size_t index) const { return scratch.data() + index * given_.size; }
  double* risesOf(std::size_t counter) const {
    return column(plan_.columns + plan_.readingProgram.outputs() + counter);
  }
  const double* readingsOf(int index) const {
    return plan_.readingProgram.empty() ? given_.field(index) : column(plan_.columns + index);
  }
  const double* sourceOf(std::size_t field) const {
    const bool isReading = !settings_.counters.empty() && settings_.counters[0].reading == static_cast<int>(field);
    return isReading ? risesOf(0) : given_.field(field);
  }

  void copy(const double* from, double* to) const {
    // A copy of memory is a call out of WebAssembly, which one event does not repay.
    if (given_.size == 1) {
      *to = *from;
    } else {
      std::copy_n(from, given_.size, to);
    }
  }

  void runProgram(const Program& program, std::size_t firstColumn) const {
    for (std::size_t i = 0; i < program.outputs(); ++i) programOutputs[i] = column(firstColumn + i);
    program.run(programInputs.data(), programOutputs.data(), given_.size);
  }

  void numberArrivals(double* arrivals) const {
    const double first = shared_.arrivals * Arrival::kSources;
    constexpr auto kStep = static_cast<int>(Arrival::kSources);
    for (int i = 0, size = static_cast<int>(given_.size); i < size; ++i) arrivals[i] = first + i * kStep;
    shared_.arrivals += static_cast<double>(given_.size);
  }

  void takeReadings(std::size_t index) {
    const Settings::Counter& counter = settings_.counters[index];
    const double* readings = readingsOf(counter.reading);
    const double* lows = counter.low >= 0 ? readingsOf(counter.low) : nullptr;
    double* rises = risesOf(index);
    double* since = plan_.sinceColumns[index] >= 0 ? column(plan_.sinceColumns[index]) : nullptr;
    programInputs[settings_.fields + index] = rises;
    for (std::size_t i = 0; i < given_.size; ++i) {
      KeyState::LastReading& last = slots_.open(given_.slotAt(i)).state()->readings[index];
      const double time = given_.times[i];
      // A NaN is passed on, and is no reading to rise from.
      const bool isReading = !std::isnan(readings[i]);
      rises[i] = isReading ? missing() : readings[i];
      if (since != nullptr) since[i] = time;
      if (!(time > last.time || (time == last.time && shared_.tiesGoByArrival))) [[unlikely]] {
        noteLate(i, isReading);
      } else if (isReading) [[likely]] {
        const CounterReading reading{readings[i], lows != nullptr && !std::isnan(lows[i]) ? lows[i] : 0};
        const double before = last.time;
        rises[i] = last.riseTo(reading, time, counter.rule, settings_.staleAfter);
        if (since != nullptr && !isMissing(rises[i])) since[i] = before;
      }
    }
  }

  void noteLate(std::size_t i, bool isReading) {
    if (settings_.keepsLateReadings) {
      shared_.lateReadings += isReading ? 1 : 0;
      return;
    }
    double* times = column(scratchColumnsOf(plan_) - 1);
    if (std::exchange(times_, times) != times) copy(given_.times, times);
    times[i] = kNaN;
  }

  const Arrivals& given_;
  Shared& shared_;
  const Plan& plan_;
  const Settings& settings_;
  Slots& slots_;
  const double* times_;
};

}  // namespace

std::size_t eventsAtOnce(const Plan& plan) {
  const std::size_t widest = std::max(plan.settings.fields + 1, plan.derivesColumns ? scratchColumnsOf(plan) : 0);
  return std::min(kMostAtOnce, kDoublesAtOnce / widest);
}

Events columnsOf(const Arrivals& arrivals, Shared& shared, Slots& slots) {
  const Plan& plan = shared.plan;
  if (plan.derivesColumns) return Deriver(arrivals, shared, slots).run();
  bool complete = true;
  for (std::size_t i = 0; i < plan.columns; ++i) {
    complete = markMissing(arrivals.field(i), arrivals.size, plan.settings.skipsNaN) && complete;
  }
  return {arrivals.fields, arrivals.stride, arrivals.times, arrivals.size, complete};
}

}  // namespace windrow::engine
