#include "engine/ingest/drain.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "engine/ingest/columns.hpp"
#include "engine/ingest/news.hpp"
#include "engine/series/event_window.hpp"

namespace windrow::engine {

namespace {

// No caller's code runs during a drain, so all streams can share these.
constinit std::array<Slot, kMostAtOnce> noKeys{};
constinit std::array<std::byte*, kMostAtOnce> rowOfEach{};

/// One typed loop for each kind of series. No loop takes an event whose time is NaN for one in order.
class Drain {
 public:
  Drain(const Arrivals& arrivals, Shared& shared, Slots& slots, ByteWriter& news, bool movesNow)
      : shared_(shared),
        settings_(shared.plan.settings),
        slots_(slots),
        news_(news),
        slotOf_(arrivals.slots != nullptr ? arrivals.slots : noKeys.data()),
        given_(arrivals),
        events_(columnsOf(arrivals, shared, slots)),
        followsTime_(settings_.followsTime()),
        hasCounters_(!settings_.counters.empty()),
        movesNow_(movesNow) {}

  void run() {
    const Plan& plan = shared_.plan;
    if (settings_.ratesOverElapsed && !settings_.clockByKey) noteFirstEvent();
    const bool rowsNeedCare = !plan.held.empty() || (settings_.reportsSteps && !plan.spread.empty());
    if (settings_.clockByKey || settings_.decays() || (settings_.keepsRows() && rowsNeedCare)) return oneByOne();
    if (settings_.keepsRows()) return intoRows();
    settings_.keyed ? intoLogs() : intoOneLog();
  }

 private:
  /// Once the window has moved past the first event, it no longer matters.
  void noteFirstEvent() {
    double now = shared_.now;
    for (std::size_t i = 0; i < events_.size && shared_.firstEvent > now - settings_.duration; ++i) {
      const double time = events_.times[i];
      if (time > now) now = time;
      if (time > now - settings_.duration && time < shared_.firstEvent) shared_.firstEvent = time;
    }
  }

  void drop(std::size_t i) {
    shared_.late += 1;
    if (!settings_.reportsDrops) return;
    begin(news_, News::kDrop).f64(slotOf_[i]);
    news_.f64(given_.times[i]);
    for (std::size_t field = 0; field < 2; ++field) {
      const double x = field < settings_.fields ? given_.field(field)[i] : missing();
      news_.f64(isMissing(x) || (settings_.skipsNaN && std::isnan(x)) ? 1 : 0);
      news_.f64(x);
    }
  }

  [[gnu::noinline]] void addOne(std::size_t i) {
    const double time = events_.times[i];
    Series& series = slots_.open(slotOf_[i]);
    double& now = settings_.clockByKey ? series.state()->now : shared_.now;
    if (followsTime_ && movesNow_ && time > now) now = time;
    if ((hasCounters_ && std::isnan(time)) || !series.add(events_.at(i))) {
      drop(i);
    } else if (settings_.clockByKey) {
      series.state()->firstEvent = std::min(series.state()->firstEvent, time);
    }
    slots_.schedule(slotOf_[i]);
  }

  void oneByOne() {
    for (std::size_t i = 0; i < events_.size; ++i) addOne(i);
  }

  /// Runs that are in order are copied whole.
  void intoOneLog() {
    auto& window = static_cast<EventWindow&>(slots_[0]);
    if (!followsTime_ && !hasCounters_) return window.append(events_);
    const Events& events = events_;
    for (std::size_t i = 0, end = 0; i < events.size; i = end) {
      double now = shared_.now;
      if (followsTime_) {
        for (; end < events.size && events.times[end] >= now; ++end) now = events.times[end];
      } else {
        while (end < events.size && !std::isnan(events.times[end])) ++end;
      }
      shared_.now = now;
      end > i ? window.append(events.slice(i, end)) : addOne(end++);
    }
  }

  void intoLogs() {
    const Events events = events_;
    const Slot* slotOf = slotOf_;
    const Slots::Place* places = slots_.places();
    const bool followsTime = followsTime_;
    const bool mayBeLate = followsTime || hasCounters_;
    double now = shared_.now;
    for (std::size_t i = 0; i < events.size; ++i) {
      const double time = events.times[i];
      auto* window = static_cast<EventWindow*>(places[slotOf[i]].series.get());
      bool isInOrder = window != nullptr;
      if (mayBeLate && !(time >= now)) [[unlikely]] {
        isInOrder = isInOrder && followsTime && time >= window->newest() && time > settings_.startFor(now);
      } else if (followsTime) {
        now = time;
      }
      if (isInOrder && window->tryAppend(events, i)) [[likely]] {
        continue;
      }
      shared_.now = now;
      addOne(i);
    }
    shared_.now = now;
  }

  /// Finds the row of each event, and then runs a loop for each accumulator.
  void intoRows() {
    const double* times = events_.times;
    const Slot* slotOf = slotOf_;
    const Slots::Place* places = slots_.places();
    double now = shared_.now;
    double openFrom = slots_.openCellFrom;
    for (std::size_t i = 0, size = events_.size; i < size; ++i) {
      const double time = times[i];
      // Equal times are common, and `>` would make the processor guess wrong at each.
      if (time >= now) now = time;
      const Slots::Place& place = places[slotOf[i]];
      if (time >= openFrom && now < place.rowUntil) [[likely]] {
        rowOfEach[i] = place.row;
        if (pastCell_.isLatest) [[unlikely]] {
          leavePastCell(i);
        }
        continue;
      }
      shared_.now = now;
      findRow(i);
      openFrom = slots_.openCellFrom;
    }
    shared_.now = now;
    appendUpTo(events_.size);
  }

  [[gnu::noinline]] void findRow(std::size_t i) {
    const Slot slot = slotOf_[i];
    const double time = events_.times[i];
    if (pastCell_.isLatest && pastCell_.slot == slot && time >= pastCell_.from && time < pastCell_.to) {
      rowOfEach[i] = rowOfEach[i - 1];
      return;
    }
    Series& series = slots_.open(slot);
    Series::Cell cell{};
    if (!std::isnan(time)) {
      // Without keys, the events that wait all have one row.
      if (!settings_.keyed || series.mayMoveRows()) appendUpTo(i);
      cell = series.cellFor(time);
    }
    Slots::Place& place = slots_.places()[slot];
    pastCell_ = {cell.row != nullptr && cell.to <= shared_.now, slot, cell.from, cell.to};
    if (cell.row == nullptr) {
      appendUpTo(i);
      appended_ = i + 1;
      drop(i);
    } else {
      rowOfEach[i] = cell.row->data();
      if (cell.to > shared_.now) {
        place.row = rowOfEach[i];
        place.rowUntil = cell.to;
        slots_.openCellFrom = cell.from;
      }
    }
    slots_.schedule(slot);
  }

  [[gnu::noinline]] void leavePastCell(std::size_t i) {
    pastCell_.isLatest = false;
    if (!settings_.keyed) appendUpTo(i);
  }

  void appendUpTo(std::size_t end) {
    const std::size_t from = std::exchange(appended_, end);
    if (from == end) return;
    if (settings_.keyed) return shared_.plan.rows.appendEach(&rowOfEach[from], events_.slice(from, end));
    shared_.plan.rows.append(rowOfEach[from], events_.slice(from, end));
  }

  /// A backlog comes many events to a cell, which only the event before is asked about.
  struct PastCell {
    /// Whether that event went to a cell that `now` has left.
    bool isLatest = false;
    Slot slot;
    double from;
    double to;
  };

  Shared& shared_;
  const Settings& settings_;
  Slots& slots_;
  ByteWriter& news_;
  const Slot* slotOf_;
  const Arrivals& given_;
  /// What the series get.
  Events events_;
  bool followsTime_;
  bool hasCounters_;
  bool movesNow_;
  std::size_t appended_ = 0;
  PastCell pastCell_{};
};

}  // namespace

void addToSeries(const Arrivals& arrivals, Shared& shared, Slots& slots, ByteWriter& news, bool movesNow) {
  Drain(arrivals, shared, slots, news, movesNow).run();
}

}  // namespace windrow::engine
