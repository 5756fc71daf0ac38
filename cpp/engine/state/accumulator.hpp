#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "engine/base/bytes.hpp"
#include "engine/base/events.hpp"
#include "engine/schema/settings.hpp"
#include "engine/state/event_log.hpp"

namespace windrow::engine {

struct ReadContext;
struct Request;

namespace kernels {
struct RangeLoops;
}  // namespace kernels

/// In doubles.
inline constexpr std::size_t kLargestFlatAggregate = 8;
/// Likewise of any other, but for a histogram's.
inline constexpr std::size_t kLargestAggregate = 32;

/// The operations on one aggregate inside a `Row`. It holds the accumulator's parameters.
class Part {
 public:
  virtual ~Part() = default;

  virtual std::size_t bytes() const = 0;
  /// If not, an aggregate can be copied as bytes, and needs no `destroy`.
  virtual bool ownsMemory() const { return false; }
  virtual void construct(void* at) const = 0;
  virtual void destroy(void* /*at*/) const {}

  virtual void append(void* into, const Samples& samples) const = 0;
  /// Appends sample i to the aggregate at `rows[i] + offset`.
  virtual void appendEach(std::byte* const* rows, std::size_t offset, const Samples& samples) const {
    for (std::size_t i = 0; i < samples.size; ++i) append(rows[i] + offset, samples.slice(i, i + 1));
  }
  virtual void absorb(void* into, const void* newer) const = 0;
  /// `absorb` for another key's aggregate. Keys have no order, so no tie may depend on which is which.
  virtual void join(void* into, const void* peer) const { absorb(into, peer); }
  /// `absorb` for another stream's aggregate, whose sources of arrivals come after so many of ours.
  virtual void import(void* into, const void* newer, double /*sources*/) const { absorb(into, newer); }
  /// May save memory, where few values are likely to follow.
  virtual void shrink(void* /*part*/) const {}

  /// Unless overridden, a snapshot holds an aggregate as its doubles, in order.
  virtual void save(const void* from, ByteWriter& writer) const {
    writer.f64s({static_cast<const double*>(from), bytes() / sizeof(double)});
  }
  virtual void load(void* into, ByteReader& reader) const {
    for (std::size_t i = 0; i < bytes() / sizeof(double); ++i) static_cast<double*>(into)[i] = reader.f64();
  }

  /// For a statistic that is a list: writes how many numbers follow, and then those.
  virtual void writeList(const void* /*from*/, double /*parameter*/, ByteWriter& /*writer*/) const {}
};

/// What a window keeps for one accumulator beside its events, so that a read need not go through them all.
class Follower {
 public:
  virtual ~Follower() = default;

  /// The most memory that `more` events can take, in bytes, unless a read can do without it.
  virtual double roomFor(std::size_t /*more*/) const { return 0; }

  /// A flat accumulator's follower catches up with the log when asked, and writes the aggregate of [head, tail).
  /// Neither end may ever move back.
  virtual void aggregate(const EventLog& /*log*/, Position /*head*/, Position /*tail*/, void* /*out*/) {}

  // Any other is a tracker, and is told of each event as it comes and goes.

  virtual void insert(const Samples& /*samples*/) {}
  /// Is given the oldest.
  virtual void evict(const Samples& /*samples*/) {}
  /// `insert`, then `evict`.
  virtual void slide(const Sample& coming, const Sample& leaving) {
    insert(Samples::of(coming));
    evict(Samples::of(leaving));
  }
  virtual void replaceNewest(const Sample& sample, const Sample& replaced) { slide(sample, replaced); }
  virtual double read(const Request& /*request*/, const ReadContext& /*context*/) { return kNaN; }
  /// Its state, if that is also the aggregate of the accumulator's part.
  virtual const void* asPart() const { return nullptr; }
};

/// A kind of state that several statistics can share, as the sum and the mean do.
struct Accumulator {
  enum Kind {
    /// A few doubles. Its follower never sees late events, which are aggregated in rows instead.
    kFlat,
    /// Its tracker stays small however many events there are, so each span that is asked for can have one.
    kSmall,
    /// Its tracker grows with the events.
    kLarge,
    /// Its tracker keeps events by time, and reads any span.
    kTimeline,
  };

  /// Which way an event stretches from its own time. See statistics/stretches.hpp.
  enum Stretch { kInstant, kBack, kForward };

  using Buckets = std::span<const double>;

  Kind kind;
  std::unique_ptr<Part> (*makePart)(const Settings&, Buckets);
  /// Null for a flat one, whose followers need only its part and `suffixes`.
  std::unique_ptr<Follower> (*makeFollower)(const Settings&, Buckets);
  /// For a flat one: prepends the samples to an aggregate, newest first, and writes to `out` what it is after each.
  void (*suffixes)(const Samples&, void* suffix, void* out) = nullptr;
  /// And its loops for `rolling`.
  const kernels::RangeLoops* overRanges = nullptr;
  Stretch stretch = kInstant;

  constexpr bool isFlat() const { return kind == kFlat; }
};

/// An accumulator of some columns, as one plan has it.
struct Field {
  const Part* part;
  /// Of its aggregate, within a row.
  std::size_t offset;
  Inputs inputs;
  const Accumulator* accumulator;
  /// Among the plan's fields.
  std::size_t index;
  Accumulator::Buckets buckets;
};

}  // namespace windrow::engine
