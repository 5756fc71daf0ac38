#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <utility>

#include "windrow/aggregation.hpp"
#include "windrow/algorithms/tilted_layout.hpp"
#include "windrow/algorithms/tilted_store.hpp"

namespace windrow {

/// Aggregates of the past, ever coarser with age: in the drawers of a `TiltedLayout`, which double in width, or of a
/// `TierLayout`, which follow a calendar. Within a drawer, a late value counts as newer than those it joins.
///
/// advance: O(1), over any gap. add: amortized O(1); if late, O(log n), or O(n) for the first value of a drawer.
/// A range: O(log n), plus the pieces in it. For many frames on one layout, or much backfill, use `TiltedStore`.
template <Aggregation A, class Layout = TiltedLayout>
class TiltedFrame {
 public:
  using Aggregate = typename A::Aggregate;
  using Piece = typename TiltedStore<A>::Piece;

  explicit TiltedFrame(Layout layout, A aggregation = {}) : layout_(std::move(layout)), a_(std::move(aggregation)) {}

  const Layout& layout() const { return layout_; }
  bool empty() const { return !store_.hasAnyFrom(layout_.oldest()); }
  /// A partition in the newest drawer that has values, which must exist.
  Partition newest() const { return store_.newest(); }

  void advance(Partition open) { layout_.advance(open); }

  /// Returns false, and changes nothing, if the partition is no longer kept.
  bool add(Partition partition, const typename A::Value& value) {
    Aggregate* aggregate = aggregateFor(partition);
    if (aggregate != nullptr) append(a_, *aggregate, value);
    return aggregate != nullptr;
  }

  /// Where values of a partition go, after advancing to it; null if it is no longer kept.
  Aggregate* aggregateFor(Partition partition) {
    advance(partition);
    return partition < layout_.oldest() ? nullptr : &store_.aggregateFor(layout_, a_, partition);
  }

  /// The pieces in [from, to), whose ends must be edges of drawers, oldest first.
  std::span<const Piece> piecesIn(Partition from, Partition to) const {
    return store_.piecesIn(std::max(from, layout_.oldest()), to);
  }

  /// Adds the drawers in [from, to), whose ends must be edges of drawers, to `into`.
  void appendRange(Aggregate& into, Partition from, Partition to) const {
    for (const Piece& piece : piecesIn(from, to)) absorb(a_, into, piece.aggregate);
  }

  /// The frame that would have seen the values of both. They must differ in nothing but how far they have advanced.
  TiltedFrame mergedWith(const TiltedFrame& other) const {
    TiltedFrame merged(layout_, a_);
    merged.advance(other.layout_.open());
    // Taking the pieces in order of time keeps operands in order, and each at the end of the store.
    auto ours = piecesIn(INT64_MIN, INT64_MAX);
    auto theirs = other.piecesIn(INT64_MIN, INT64_MAX);
    while (!ours.empty() || !theirs.empty()) {
      auto& next = theirs.empty() || (!ours.empty() && ours[0].start <= theirs[0].start) ? ours : theirs;
      if (Aggregate* into = merged.aggregateFor(next[0].start)) absorb(a_, *into, next[0].aggregate);
      next = next.subspan(1);
    }
    return merged;
  }

  /// Discards what is no longer kept, and leaves one piece for each drawer.
  void compact() { store_.compact(layout_, a_); }

  /// The most memory that values in `more` partitions can take, in bytes, if an aggregate owns `aggregateBytes`.
  double roomFor(std::size_t more, double aggregateBytes) const {
    return store_.roomFor(layout_, more, aggregateBytes);
  }

 private:
  Layout layout_;
  [[no_unique_address]] A a_;
  TiltedStore<A> store_;
};

}  // namespace windrow
