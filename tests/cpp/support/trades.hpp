#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "streams.hpp"
#include "windrow/quantile.hpp"

/// Records of several fields, and the settings of a cube that takes them.
namespace windrow::test {

struct Trade {
  static constexpr engine::Slot kKeys = 6;

  engine::Slot key;
  double time;
  /// Any of these three may be NaN, for missing.
  double price;
  double quantity;
  double meter;
  double id;
};

/// Of `tradeSettings`. The last two are there only with rises.
enum Column { kPrice, kQuantity, kAmount, kPriceIfLarge, kId, kMeterRise, kPriceChange, kColumnCount };

struct TradeMix {
  /// Some are up to `kLatest` late.
  bool hasLate = false;
  bool hasTies = false;
  bool hasRises = false;
  bool hasHolds = false;

  static constexpr std::size_t kLatest = 20;
};

/// Prices are in quarters and quantities whole, so their sums are exact.
inline std::vector<Trade> randomTrades(std::size_t count, const TradeMix& mix) {
  Random random(count);
  std::vector<Trade> trades;
  std::array<double, Trade::kKeys> meters{};
  const auto orMissing = [&](double x) { return random.chance(0.1) ? kNaN : x; };
  for (double time = 1000; trades.size() < count; time += random.wholeBelow(3) + (mix.hasTies ? 0 : 1)) {
    // The higher keys are rare, so that they have few events, and lose them all now and then.
    const auto key = static_cast<engine::Slot>(random.below(1 + random.below(Trade::kKeys)));
    meters[key] = (random.chance(0.05) ? 0 : meters[key]) + random.wholeBelow(50);
    const double fraction = mix.hasTies ? 0 : static_cast<double>(trades.size() + 1) / 8192;
    const double delay = mix.hasLate && random.chance(0.2) ? random.wholeBelow(TradeMix::kLatest) + fraction : 0;
    trades.push_back({key, time - delay, orMissing(1 + random.wholeBelow(200) / 4), orMissing(1 + random.wholeBelow(9)),
                      orMissing(meters[key]), random.uniform()});
  }
  return trades;
}

inline engine::Settings tradeSettings(const Shape& shape, const TradeMix& mix) {
  engine::Settings settings;
  settings.keyed = settings.skipsNaN = settings.keepsLateReadings = true;
  shape.apply(settings);
  settings.interpolation = static_cast<int>(Interpolation::kLower);
  settings.fields = 4;
  settings.columns = mix.hasRises ? kColumnCount : kMeterRise;
  if (mix.hasRises) {
    settings.readingProgram = Code(4).withOutputs({2, 0});
    settings.counters = {{{}, 0}, {{.isSigned = true}, 1}};
  }
  Code code(4 + settings.counters.size(), {4, kNaN});
  const double isLarge = code.apply(Op::kLess, code.constant(0), 1);
  std::vector<double> columns{
      0, 1, code.apply(Op::kMultiply, 0, 1), code.apply(Op::kChoose, isLarge, 0, code.constant(1)), 3, 4, 5};
  columns.resize(settings.columns);
  settings.columnProgram = code.withOutputs(columns);

  const auto want = [&](std::string_view name, int x, int y = engine::Inputs::kNone) {
    engine::Wanted wanted{statisticNamed(name), 0.5, {x, y}, x >= kMeterRise ? x - kMeterRise : -1};
    if (has(wanted, engine::kHasBuckets)) wanted.buckets = {2.1, 5.1 + x, 30.1};
    if (allows(settings, engine::catalog()[wanted.statistic])) settings.wanted.push_back(wanted);
  };
  want("count", engine::Inputs::kNone);
  for (const int x : {kPriceIfLarge, kPrice, kAmount, kQuantity}) {
    for (const char* name : {"count", "sum", "max", "mean", "min", "first", "last", "variance"}) want(name, x);
  }
  for (const int x : {kAmount, kPriceIfLarge}) {
    for (const char* name : {"p", "approxP", "distinct", "histogram"}) want(name, x);
    for (const char* name : {"covariance", "weightedMean"}) want(name, x, kQuantity);
    for (const char* name : {"first", "last"}) want(name, x, kId);
    if (mix.hasHolds) want("integral", x);
  }
  for (int x = kMeterRise; x < static_cast<int>(settings.columns); ++x) {
    for (const char* name : {"count", "sum", "mean", "max"}) want(name, x);
  }
  return settings;
}

/// As one batch.
inline void pushTrades(engine::Stream& stream, std::span<const Trade> trades) {
  const std::size_t count = trades.size();
  std::vector<double> fields(4 * count);
  std::vector<double> times(count);
  std::vector<engine::Slot> slots(count);
  for (std::size_t i = 0; i < count; ++i) {
    const auto& [key, time, price, quantity, meter, id] = trades[i];
    const std::array own{price, quantity, meter, id};
    for (std::size_t field = 0; field < own.size(); ++field) fields[field * count + i] = own[field];
    times[i] = time;
    slots[i] = key;
  }
  double room = 0;
  for (engine::Slot key = 0; key < Trade::kKeys; ++key) room += stream.roomFor(key, count, false);
  stream.prove(room, Trade::kKeys);
  takeAll(stream, {fields.data(), count, times.data(), slots.data(), count});
}

}  // namespace windrow::test
