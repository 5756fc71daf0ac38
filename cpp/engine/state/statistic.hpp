#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/state/accumulator.hpp"

namespace windrow::engine {

struct Decayed;

namespace kernels {
struct Kernel;
}  // namespace kernels

/// What a statistic may know beyond its aggregate. Past `seconds`, only one key's window of events fills it in.
struct ReadContext {
  /// Values that are not missing.
  double count;
  /// What rates divide by.
  double seconds;
  /// The value of the newest event.
  double newest = kNaN;
  /// For the statistics that are clamped to them.
  double min = kNaN;
  double max = kNaN;
};

enum Trait : unsigned {
  /// Its aggregate does not grow in step with the events, so panes and drawers can keep it.
  kMerges = 1U << 0U,
  kTakesItems = 1U << 1U,
  kTakesPairs = 1U << 2U,
  kTakesTimes = 1U << 3U,
  kNeedsDuration = 1U << 4U,
  /// The name is a prefix, to be followed by a percentage.
  kIsPercentile = 1U << 5U,
  /// Its result is a list, which its part writes.
  kIsList = 1U << 6U,
  kTellsItemsApart = 1U << 7U,
  kHoldsLastValue = 1U << 8U,
  kHasKernel = 1U << 9U,
  kIsClampedToExtremes = 1U << 10U,
  kHasBuckets = 1U << 11U,
  /// It has no meaning for several keys together.
  kOfOneSeries = 1U << 12U,
  /// A span with no values may take the last value before it.
  kFillsFromLast = 1U << 13U,
};

/// A window whose events are all in its log, with no cell missing.
struct WholeLog {
  const EventLog& log;
  Position head;
  Position tail;
  /// The cell of the newest event.
  const double* newest;
  /// What rates divide by, in milliseconds.
  double elapsed;

  ReadContext context() const { return {static_cast<double>(static_cast<std::size_t>(tail - head)), elapsed / 1000}; }
};

struct Statistic {
  using Finalize = double (*)(const void* part, const Request&, const ReadContext&);
  using TryAggregate = bool (*)(Follower*, const WholeLog&, void* aggregate);
  using OfDecay = double (*)(const Decayed&, const Settings&);

  /// Callers ask for the plain one. A plan takes another of the same name where that applies.
  enum Variant : std::uint8_t {
    kPlain,
    /// Its x is a counter's rise, and its y the time of the reading before.
    kOfRises,
    /// Its y breaks ties of time.
    kByColumn,
    /// Its y is the order of arrival, which breaks ties between keys.
    kByArrival,
  };

  const char* name;
  unsigned traits;
  /// Null if a `ReadContext` is all that it needs.
  const Accumulator* accumulator;
  Finalize finalize;
  /// For `tryReadStacks`, which has these inlined. Null unless its accumulator is flat.
  TryAggregate tryAggregate = nullptr;
  OfDecay ofDecay = nullptr;
  const kernels::Kernel* kernel = nullptr;
  Variant variant = kPlain;

  constexpr bool has(Trait trait) const { return (traits & trait) != 0; }

  constexpr Statistic withKernel(const kernels::Kernel& wholeArrays) const {
    Statistic copy = *this;
    copy.traits |= kHasKernel;
    copy.kernel = &wholeArrays;
    return copy;
  }

  constexpr Statistic underDecay(OfDecay read) const {
    Statistic copy = *this;
    copy.ofDecay = read;
    return copy;
  }

  constexpr Statistic as(Variant chosen) const {
    Statistic copy = *this;
    copy.variant = chosen;
    return copy;
  }
};

/// A `Wanted`, resolved by a plan.
struct Request {
  const Statistic* statistic;
  /// Null if it has no accumulator.
  const Field* field;
  /// The count of missing values in its x. Null if it has none, and counts events.
  const Field* missing;
  const Settings* settings;
  Inputs inputs;
  double parameter;
  /// That of its statistic's index in the catalog.
  std::uint64_t bit;

  bool has(Trait trait) const { return statistic->has(trait); }
  bool stretches() const { return field != nullptr && field->accumulator->stretch != Accumulator::kInstant; }
};

using Catalog = std::span<const Statistic>;

}  // namespace windrow::engine
