// Windows of events, beside a sorted list. The sizes reach past the engine's chunks and blocks.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <deque>
#include <set>
#include <string_view>
#include <vector>

#include "support/peak_memory.hpp"
#include "support/reference.hpp"
#include "support/streams.hpp"
#include "windrow/quantile.hpp"

namespace windrow::test {
namespace {

using engine::Settings;
using engine::Stream;

struct Recomputed {
  std::string_view name;
  double (*of)(Values);
};

/// The first four need no times and no column that follows each event.
constexpr auto kRecomputed = std::to_array<Recomputed>({
    {"count", reference::count},
    {"mean", reference::mean},
    {"max", reference::max},
    {"variance", reference::variance},
    {"first", [](Values values) { return values.front(); }},
    {"last", [](Values values) { return values.back(); }},
    {"p", reference::lowerMedian},
    {"distinct", [](Values values) { return static_cast<double>(std::set(values.begin(), values.end()).size()); }},
});

Settings wanting(std::size_t statistics) {
  Settings settings;
  settings.interpolation = static_cast<int>(Interpolation::kLower);
  for (const Recomputed& it : std::span(kRecomputed).first(statistics)) {
    settings.wanted.push_back({statisticNamed(it.name), 0.5});
  }
  return settings;
}

class Model {
 public:
  explicit Model(const Settings& settings) : size_(settings.size), duration_(settings.duration) {}

  void push(const Event& event) {
    const auto precedes = [](const Event& a, const Event& b) { return a.time < b.time; };
    events_.insert(std::upper_bound(events_.begin(), events_.end(), event, precedes), event);
    const double start = duration_ > 0 ? events_.back().time - duration_ : -kInfinity;
    while (events_.front().time <= start || (size_ > 0 && events_.size() > size_)) events_.pop_front();
  }

  void expectSameAs(Stream& stream) const {
    std::vector<double> results(stream.plan().requests.size());
    ASSERT_EQ(stream.window(0).read(everythingOf(stream), results.data()).events, static_cast<double>(events_.size()));
    std::vector<double> values;
    for (const Event& event : events_) {
      if (!engine::isMissing(event.value)) values.push_back(event.value);
    }
    if (values.empty()) return;
    for (std::size_t i = 0; i < results.size(); ++i) {
      ASSERT_TRUE(isClose(results[i], kRecomputed[i].of(values), 1e-12)) << kRecomputed[i].name;
    }
  }

 private:
  std::deque<Event> events_;
  std::size_t size_;
  double duration_;
};

/// Batches of one alternate with long ones, so that reads find the window moved both a little and a lot.
std::size_t batchSize(Random& random, std::size_t length) { return 1 + random.below(random.chance(0.3) ? length : 2); }

void expectWindowFollows(const Settings& settings, std::size_t length) {
  Random random(length);
  Stream stream(settings, engine::catalog(), nowhere());
  Model model(settings);
  double now = 0;
  for (int step = 0; step < 40 && !testing::Test::HasFailure(); ++step) {
    const std::size_t count = batchSize(random, length);
    const bool ordered = settings.duration == 0 || random.chance(0.6);
    const bool complete = random.chance(0.7);
    std::vector<double> values(count);
    std::vector<double> times(count);
    for (std::size_t i = 0; i < count; ++i) {
      now += random.wholeBelow(3);
      times[i] = now - (ordered || random.chance(0.8) ? 0 : random.wholeBelow(2 * length));
      values[i] = complete || random.chance(0.9) ? 1e9 + random.wholeBelow(300) / 8 : engine::missing();
      model.push({values[i], times[i], 0});
    }
    const std::vector<engine::Slot> slots(count);
    stream.prove(stream.roomFor(0, count, ordered), 1);
    take(stream, {values.data(), times.data(), values.data(), slots.data(), count});
    SCOPED_TRACE(step);
    model.expectSameAs(stream);
  }
}

void expectWindowsFollow(bool bySize, bool byDuration) {
  for (const std::size_t length : {1, 12, 300, 5000}) {
    for (const int variant : {0, 1, 2}) {
      SCOPED_TRACE(testing::Message() << "length " << length << ", variant " << variant);
      Settings settings = wanting(kRecomputed.size());
      settings.size = bySize ? length : 0;
      settings.duration = byDuration ? static_cast<double>(length) : 0;
      settings.daba = variant == 1;
      settings.keyed = variant == 2;
      expectWindowFollows(settings, length);
    }
  }
}

TEST(EventWindow, HoldsTheLastEventsBySize) { expectWindowsFollow(true, false); }
TEST(EventWindow, PutsLateEventsInTheirPlaceByDuration) { expectWindowsFollow(false, true); }
TEST(EventWindow, AppliesSizeAndDurationTogether) { expectWindowsFollow(true, true); }

TEST(Inbox, IsDrainedInAnyPiecesWithinItsGrant) {
  PeakMemory::install();
  for (const std::size_t size : {1, 12, 1000, 5000}) {
    SCOPED_TRACE(size);
    Random random(size);
    Settings settings = wanting(4);
    settings.size = size;
    Stream stream(settings, engine::catalog(), nowhere());
    Model model(settings);
    double* cursor = nullptr;
    for (std::size_t step = 0, left = 0; step < 200 && !HasFailure(); ++step) {
      if (left == 0) {
        left = stream.grant(0, true);
        ASSERT_GT(left, 1U);
        cursor = stream.inbox().start();
      }
      for (std::size_t count = batchSize(random, 2 * size); count > 0 && left > 0; --count, --left) {
        const Event event{random.between(1, 2), 0, 0};
        model.push(event);
        cursor = writeToInbox(stream, cursor, 0, event);
      }
      const auto granted = static_cast<double>(stream.grantedBytes());
      ASSERT_LE(PeakMemory::of([&] { stream.drain(cursor, -kInfinity); }), granted);
      model.expectSameAs(stream);
    }
  }
}

/// As the module's reads do. Gives whether the short way served.
bool drainAndRead(Stream& stream, const double* cursor, double now, double* out) {
  const auto tryRead = [&] { return stream.tryRead(cursor, now, 0, stream.plan().everyStatistic, out); };
  if (tryRead()) return true;
  stream.drain(cursor, now);
  if (stream.eventWindow(0)->catchUp(stream.plan().requests) && tryRead()) return true;
  stream.window(0).read(everythingOf(stream), out);
  return false;
}

/// Events are a millisecond apart, so the window holds `length` of them either way.
void expectReadsFollowEachPush(std::size_t length, bool byDuration) {
  SCOPED_TRACE(length);
  Random random(length);
  Settings settings;
  for (const std::string_view name : {"mean", "max", "std"}) settings.wanted.push_back({statisticNamed(name)});
  settings.size = byDuration ? 0 : length;
  settings.duration = byDuration ? static_cast<double>(length) : 0;
  Stream stream(settings, engine::catalog(), nowhere());
  std::vector<double> values;
  double* cursor = nullptr;
  std::size_t shortReads = 0;
  for (std::size_t left = 0; values.size() < 3 * length + 2000; --left) {
    if (left == 0) {
      left = stream.grant(0, true);
      cursor = stream.inbox().start();
    }
    values.push_back(random.between(1, 2));
    const auto now = static_cast<double>(values.size());
    cursor = writeToInbox(stream, cursor, 0, {values.back(), now, 0});
    std::array<double, 3> read{};
    shortReads += drainAndRead(stream, cursor, now, read.data()) ? 1 : 0;
    if (!random.chance(10.0 / static_cast<double>(length))) continue;
    const Values held = Values(values).last(std::min(length, values.size()));
    ASSERT_TRUE(isClose(read[0], reference::mean(held), 1e-15)) << values.size();
    ASSERT_EQ(read[1], reference::max(held)) << values.size();
    ASSERT_TRUE(isClose(read[2], reference::deviation(held), 1e-9)) << values.size();
  }
  EXPECT_GT(shortReads, values.size() / 2);
}

TEST(EventWindow, FollowsReadsAfterEveryPushBySize) {
  for (const std::size_t length : {6, 100, 1024, 4200}) expectReadsFollowEachPush(length, false);
}

TEST(EventWindow, FollowsReadsAfterEveryPushByDuration) {
  for (const std::size_t length : {6, 100, 1024, 4200}) expectReadsFollowEachPush(length, true);
}

}  // namespace
}  // namespace windrow::test
