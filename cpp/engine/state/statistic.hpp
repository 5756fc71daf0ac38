#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "engine/base/bytes.hpp"
#include "engine/base/events.hpp"
#include "engine/base/settings.hpp"
#include "engine/state/event_log.hpp"

namespace windrow::engine {

struct Decayed;
struct Request;

namespace kernels {
struct Kernel;
struct RangeLoops;
}  // namespace kernels

/// In doubles.
inline constexpr std::size_t kLargestFlatAggregate = 8;

/// What a statistic may know beyond its aggregate. Past `seconds`, only one key's window of events fills it in.
struct Reading {
  /// Values that are not missing.
  double count;
  /// What rates divide by.
  double seconds;
  /// The window is (start, now].
  double start = -kInfinity;
  double now = -kInfinity;
  /// The value of the newest event.
  double newest = kNaN;
  /// The last event that has left. Its time is -Infinity if there is none.
  Timed before{kNaN, -kInfinity};
  /// For the statistics that are clamped to them.
  double min = kNaN;
  double max = kNaN;
};

/// The operations on one aggregate inside a `Row`. It holds the accumulator's parameters.
class Part {
 public:
  virtual ~Part() = default;
  virtual std::size_t bytes() const = 0;
  /// If not, an aggregate can be copied as bytes, and needs no `destroy`.
  virtual bool ownsMemory() const { return false; }
  virtual void construct(void* at) const = 0;
  virtual void destroy(void* /*at*/) const {}
  virtual void append(void* into, const Events& events) const = 0;
  /// Appends event i to the aggregate at `rows[i] + offset`.
  virtual void appendEach(std::byte* const* rows, std::size_t offset, const Events& events) const {
    for (std::size_t i = 0; i < events.size; ++i) append(rows[i] + offset, events.slice(i, i + 1));
  }
  virtual void absorb(void* into, const void* newer) const = 0;
  /// `absorb` for another key's aggregate. Keys have no order, so no tie may depend on which is which.
  virtual void join(void* into, const void* peer) const { absorb(into, peer); }
  /// May save memory, where few values are likely to follow.
  virtual void shrink(void* /*part*/) const {}
  /// Unless overridden, a snapshot holds an aggregate as its doubles, in order.
  virtual void save(const void* from, Writer& writer) const {
    for (std::size_t i = 0; i < bytes() / sizeof(double); ++i) writer.f64(static_cast<const double*>(from)[i]);
  }
  virtual void load(void* into, Reader& reader) const {
    for (std::size_t i = 0; i < bytes() / sizeof(double); ++i) static_cast<double*>(into)[i] = reader.f64();
  }
  /// For a statistic that is a list.
  virtual void writeList(const void* /*from*/, std::size_t /*length*/, Writer& /*writer*/) const {}
};

/// What a window keeps for one accumulator beside its events, so that a read need not go through them all.
class Column {
 public:
  virtual ~Column() = default;
  /// The most memory that `more` events can take, in bytes, unless a read can do without it.
  virtual double roomFor(std::size_t /*more*/) const { return 0; }

  /// A flat accumulator's column catches up with the log when asked, and writes the aggregate of [head, tail). Neither
  /// end may ever move back.
  virtual void aggregate(const EventLog& /*log*/, Position /*head*/, Position /*tail*/, void* /*out*/) {}

  // Any other is a tracker, and is told of each event as it comes and goes.
  virtual void insert(const Events& /*events*/) {}
  /// Is given the oldest events.
  virtual void evict(const Events& /*events*/) {}
  /// `insert`, then `evict`.
  virtual void slide(const Event& coming, const Event& leaving) {
    insert(Events::of(coming));
    evict(Events::of(leaving));
  }
  virtual void replaceNewest(const Event& event, const Event& replaced) { slide(event, replaced); }
  virtual double read(const Request& /*request*/, const Reading& /*reading*/) { return kNaN; }
  /// Its state, if that is also the aggregate of the accumulator's part.
  virtual const void* asPart() const { return nullptr; }
};

/// State that several statistics can share, as the sum and the mean do.
struct Accumulator {
  enum Kind {
    /// A few doubles. Its column never sees late events, which are aggregated in rows instead.
    kFlat,
    /// Its tracker stays small however many events there are, so each span that is asked for can have one.
    kSmall,
    /// Its tracker grows with the events.
    kLarge,
    /// Its tracker keeps events by time, and reads any span.
    kTimeline,
  };

  Kind kind;
  std::unique_ptr<Part> (*makePart)(const Settings&);
  /// Null for a flat one, whose columns need only its part and `suffixes`.
  std::unique_ptr<Column> (*makeColumn)(const Settings&);
  /// For a flat one: prepends the events to an aggregate, newest first, and writes to `out` what it is after each.
  void (*suffixes)(const Events&, void* suffix, void* out) = nullptr;
  /// And its loops for `rolling`.
  const kernels::RangeLoops* overRanges = nullptr;

  constexpr bool isFlat() const { return kind == kFlat; }
};

/// js/src/stats/catalog.ts reads these.
enum Trait : unsigned {
  /// Its aggregate does not grow in step with the events, so panes and drawers can keep it.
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
  /// It gives a number for each of the settings' buckets, and one more.
  kHasBuckets = 1U << 11U,
  /// It has no meaning for several keys together.
  kOfOneSeries = 1U << 12U,
};

/// A window whose events are all in its log, with no value missing.
struct WholeLog {
  const EventLog& log;
  Position head;
  Position tail;
  /// The cell of the newest event.
  const double* newest;
  /// What rates divide by, in milliseconds.
  double elapsed;

  Reading reading() const { return {static_cast<double>(static_cast<std::size_t>(tail - head)), elapsed / 1000}; }
};

struct Statistic {
  using Finalize = double (*)(const void* part, const Request&, const Reading&);
  using TryAggregate = bool (*)(Column*, const WholeLog&, void* aggregate);
  using OfDecay = double (*)(const Decayed&, const Settings&);

  const char* name;
  unsigned traits;
  /// Null if a `Reading` is all that it needs.
  const Accumulator* accumulator;
  Finalize finalize;
  /// For `tryReadStacks`, which has these inlined. Null unless its accumulator is flat.
  TryAggregate tryAggregate = nullptr;
  OfDecay ofDecay = nullptr;
  const kernels::Kernel* kernel = nullptr;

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
};

/// One number that a stream computes. A wider result is several of these in a row.
struct Request {
  std::size_t column;
  /// Of its part, within a row.
  std::size_t offset;
  const Part* part;
  const Statistic* statistic;
  const Settings* settings;
  /// Which quantile, or which bucket.
  double quantile;
  /// That of its statistic's index in the catalog.
  std::uint64_t bit;
};

using Catalog = std::span<const Statistic>;

}  // namespace windrow::engine
