// How events reach their series: in order of arrival, in one typed loop for each kind of series.
#include <algorithm>
#include <array>
#include <cmath>

#include "engine/base/missing.hpp"
#include "engine/stream/stream.hpp"
#include "windrow/aggregations/counter.hpp"

namespace windrow::engine {
namespace {

// No caller's code runs during a drain, so all streams can share these.
constinit std::array<Slot, Stream::kMostAtOnce> noKeys{};
constinit std::array<std::byte*, Stream::kMostAtOnce> rowOfEach{};
constinit std::array<double, Stream::kMostAtOnce> rises{};
constinit std::array<double, Stream::kMostAtOnce> timesOfRises{};

}  // namespace

class Stream::Drain {
 public:
  Drain(Stream& stream, const Arrivals& arrivals)
      : stream_(stream),
        shared_(stream.shared_),
        settings_(stream.settings()),
        slots_(stream.slots_),
        slotOf_(settings_.keyed && arrivals.slots != nullptr ? arrivals.slots : noKeys.data()),
        given_(arrivals),
        events_{arrivals.values, arrivals.times, arrivals.ys, arrivals.size,
                markMissing(arrivals.values, arrivals.size, settings_.skipsNaN)} {
    if (settings_.skipsNaN && shared_.plan.has(kTakesPairs)) markMissing(arrivals.ys, arrivals.size, true);
  }

  void run() {
    if (settings_.counter) turnReadingsIntoRises();
    if (settings_.ratesOverElapsed) noteFirstEvent();
    if (settings_.keepsRows()) return intoRows();
    if (!stream_.keepsEvents_) return oneByOne();
    settings_.keyed ? intoLogs() : intoOneLog();
  }

 private:
  /// A reading that is late gets a time of NaN, which no loop below takes for one in order.
  void turnReadingsIntoRises() {
    const Events given = events_;
    const double staleAfter = settings_.staleAfter;
    bool complete = given.complete;
    for (std::size_t i = 0; i < given.size; ++i) {
      Timed& last = slots_.lastReading(slotOf_[i]);
      const double reading = given.values[i];
      const double time = given.times[i];
      const bool isNewer = time > last.time || (time == last.time && stream_.tiesGoByArrival);
      timesOfRises[i] = isNewer ? time : kNaN;
      rises[i] = reading;
      if (!isNewer || std::isnan(reading)) [[unlikely]] {
        continue;
      }
      rises[i] = riseOf(last.value, reading);
      if (last.time == -kInfinity || time >= last.time + staleAfter) [[unlikely]] {
        rises[i] = missing();
        complete = false;
      }
      last = {reading, time};
    }
    events_ = {rises.data(), timesOfRises.data(), given.ys, given.size, complete};
  }

  /// Once the window has moved past the first event, it no longer matters.
  void noteFirstEvent() {
    double now = shared_.now;
    for (std::size_t i = 0; i < events_.size && shared_.firstEvent > now - settings_.duration; ++i) {
      const double time = events_.times[i];
      if (time > now) now = time;
      if (time > now - settings_.duration) shared_.firstEvent = std::min(shared_.firstEvent, time);
    }
  }

  void drop(std::size_t i) {
    shared_.late += 1;
    if (stream_.listsDrops) stream_.drops.push_back({slotOf_[i], {given_.values[i], given_.times[i], given_.ys[i]}});
  }

  [[gnu::noinline]] void addOne(std::size_t i) {
    const Event event = events_[i];
    if (stream_.followsTime_ && event.time > shared_.now) shared_.now = event.time;
    Series& series = slots_.open(slotOf_[i]);
    if ((settings_.counter && std::isnan(event.time)) || !series.add(event)) drop(i);
    slots_.schedule(slotOf_[i]);
  }

  void oneByOne() {
    for (std::size_t i = 0; i < events_.size; ++i) addOne(i);
  }

  /// Runs that are in order are copied whole.
  void intoOneLog() {
    EventWindow& window = *stream_.eventWindow(0);
    const bool followsTime = stream_.followsTime_;
    if (!followsTime && !settings_.counter) return window.append(events_);
    const Events& events = events_;
    for (std::size_t i = 0, end = 0; i < events.size; i = end) {
      double now = shared_.now;
      if (followsTime) {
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
    const bool followsTime = stream_.followsTime_;
    const bool mayBeLate = followsTime || settings_.counter;
    double now = shared_.now;
    for (std::size_t i = 0; i < events.size; ++i) {
      const Event event{events.values[i], events.times[i], events.ys[i]};
      auto* window = static_cast<EventWindow*>(places[slotOf[i]].series.get());
      bool isInOrder = window != nullptr;
      if (mayBeLate && !(event.time >= now)) [[unlikely]] {
        isInOrder = isInOrder && followsTime && event.time >= window->newest() && event.time > settings_.startFor(now);
      } else if (followsTime) {
        now = event.time;
      }
      if (isInOrder && window->tryAppend(event)) [[likely]] {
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
    double openFrom = stream_.openCellFrom_;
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
      openFrom = stream_.openCellFrom_;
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
      if (!settings_.keyed || series.mayMoveRows(time)) appendUpTo(i);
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
        stream_.openCellFrom_ = cell.from;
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

  Stream& stream_;
  Shared& shared_;
  const Settings& settings_;
  Slots& slots_;
  const Slot* slotOf_;
  const Arrivals& given_;
  /// What the series get.
  Events events_;
  std::size_t appended_ = 0;
  PastCell pastCell_{};
};

void Stream::take(const Arrivals& arrivals) {
  const heap::Usage::Scope scope(usage_, &reservation_);
  Drain(*this, arrivals).run();
  if (followsTime_ && settings().keyed) expireDue();
}

void Stream::drain(const double* end, double now) {
  if (end != inbox_.next()) take(inbox_.takeUpTo(end));
  if (now > shared_.now || slots_.deadlines().nextDeadline() <= shared_.now) advance(now);
}

}  // namespace windrow::engine
