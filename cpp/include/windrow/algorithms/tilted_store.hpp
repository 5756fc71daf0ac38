#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "windrow/aggregation.hpp"
#include "windrow/algorithms/tilted_layout.hpp"

namespace windrow {

/// The aggregates of a tilted frame. Each call is given the layout, a `TiltedLayout` or a `TierLayout`, so that many
/// stores can share one.
///
/// Only what has values is stored, and merging is put off until enough has been added. A drawer may therefore be held
/// as several pieces, which no query can tell. Pieces lie in runs of at most `kLongestRun`, which bounds what a late
/// one has to move.
///
/// The aggregation may have `shrink(Aggregate&)`, for one that is unlikely to get more values; `discard`, which is
/// shown each that is no longer kept; and `kMovesAsBytes`, which promises that an aggregate, and a `std::vector`, may
/// be moved by copying its bytes.
template <Aggregation A, std::size_t kLongestRun = SIZE_MAX>
class TiltedStore {
 public:
  using Aggregate = typename A::Aggregate;
  struct Piece {
    /// Any partition of its drawer that is no later than the values in it.
    Partition start;
    Aggregate aggregate;
  };

  /// In pieces, some of which may no longer be kept.
  std::size_t size() const { return size_; }
  bool hasAnyFrom(Partition partition) const { return size_ > 0 && newest() >= partition; }
  /// The start of the newest piece, which must exist.
  Partition newest() const { return newest_.back().start; }
  /// Whether the next new piece sets off `compact`.
  bool isDue() const { return size_ >= dueAt_; }

  /// Where values go, for a partition that the layout keeps and has advanced to.
  template <class Layout>
  Aggregate& aggregateFor(const Layout& layout, const A& a, Partition partition) {
    const Partition from = layout.drawerOf(partition).from;
    if (size_ == 0 || newest() > partition) return findOrInsert(layout, a, from, partition);
    if (newest() >= from) return newest_.back().aggregate;
    if (isDue() || isFull(newest_)) return findOrInsert(layout, a, from, partition);
    shrink(a, newest_.back().aggregate);
    newest_.push_back({from, a.empty()});
    ++size_;
    return newest_.back().aggregate;
  }

  /// Null if no piece starts at `partition` or later.
  const Piece* firstFrom(Partition partition) const {
    const Place place = placeOf(partition);
    return place.index < run(place.run).size() ? &run(place.run)[place.index] : nullptr;
  }

  /// Null if no piece starts before `partition`.
  const Piece* lastBefore(Partition partition) const {
    const Place place = placeOf(partition);
    if (place.index > 0) return &run(place.run)[place.index - 1];
    return place.run > 0 ? &run(place.run - 1).back() : nullptr;
  }

  /// Visits the pieces that start in [from, to), oldest first.
  template <class Visit>
  void forEachIn(Partition from, Partition to, const Visit& visit) const {
    for (Place at = placeOf(from); at.run <= older_.size(); at = {at.run + 1, 0}) {
      for (const Piece& piece : std::span(run(at.run)).subspan(at.index)) {
        if (piece.start >= to) return;
        visit(piece);
      }
    }
  }

  std::span<const Piece> piecesIn(Partition from, Partition to) const requires(kLongestRun == SIZE_MAX) {
    return {newest_.data() + placeOf(from).index, newest_.data() + placeOf(std::max(from, to)).index};
  }

  /// Adds the values of a store whose drawers each lie within one of this layout's, in time that follows its size.
  template <class Layout>
  void absorb(const Layout& layout, const A& a, const TiltedStore& other) {
    other.forEachIn(layout.oldest(), INT64_MAX, [&](const Piece& piece) {
      Aggregate& into = aggregateFor(layout, a, piece.start);
      if (&other == this) {
        into = a.combine(into, piece.aggregate);
      } else {
        windrow::absorb(a, into, piece.aggregate);
      }
      shrink(a, into);
    });
  }

  /// Discards what is no longer kept, and leaves one piece for each drawer.
  template <class Layout>
  [[gnu::noinline]] void compact(const Layout& layout, const A& a) {
    try {
      mergeWithinDrawers(layout, a);
    } catch (...) {
      removeGone();
      throw;
    }
    removeGone();
    dueAt_ = std::max(std::min(size_ + size_ / 2, limitOf(layout)), size_ + kLeastSlack);
  }

  /// The most memory that values in `more` partitions can take, in bytes, if an aggregate owns `aggregateBytes`.
  template <class Layout>
  double roomFor(const Layout& layout, std::size_t more, double aggregateBytes) const {
    const std::size_t limit = std::max(limitOf(layout), dueAt_);
    const std::size_t total = std::min(size_ + std::min(more, limit), limit);
    double storage = total > newest_.capacity() ? 4.5 * sizeof(Piece) * static_cast<double>(total + 2) : 0;
    if (total > kLongestRun) {
      const std::size_t mostRuns = total / (kLongestRun / 2) + 1;
      const std::size_t newRuns = std::min(more, mostRuns);
      storage = static_cast<double>(newRuns + 2) * (static_cast<double>(kLongestRun) * sizeof(Piece) + 16);
      if (older_.size() + newRuns > older_.capacity()) storage += 4.0 * sizeof(Run) * static_cast<double>(mostRuns);
    }
    return storage + static_cast<double>(total - size_ + 1) * aggregateBytes;
  }

 private:
  static constexpr std::size_t kLeastSlack = 8;
  static constexpr bool kMovesAsBytes = requires { requires A::kMovesAsBytes; };
  static constexpr Partition kGone = INT64_MIN;

  struct Run {
    /// The start of its newest piece, so that a search need not visit it.
    Partition last;
    std::vector<Piece> pieces;
  };
  struct Place {
    std::size_t run;
    std::size_t index;
  };

  /// The slack over one piece for each drawer is what spreads the cost of `compact`.
  template <class Layout>
  static std::size_t limitOf(const Layout& layout) {
    const auto drawers = static_cast<std::size_t>(layout.capacity());
    return drawers + std::max(drawers / 16, kLeastSlack);
  }

  static void shrink(const A& a, Aggregate& aggregate) {
    if constexpr (requires { a.shrink(aggregate); }) a.shrink(aggregate);
  }

  std::vector<Piece>& run(std::size_t i) { return i < older_.size() ? older_[i].pieces : newest_; }
  const std::vector<Piece>& run(std::size_t i) const { return i < older_.size() ? older_[i].pieces : newest_; }

  /// Of the first piece that starts at `partition` or later, or else the end of the newest run.
  Place placeOf(Partition partition) const {
    return hasAnyFrom(partition) ? search(partition) : Place{older_.size(), newest_.size()};
  }

  [[gnu::noinline]] Place search(Partition partition) const {
    const std::size_t i = countLeading(older_, [partition](const Run& it) { return it.last < partition; });
    return {i, countLeading(run(i), [partition](const Piece& it) { return it.start < partition; })};
  }

  /// An eight-way search. The loads of a step do not depend on each other, so their cache misses overlap.
  template <class T, class Test>
  static std::size_t countLeading(const std::vector<T>& items, const Test& holds) {
    if (items.empty()) return 0;
    const std::size_t last = items.size() - 1;
    std::size_t first = 0;
    for (std::size_t length = items.size(); length > 1;) {
      length = (length + 7) / 8;
      std::size_t passed = 0;
      for (std::size_t i = 1; i < 8; ++i) passed += holds(items[std::min(first + i * length - 1, last)]) ? 1 : 0;
      first = std::min(first + passed * length, last);
    }
    return first + (holds(items[first]) ? 1 : 0);
  }

  static bool isFull(const std::vector<Piece>& pieces) {
    return pieces.size() == std::min(pieces.capacity(), kLongestRun);
  }

  /// `from` is where the partition's drawer starts.
  template <class Layout>
  [[gnu::noinline]] Aggregate& findOrInsert(const Layout& layout, const A& a, Partition from, Partition partition) {
    Place next = placeOf(partition + 1);
    if (Piece* found = before(next); found != nullptr && found->start >= from) return found->aggregate;
    if (isDue()) {
      compact(layout, a);
      next = placeOf(from);
    }
    // Values have moved on from a neighbour, whichever way they are going.
    if (Piece* older = before(next)) shrink(a, older->aggregate);
    if (next.index < run(next.run).size()) shrink(a, run(next.run)[next.index].aggregate);
    Piece piece{from, a.empty()};
    if (isFull(run(next.run))) makeRoom(next, limitOf(layout));
    Piece& added = insert(run(next.run), next.index, std::move(piece));
    ++size_;
    return added.aggregate;
  }

  Piece* before(Place place) {
    if (place.index > 0) return &run(place.run)[place.index - 1];
    return place.run > 0 ? &run(place.run - 1).back() : nullptr;
  }

  template <class T>
  using Bytes = std::array<std::byte, sizeof(T)>;

  template <class T>
  static Bytes<T> bytesOf(const T& item) {
    Bytes<T> bytes;
    std::memcpy(bytes.data(), static_cast<const void*>(&item), sizeof(T));
    return bytes;
  }

  template <class T>
  static void overwrite(T& item, const Bytes<T>& bytes) {
    std::memcpy(static_cast<void*>(&item), bytes.data(), sizeof(T));
  }

  static void exchange(Piece& a, Piece& b) {
    if constexpr (kMovesAsBytes) {
      const Bytes<Piece> bytes = bytesOf(a);
      overwrite(a, bytesOf(b));
      overwrite(b, bytes);
    } else if (&a != &b) {
      std::swap(a, b);
    }
  }

  template <class T>
  static T& insert(std::vector<T>& items, std::size_t index, T item) {
    if constexpr (kMovesAsBytes) {
      items.push_back(std::move(item));
      if (const std::size_t after = items.size() - 1 - index; after > 0) {
        const Bytes<T> added = bytesOf(items.back());
        std::memmove(static_cast<void*>(&items[index + 1]), static_cast<void*>(&items[index]), after * sizeof(T));
        overwrite(items[index], added);
      }
    } else {
      items.insert(items.begin() + static_cast<std::ptrdiff_t>(index), std::move(item));
    }
    return items[index];
  }

  /// Grows or splits the run of a place, and keeps the place up to date.
  [[gnu::noinline]] void makeRoom(Place& place, std::size_t limit) {
    const std::size_t length = run(place.run).size();
    const std::size_t mayCome = limit > size_ ? limit - size_ : 1;
    if (length < kLongestRun) {
      run(place.run).reserve(std::min(length + std::min(size_ / 2 + 1, mayCome), kLongestRun));
      return;
    }
    // Pieces that come in order leave full runs behind.
    const std::size_t kept = place.index == length ? length : length / 2;
    std::vector<Piece> rest;
    rest.reserve(kept == length ? std::min(mayCome, length) : length);
    std::vector<Piece>& first = insert(older_, place.run, Run{}).pieces;
    first.swap(run(place.run + 1));
    for (std::size_t i = kept; i < length; ++i) rest.push_back(std::move(first[i]));
    truncate(first, kept);
    older_[place.run].last = first.back().start;
    run(place.run + 1).swap(rest);
    if (place.index >= kept) place = {place.run + 1, place.index - kept};
  }

  template <class T>
  static void truncate(std::vector<T>& items, std::size_t length) {
    while (items.size() > length) items.pop_back();
  }

  template <class Layout>
  void mergeWithinDrawers(const Layout& layout, const A& a) {
    Aggregate* into = nullptr;
    Partition end = layout.oldest();
    Partition width = 0;
    Partition evenUntil = end;
    for (std::size_t i = 0; i <= older_.size(); ++i) {
      for (Piece& piece : run(i)) {
        if (piece.start < end) {
          if (into != nullptr) {
            windrow::absorb(a, *into, piece.aggregate);
          } else if constexpr (requires { a.discard(piece.aggregate); }) {
            a.discard(piece.aggregate);
          }
          piece.start = kGone;
          continue;
        }
        if (into != nullptr) shrink(a, *into);
        into = &piece.aggregate;
        end += width;
        if (piece.start < end && end <= evenUntil) continue;
        const auto drawer = layout.drawerOf(piece.start);
        end = drawer.to;
        width = drawer.to - drawer.from;
        evenUntil = layout.evenUntil(drawer);
      }
    }
  }

  void removeGone() {
    Place free{0, 0};
    std::span<Piece> target = run(0);
    std::size_t size = 0;
    for (std::size_t i = 0; i <= older_.size(); ++i) {
      for (Piece& piece : run(i)) {
        if (piece.start == kGone) continue;
        if (free.index == target.size()) {
          older_[free.run].last = target.back().start;
          free = {free.run + 1, 0};
          target = run(free.run);
        }
        exchange(target[free.index++], piece);
        ++size;
      }
    }
    size_ = size;
    newest_.swap(run(free.run));
    truncate(newest_, free.index);
    truncate(older_, free.run);
  }

  std::vector<Run> older_;
  std::vector<Piece> newest_;
  std::size_t size_ = 0;
  std::size_t dueAt_ = kLeastSlack;
};

}  // namespace windrow
