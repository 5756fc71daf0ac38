#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "windrow/aggregation.hpp"
#include "windrow/algorithms/tilted_layout.hpp"

namespace windrow {

/// Aggregates of the past in logarithmic memory, in the drawers of a `TiltedLayout`.
///
/// Only what has values is stored, and merging is put off until the storage is full. A drawer may therefore be held as
/// several pieces, which no query can tell. Within a drawer, a late value counts as newer than those it joins.
///
/// advance: O(1), over any gap. add: amortized O(1); if late, O(log n), or O(n) for the first value of a drawer.
/// A range: O(log n), plus the pieces in it.
template <Aggregation A>
class TiltedFrame {
 public:
  using Aggregate = typename A::Aggregate;
  struct Piece {
    /// Any partition of its drawer that is no later than the values in it.
    Partition start;
    Aggregate aggregate;
  };

  explicit TiltedFrame(TiltedLayout layout, A aggregation = {}) : layout_(layout), a_(std::move(aggregation)) {}

  const TiltedLayout& layout() const { return layout_; }
  bool empty() const { return pieces_.empty() || pieces_.back().start < layout_.oldest(); }
  /// A partition in the newest drawer that has values, which must exist.
  Partition newest() const { return pieces_.back().start; }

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
    if (partition < layout_.oldest()) return nullptr;
    if (Aggregate* found = find(partition)) return found;
    if (pieces_.size() == pieces_.capacity()) makeRoom();
    return &pieces_.insert(firstFrom(partition), {partition, a_.empty()})->aggregate;
  }

  /// The pieces in [from, to), whose ends must be edges of drawers, oldest first.
  std::span<const Piece> piecesIn(Partition from, Partition to) const {
    const Piece* first = pieces_.data() + indexFrom(std::max(from, layout_.oldest()));
    return {first, std::max(first, pieces_.data() + indexFrom(to))};
  }

  /// Adds the drawers in [from, to), whose ends must be edges of drawers, to `into`.
  void appendRange(Aggregate& into, Partition from, Partition to) const {
    for (const Piece& piece : piecesIn(from, to)) absorb(a_, into, piece.aggregate);
  }

  /// The frame that would have seen the values of both. They must differ in nothing but how far they have advanced.
  TiltedFrame mergedWith(const TiltedFrame& other) const {
    TiltedFrame merged(layout_, a_);
    merged.advance(other.layout_.open());
    auto ours = pieces_.begin();
    auto theirs = other.pieces_.begin();
    while (ours != pieces_.end() || theirs != other.pieces_.end()) {
      const bool oursNext = theirs == other.pieces_.end() || (ours != pieces_.end() && ours->start <= theirs->start);
      const Piece& piece = oursNext ? *ours++ : *theirs++;
      if (Aggregate* into = merged.aggregateFor(piece.start)) absorb(a_, *into, piece.aggregate);
    }
    return merged;
  }

  /// Discards what is no longer kept, and leaves one piece for each drawer.
  void compact() {
    auto kept = pieces_.begin();
    auto piece = firstFrom(layout_.oldest());
    try {
      while (piece != pieces_.end()) {
        const Partition end = layout_.drawerOf(piece->start).to;
        if (kept != piece) std::swap(*kept, *piece);
        Aggregate& into = (kept++)->aggregate;
        for (++piece; piece != pieces_.end() && piece->start < end; ++piece) absorb(a_, into, piece->aggregate);
      }
    } catch (...) {
      pieces_.erase(kept, piece);
      throw;
    }
    pieces_.erase(kept, piece);
  }

  /// The most memory that values in `more` partitions can take, in bytes, if an aggregate owns `aggregateBytes`.
  double roomFor(std::size_t more, double aggregateBytes) const {
    const auto total = static_cast<double>(std::min(pieces_.size() + std::min(more, pieceLimit()), pieceLimit()));
    const double storage = total > static_cast<double>(pieces_.capacity()) ? 4.5 * sizeof(Piece) * (total + 2) : 0;
    return storage + (total - static_cast<double>(pieces_.size()) + 1) * aggregateBytes;
  }

 private:
  /// The slack over one piece for each drawer is what spreads the cost of `compact`.
  std::size_t pieceLimit() const {
    const auto drawers = static_cast<std::size_t>(layout_.capacity());
    return drawers + std::max<std::size_t>(drawers / 16, 8);
  }

  std::size_t indexFrom(Partition partition) const {
    if (pieces_.empty() || pieces_.back().start < partition) return pieces_.size();
    const auto isOlder = [partition](const Piece& piece) { return piece.start < partition; };
    return static_cast<std::size_t>(std::partition_point(pieces_.begin(), pieces_.end(), isOlder) - pieces_.begin());
  }

  auto firstFrom(Partition partition) { return pieces_.begin() + static_cast<std::ptrdiff_t>(indexFrom(partition)); }

  /// The newest piece of the partition's drawer that does not start after it.
  Aggregate* find(Partition partition) {
    const auto next = firstFrom(partition + 1);
    if (next == pieces_.begin() || next[-1].start < layout_.drawerOf(partition).from) return nullptr;
    return &next[-1].aggregate;
  }

  void makeRoom() {
    compact();
    const std::size_t size = pieces_.size();
    if (size + size / 4 >= pieces_.capacity()) pieces_.reserve(std::min(size + size / 2 + 1, pieceLimit()));
  }

  TiltedLayout layout_;
  [[no_unique_address]] A a_;
  std::vector<Piece> pieces_;
};

}  // namespace windrow
