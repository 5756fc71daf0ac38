#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "code.hpp"
#include "engine/statistics/catalog.hpp"

/// Settings for every kind of stream, as the TypeScript side makes them.
namespace windrow::test {

struct Shape {
  const char* name;
  void (*apply)(engine::Settings&);
  /// Whether its rows have values that hold. Those change how every other statistic gets its events.
  bool holds = false;
};

// clang-format off
inline constexpr auto kShapes = std::to_array<Shape>({
    {"unbounded", [](engine::Settings& s) { s.eventLimit = 100'000; }},
    {"small size", [](engine::Settings& s) { s.size = 5; }},
    {"size", [](engine::Settings& s) { s.size = 40; }},
    {"size, daba", [](engine::Settings& s) { s.size = 40; s.daba = true; }},
    {"duration", [](engine::Settings& s) { s.duration = 100; }},
    {"duration, daba", [](engine::Settings& s) { s.duration = 100; s.daba = true; }},
    {"size and duration", [](engine::Settings& s) { s.size = 20; s.duration = 100; }},
    {"hopping", [](engine::Settings& s) { s.duration = 100; s.step = 5; }},
    {"hopping, reported", [](engine::Settings& s) { s.duration = 100; s.step = 10; s.grace = 25; s.reportsSteps = true; }},
    {"tumbling, reported", [](engine::Settings& s) { s.duration = s.step = 0.7; s.reportsSteps = true; }},
    {"history", [](engine::Settings& s) { s.partition = 10; s.retain = 1000; s.drawers = 4; }},
    {"history from an origin", [](engine::Settings& s) { s.partition = 3; s.retain = 200; s.drawers = 2; s.origin = -20; }},
    {"unmerged history", [](engine::Settings& s) { s.partition = 10; s.retain = 300; s.drawers = kInfinity; }},
    {"deep history", [](engine::Settings& s) { s.partition = 0.3; s.retain = 1e13; s.drawers = 2; }},
    {"tiers", [](engine::Settings& s) { s.partition = 10; s.retain = 3000; s.tiers = {{10, 0, 60}, {50, 0, 200}, {200, 0, 3000}}; }},
    {"duration, rates over the elapsed time", [](engine::Settings& s) { s.duration = 100; s.ratesOverElapsed = true; }},
    {"duration, values that go stale", [](engine::Settings& s) { s.duration = 100; s.staleAfter = 8; }},
    {"sessions", [](engine::Settings& s) { s.gap = 4; s.grace = 60; }},
    {"sessions, reported", [](engine::Settings& s) { s.gap = 4; s.grace = 60; s.reportsSteps = true; }},
    {"decay by event", [](engine::Settings& s) { s.alpha = 0.1; s.adjust = false; }},
    {"decay by time", [](engine::Settings& s) { s.halfLife = 20; }},
    {"counter by size", [](engine::Settings& s) { s.size = 20; s.counters.resize(1); }},
    {"counter that goes stale", [](engine::Settings& s) { s.duration = 100; s.counters.resize(1); s.staleAfter = 150; }},
    {"history of a counter", [](engine::Settings& s) { s.partition = 10; s.retain = 1000; s.drawers = 4; s.counters.resize(1); }},
    {"hopping meter, reported", [](engine::Settings& s) { s.duration = 20; s.step = 10; s.grace = 15; s.reportsSteps = true; s.counters = {{{0.1}}}; }, true},
    {"history of held values", [](engine::Settings& s) { s.partition = 10; s.retain = 200; s.drawers = 2; s.staleAfter = 30; }, true},
    {"duration, by each key's clock", [](engine::Settings& s) { s.duration = 100; s.clockByKey = s.keyed; }},
    {"hopping, by each key's clock", [](engine::Settings& s) { s.duration = 100; s.step = 20; s.reportsSteps = true; s.clockByKey = s.keyed; }, true},
});
// clang-format on

inline constexpr std::size_t kEveryStatistic = SIZE_MAX;

/// The index in the catalog that a caller asks for.
inline std::size_t statisticNamed(std::string_view name) {
  const engine::Catalog all = engine::catalog();
  return static_cast<std::size_t>(std::ranges::find(all, name, &engine::Statistic::name) - all.begin());
}

inline bool has(const engine::Wanted& wanted, engine::Trait trait) {
  return engine::catalog()[wanted.statistic].has(trait);
}

inline bool allows(const engine::Settings& settings, const engine::Statistic& statistic) {
  if (statistic.variant != engine::Statistic::kPlain) return false;
  if (!settings.followsTime() && statistic.has(engine::kNeedsDuration)) return false;
  if (settings.decays()) return statistic.ofDecay != nullptr;
  if (settings.hasSessions() && statistic.has(engine::kHoldsLastValue)) return false;
  return settings.keepsEvents() || statistic.has(engine::kMerges);
}

/// Asks for the catalog's statistic at `choice`, or for all that the shape allows if it does not allow that one.
inline engine::Settings settingsFor(const Shape& shape, bool keyed, std::size_t choice = kEveryStatistic) {
  engine::Settings settings;
  settings.keyed = keyed;
  shape.apply(settings);
  const auto isAllowed = [&](std::size_t i) {
    const engine::Statistic& statistic = engine::catalog()[i];
    return allows(settings, statistic) &&
           (shape.holds || !settings.keepsRows() || !statistic.has(engine::kHoldsLastValue));
  };
  const bool isAlone = choice < engine::catalog().size() && isAllowed(choice);
  for (std::size_t i = 0; i < engine::catalog().size(); ++i) {
    if (isAlone ? i != choice : !isAllowed(i)) continue;
    engine::Wanted wanted{i, 0.75, {}, settings.counters.empty() ? -1 : 0};
    if (has(wanted, engine::kIsList)) wanted.parameter = 3;
    if (has(wanted, engine::kHasBuckets)) wanted.buckets = {0, 10, 100};
    if (has(wanted, engine::kTakesPairs)) {
      wanted.inputs.y = 1;
      settings.fields = settings.columns = 2;
    }
    settings.wanted.push_back(std::move(wanted));
  }
  return settings;
}

/// The same statistics as a cube has them: of each of three columns that formulas make, and with two counters for one.
inline engine::Settings widened(engine::Settings settings) {
  const bool hasCounters = !settings.counters.empty();
  settings.fields = settings.columns = 3;
  settings.skipsNaN = settings.keepsLateReadings = true;
  if (hasCounters) {
    Code readings(3);
    settings.readingProgram = readings.withOutputs({readings.apply(Op::kAbs, 0, 0), 1});
    settings.counters.push_back({{.isSigned = true}, 1});
  }
  Code columns(3 + settings.counters.size());
  const double first = hasCounters ? 3 : 0;
  settings.columnProgram = columns.withOutputs({first, first + 1, columns.apply(Op::kSubtract, 1, 2)});

  for (const engine::Wanted& narrow : std::exchange(settings.wanted, {})) {
    const std::string_view name = engine::catalog()[narrow.statistic].name;
    for (int x = 0; x < 3; ++x) {
      engine::Wanted& wanted = settings.wanted.emplace_back(narrow);
      const bool breaksTies = x == 2 && (name == "first" || name == "last");
      wanted.inputs = {x, narrow.inputs.y >= 0 || breaksTies ? (x + 1) % 3 : engine::Inputs::kNone};
      wanted.counter = hasCounters && x < 2 ? x : -1;
    }
  }
  return settings;
}

/// Some refuse even so, if their held values take turns in one cell.
inline bool canMerge(const engine::Settings& settings) {
  return settings.counters.empty() && (settings.isHistory() || (settings.duration > 0 && settings.size == 0));
}

}  // namespace windrow::test
