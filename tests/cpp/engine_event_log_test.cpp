// The log of a window's events, beside a deque, as it grows from one ring into chunks and shrinks again.
#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <deque>
#include <vector>

#include "engine/state/event_log.hpp"
#include "support/peak_memory.hpp"
#include "support/random.hpp"

namespace windrow::test {
namespace {

using engine::EventLog;
using Event = engine::Sample;

class LogBesideDeque {
 public:
  LogBesideDeque(bool hasTimes, bool hasYs, std::size_t length)
      : log_(hasYs ? 2 : 1, hasTimes), hasTimes_(hasTimes), hasYs_(hasYs), random_(length) {}

  /// A random change that keeps the log near `length` events.
  void change(std::size_t length) {
    const std::size_t count = 1 + random_.below(random_.chance(0.3) ? length : 3);
    if (events_.size() > length || random_.chance(0.2)) return pop(std::min(count, events_.size()));
    switch (random_.below(4)) {
      case 0:
        return pushRun(count);
      case 1:
        return pushEach(count);
      case 2:
        return insert();
      default:
        if (!events_.empty()) log_.replaceNewest(events_.back().value = value());
    }
  }

  void expectSame() {
    ASSERT_EQ(log_.size(), events_.size());
    auto expected = events_.begin();
    log_.forEachRun(log_.head(), log_.tail(), [&](const engine::Events& run) {
      for (std::size_t i = 0; i < run.size; ++i, ++expected) {
        const Event event = run.samples({0, hasYs_ ? 1 : 0})[i];
        ASSERT_EQ(std::bit_cast<std::uint64_t>(event.value), std::bit_cast<std::uint64_t>(expected->value));
        ASSERT_TRUE(!hasTimes_ || event.time == expected->time);
        ASSERT_TRUE(!hasYs_ || event.y == expected->y);
      }
    });
    ASSERT_TRUE(expected == events_.end());
    const auto from = events_.begin() + static_cast<std::ptrdiff_t>(random_.below(events_.size() + 1));
    const auto missing =
        std::count_if(from, events_.end(), [](const Event& it) { return engine::isMissing(it.value); });
    std::size_t counted = 0;
    log_.forEachRun(positionOf(from), log_.tail(),
                    [&](const engine::Events& run) { counted += run.samples({}).countMissing(); });
    ASSERT_EQ(counted, static_cast<std::size_t>(missing));
    if (!hasTimes_ || from == events_.end()) return;
    const double time = from->time + random_.wholeBelow(random_.chance(0.5) ? 5 : 2 * events_.size()) - 1;
    ASSERT_EQ(log_.firstLaterThan(time, positionOf(from)), positionOf(laterThan(time, from)));
  }

 private:
  using Place = std::deque<Event>::iterator;

  /// Its y lies two doubles after its value.
  static engine::Events viewOf(const Event& event) { return {&event.value, 2, &event.time, 1, false}; }

  Position positionOf(const Place& place) { return log_.head() + (place - events_.begin()); }
  Place laterThan(double time, const Place& from) {
    return std::ranges::upper_bound(from, events_.end(), time, {}, &Event::time);
  }
  double value() { return random_.chance(0.002) ? engine::missing() : random_.uniform(); }
  Event next() { return events_.emplace_back(Event{value(), now_ += random_.wholeBelow(3), random_.uniform()}); }

  void pushRun(std::size_t count) {
    std::vector<double> values, times, ys;
    for (std::size_t i = 0; i < count; ++i) {
      const Event event = next();
      values.push_back(event.value);
      times.push_back(event.time);
      ys.push_back(event.y);
    }
    const bool complete = std::ranges::none_of(values, engine::isMissing);
    values.insert(values.end(), ys.begin(), ys.end());
    const double room = log_.roomFor(count);
    ASSERT_LE(PeakMemory::of([&] { log_.push({values.data(), count, times.data(), count, complete}); }), room);
  }

  void pushEach(std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      const Event event = next();
      if (log_.tryPush(viewOf(event), 0)) continue;
      log_.push(viewOf(event));
      log_.openRun();
    }
  }

  void insert() {
    const Event event{value(), now_ - random_.wholeBelow(events_.size() + 1), random_.uniform()};
    const Place place = laterThan(event.time, events_.begin());
    log_.insert(positionOf(place), viewOf(event));
    events_.insert(place, event);
  }

  void pop(std::size_t count) {
    events_.erase(events_.begin(), events_.begin() + static_cast<std::ptrdiff_t>(count));
    log_.pop(count);
    if (random_.chance(0.5)) log_.trim();
  }

  EventLog log_;
  std::deque<Event> events_;
  bool hasTimes_;
  bool hasYs_;
  Random random_;
  double now_ = 0;
};

TEST(EventLog, HoldsWhatADequeHolds) {
  for (const int fields : {0, 1, 2, 3}) {
    for (const std::size_t length : {3, 40, 900, 6000}) {
      SCOPED_TRACE(testing::Message() << "fields " << fields << ", length " << length);
      LogBesideDeque pair((fields & 1) != 0, (fields & 2) != 0, length);
      for (int step = 0; step < 300 && !HasFailure(); ++step) {
        pair.change(step / 75 == 2 ? 5 : length);
        pair.expectSame();
      }
    }
  }
}

}  // namespace
}  // namespace windrow::test
