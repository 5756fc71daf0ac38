#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "engine/base/bytes.hpp"
#include "engine/base/events.hpp"
#include "engine/base/settings.hpp"

namespace windrow::engine {

class Columns;
struct Request;

namespace kernels {
struct Kernel;
struct RangeLoops;
}  // namespace kernels

/// What a statistic may know beyond its aggregate.
struct Reading {
  /// Values that are not missing.
  double count;
  double seconds;
};

/// The operations on one aggregate inside a `Row`.
class Part {
 public:
  virtual ~Part() = default;
  virtual std::size_t bytes() const = 0;
  virtual void construct(void* at) const = 0;
  virtual void destroy(void* at) const = 0;
  virtual void append(void* into, const Events& events) const = 0;
  virtual void absorb(void* into, const void* newer) const = 0;
  /// May save memory, where few values are likely to follow.
  virtual void shrink(void* /*part*/) const {}
  virtual void save(const void* from, Writer& writer) const = 0;
  virtual void load(void* into, Reader& reader) const = 0;
};

/// What a window of events keeps for one accumulator, beside the events themselves.
class Column {
 public:
  virtual ~Column() = default;
  virtual void insert(const Events& /*events*/) {}
  /// Is given the oldest events.
  virtual void evict(const Events& /*events*/) {}
  /// The most memory that `more` events can take on top of `length`, in bytes.
  virtual double roomFor(std::size_t length, std::size_t more) const = 0;
  virtual void reserve(std::size_t /*length*/) {}
  /// For a flat accumulator: writes the aggregate of the events that came in order.
  virtual void aggregate(const Columns& /*columns*/, void* /*out*/) {}
};

/// State that several statistics can share, as the sum and the mean do.
struct Accumulator {
  /// A flat aggregate is a few doubles. Its column never sees late events, which are aggregated in rows instead.
  bool isFlat;
  /// Null if it does not merge.
  std::unique_ptr<Part> (*makePart)(const Settings&);
  std::unique_ptr<Column> (*makeColumn)(const Settings&);
  /// For `rolling`. Null unless it is flat.
  const kernels::RangeLoops* overRanges = nullptr;
};

/// js/src/stats/catalog.ts reads these.
enum Trait : unsigned {
  kMerges = 1U << 0U,
  kTakesItems = 1U << 1U,
  kTakesPairs = 1U << 2U,
  kTakesTimes = 1U << 3U,
  kNeedsDuration = 1U << 4U,
  /// The name is a prefix, to be followed by a percentage.
  kIsPercentile = 1U << 5U,
  kIsList = 1U << 6U,
  kTellsItemsApart = 1U << 7U,
  kHoldsLastValue = 1U << 8U,
  kHasKernel = 1U << 9U,
  kIsClampedToExtremes = 1U << 10U,
};

struct Statistic {
  using ReadColumns = double (*)(Columns&, const Request&);
  using Finalize = double (*)(const void* part, const Request&, Reading);

  const char* name;
  unsigned traits;
  /// Null if a `Reading` is all that it needs.
  const Accumulator* accumulator;
  ReadColumns readColumns;
  Finalize finalize = nullptr;
  const kernels::Kernel* kernel = nullptr;

  constexpr Statistic withKernel(const kernels::Kernel& wholeArrays) const {
    return {name, traits | kHasKernel, accumulator, readColumns, finalize, &wholeArrays};
  }
};

/// A statistic as one stream computes it.
struct Request {
  Statistic::ReadColumns read;
  std::size_t column;
  /// Of its part, within a row.
  std::size_t offset;
  const Part* part;
  const Statistic* statistic;
  const Settings* settings;
  double quantile;
};

std::span<const Statistic> catalog();

}  // namespace windrow::engine
