#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <string_view>
#include <vector>

#include "answers.hpp"
#include "reference.hpp"
#include "trades.hpp"

namespace windrow::test {

/// Keeps every trade, and works out each statistic from its definition.
class TradeModel {
 public:
  struct Record {
    engine::Slot key;
    double time;
    std::array<double, kColumnCount> columns;
    /// For each rise: the time of the reading before.
    std::array<double, 2> since;
  };

  /// The events of a row by time and then by arrival, and the time over which its rises and held values count.
  struct Selection {
    std::vector<engine::Slot> keys;
    engine::Span span;
    std::vector<Record> records;
  };

  explicit TradeModel(engine::Settings settings) : settings_(std::move(settings)) {}

  double now() const { return now_; }
  void advance(double time) { now_ = std::max(now_, time); }

  void push(std::span<const Trade> trades) {
    for (const auto& [key, time, price, quantity, meter, id] : trades) {
      Record record{key, time, {price, quantity, price * quantity, quantity > 4 ? price : kNaN, id, kNaN, kNaN}, {}};
      for (std::size_t counter = 0; counter < 2; ++counter) {
        const double reading = counter == 0 ? meter : price;
        Timed& last = readings_[key][counter].value;
        if (std::isnan(reading) || time <= last.time) continue;
        record.columns[kMeterRise + counter] = counter == 0 && reading < last.value ? reading : reading - last.value;
        record.since[counter] = last.time;
        last = {reading, time};
      }
      records_.insert(std::ranges::upper_bound(records_, time, {}, &Record::time), record);
      advance(time);
    }
  }

  /// Of [from, to).
  Selection within(const std::vector<engine::Slot>& keys, engine::Span span) const {
    return select(keys, span, [&](const Record& it) { return it.time >= span.from && it.time < span.to; });
  }

  /// Of a window, or its `last` part.
  Selection inWindow(const std::vector<engine::Slot>& keys, double last) const {
    const double length = last > 0 ? last : settings_.duration;
    if (settings_.hasPanes()) {
      const double end = (std::floor(now_ / settings_.step) + 1) * settings_.step;
      return within(keys, {end - length, end});
    }
    if (length > 0)
      return select(keys, {now_ - length, now_}, [&](const Record& it) { return it.time > now_ - length; });
    std::array<const Record*, Trade::kKeys> firsts{};
    for (const engine::Slot key : keys) firsts[key] = firstInWindow(key);
    return select(keys, {}, [&](const Record& it) { return &it >= firsts[it.key]; });
  }

  /// Of the row that a question gave for these keys. A history's says which span it is of.
  Selection behind(const AnswerRow& row, const std::vector<engine::Slot>& keys, double last) const {
    return settings_.isHistory() ? within(keys, row.span) : inWindow(keys, last);
  }

  double valueOf(const engine::Wanted& wanted, const Selection& selection) const {
    const std::string_view name = nameOf(wanted);
    if (name == "integral") return integral(wanted.inputs.x, selection);
    if (name == "sum" && wanted.counter >= 0 && settings_.spreadsRises()) return shares(wanted.counter, selection);
    const auto [xs, ys] = samplesOf(wanted, selection);
    if (name == "count" || name == "histogram") return reference::count(xs);
    if (name == "sum") return reference::sum(xs);
    if (name == "distinct") return static_cast<double>(std::set(xs.begin(), xs.end()).size());
    if (xs.empty()) return kNaN;
    if (name == "mean") return reference::mean(xs);
    if (name == "min") return reference::min(xs);
    if (name == "max") return reference::max(xs);
    if (name == "first") return xs.front();
    if (name == "last") return xs.back();
    if (name == "p" || name == "approxP") return reference::lowerMedian(xs);
    if (name == "variance") return reference::variance(xs);
    if (name == "covariance") return reference::covariance(xs, ys);
    EXPECT_EQ(name, "weightedMean");
    return std::inner_product(xs.begin(), xs.end(), ys.begin(), 0.0) / reference::sum(ys);
  }

  void expectRow(const AnswerRow& row, std::span<const engine::Wanted> wanted, const Selection& selection) const {
    ASSERT_EQ(row.events, static_cast<double>(selection.records.size()));
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const engine::Wanted& it = wanted[i];
      const double tolerance = nameOf(it) == "approxP" ? settings_.accuracy * (1 + 1e-9) : 1e-11;
      ASSERT_TRUE(isClose(row.results[i], valueOf(it, selection), tolerance, 1))
          << nameOf(it) << " of " << it.inputs.x << " and " << it.inputs.y << ", in group " << row.group;
      if (it.buckets.empty()) continue;
      std::vector<double> counts(it.buckets.size() + 1);
      const auto [xs, ys] = samplesOf(it, selection);
      for (const double x : xs) {
        counts[std::ranges::count_if(it.buckets, [x](double edge) { return edge < x; })] += 1;
      }
      ASSERT_EQ(row.lists[i], counts);
    }
  }

  static std::string_view nameOf(const engine::Wanted& wanted) { return engine::catalog()[wanted.statistic].name; }

 private:
  struct LastReading {
    Timed value{kNaN, -kInfinity};
  };

  template <class IsIn>
  Selection select(const std::vector<engine::Slot>& keys, engine::Span span, const IsIn& isIn) const {
    Selection selection{keys, {span.from, std::min(span.to, now_)}, {}};
    for (const Record& it : records_) {
      if (std::ranges::count(keys, it.key) > 0 && isIn(it)) selection.records.push_back(it);
    }
    return selection;
  }

  /// By size, or in the open session. It is the end if there is none.
  const Record* firstInWindow(engine::Slot key) const {
    const Record* first = records_.data() + records_.size();
    double next = now_ - settings_.grace;
    std::size_t count = 0;
    for (auto it = records_.rbegin(); it != records_.rend(); ++it) {
      if (it->key != key) continue;
      if (settings_.hasSessions() ? it->time + settings_.gap <= next : count++ == settings_.size) break;
      first = &*it;
      next = it->time;
    }
    return first;
  }

  /// The xs and ys of the events that have both.
  static std::array<std::vector<double>, 2> samplesOf(const engine::Wanted& wanted, const Selection& selection) {
    std::vector<const Record*> records;
    for (const Record& it : selection.records) records.push_back(&it);
    if (wanted.inputs.y == kId) {
      std::ranges::sort(records, {}, [](const Record* it) { return std::pair(it->time, it->columns[kId]); });
    }
    std::array<std::vector<double>, 2> samples;
    for (const Record* it : records) {
      const double x = wanted.inputs.x >= 0 ? it->columns[wanted.inputs.x] : 0;
      const double y = wanted.inputs.y >= 0 ? it->columns[wanted.inputs.y] : 0;
      if (std::isunordered(x, y)) continue;
      samples[0].push_back(x);
      samples[1].push_back(y);
    }
    return samples;
  }

  static double overlap(engine::Span a, engine::Span b) {
    return std::max(std::min(a.to, b.to) - std::max(a.from, b.from), 0.0);
  }

  double shares(int counter, const Selection& selection) const {
    double sum = 0;
    for (const Record& it : records_) {
      const double rise = it.columns[kMeterRise + counter];
      if (std::isnan(rise) || std::ranges::count(selection.keys, it.key) == 0) continue;
      sum += rise * overlap({it.since[counter], it.time}, selection.span) / (it.time - it.since[counter]);
    }
    return sum;
  }

  double integral(int column, const Selection& selection) const {
    double sum = 0;
    for (const engine::Slot key : selection.keys) {
      double until = kInfinity;
      for (auto it = records_.rbegin(); it != records_.rend(); ++it) {
        if (it->key != key || std::isnan(it->columns[column])) continue;
        sum += it->columns[column] * overlap({it->time, until}, selection.span);
        until = it->time;
      }
    }
    return sum / 1000;
  }

  engine::Settings settings_;
  std::vector<Record> records_;
  std::array<std::array<LastReading, 2>, Trade::kKeys> readings_;
  double now_ = -kInfinity;
};

// clang-format off
/// None of them drops a trade, or discards a drawer.
inline constexpr auto kTradeShapes = std::to_array<Shape>({
    {"size", [](engine::Settings& s) { s.size = 25; }},
    {"duration", [](engine::Settings& s) { s.duration = 400; }},
    {"duration, daba", [](engine::Settings& s) { s.duration = 60; s.daba = true; }},
    {"hopping", [](engine::Settings& s) { s.duration = 120; s.step = 10; }},
    {"sessions", [](engine::Settings& s) { s.gap = 12; s.grace = 30; }},
    {"history", [](engine::Settings& s) { s.partition = 10; s.retain = 1e5; s.drawers = 3; }},
    {"tiers", [](engine::Settings& s) { s.partition = 10; s.retain = 1e5; s.tiers = {{10, 0, 60}, {50, 0, 200}, {200, 0, 1e5}}; }},
});
// clang-format on

inline const Groups& eachKey() {
  static const Groups groups{{0}, {1}, {2}, {3}, {4}, {5}};
  return groups;
}

/// Groups of several keys, of one and of none.
inline const Groups& mixedGroups() {
  static const Groups groups{{4, 0, 2}, {}, {1}, {5, 3}, {0, 1, 2, 3, 4, 5}};
  return groups;
}

/// Of all of a window or history, and of parts of it.
inline std::vector<engine::Question> questionsFor(const engine::Settings& settings, double now) {
  engine::Question whole;
  whole.wanted = settings.wanted;
  std::vector<engine::Question> questions{whole};
  if (settings.duration > 0 || settings.isHistory()) questions.emplace_back(whole).last = 40;
  if (!settings.isHistory()) return questions;
  questions.emplace_back(whole).spans = engine::Question::kPoints;
  questions.back().points = 4;
  engine::Question& sliding = questions.emplace_back(whole);
  sliding.spans = engine::Question::kGrid;
  sliding.from = now - 70;
  sliding.every = 20;
  sliding.over = 2;
  return questions;
}

/// Calls `check` with each shape, and as much of the mix as the model knows for it.
template <class Check>
void forEachTradeShape(const TradeMix& most, const Check& check) {
  for (const Shape& shape : kTradeShapes) {
    SCOPED_TRACE(shape.name);
    const engine::Settings plain = tradeSettings(shape, {});
    TradeMix mix = most;
    mix.hasLate = most.hasLate && plain.followsTime();
    // Whether a late value finds a place in a row depends on the others in its cell.
    mix.hasHolds = most.hasHolds && !(mix.hasLate && plain.keepsRows());
    if (!testing::Test::HasFailure()) check(tradeSettings(shape, mix), mix);
  }
}

}  // namespace windrow::test
