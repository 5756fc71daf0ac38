#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/query/history_view.hpp"

namespace windrow::engine {

using Histories = std::span<History* const>;

/// Some keys of a history, taken together. Keys are combined here and nowhere else. The ends of a stretch of partitions
/// must be edges of drawers.
class HistoryGroup {
 public:
  /// It gathers rows of this layout, and heeds the stretches in it.
  HistoryGroup(const HistoryView& view, const RowLayout& layout) : view_(view), layout_(layout) {}

  void reset(Histories histories);

  /// The start of the oldest drawer from `from` on that may have something, or else of the open one.
  Partition firstFilled(Partition from);
  Span withDefault(Span range);
  /// Events, or a share of a stretch.
  bool hasAnything(Partition from, Partition to);
  /// Joins their events and their shares to a row.
  void gather(Row& into, Partition from, Partition to);
  /// The last value of a column that has `last`, before an edge that never moves back. NaN if none is kept.
  double lastValueBefore(const Field& last, Partition edge);

 private:
  struct Entry {
    Partition start;
    std::uint32_t key;
    const Row* row;
  };

  /// The nearest piece with a stretch in one field of one key, as seen from any edge in [from, to].
  struct Neighbour {
    Partition from = INT64_MAX;
    Partition to = INT64_MIN;
    const Row* row = nullptr;
  };

  bool usesIndex();
  const Entry* firstEntryFrom(Partition from) const;
  /// INT64_MAX if there is none.
  Partition firstPieceFrom(Partition from);
  template <class Visit>
  void forEachRow(Partition from, Partition to, const Visit& visit);

  const Row& settledRowOf(std::size_t key, Partition from, Partition to);
  static const Row* heldBefore(const History& history, const Field& field, Partition edge, Neighbour& known);
  static const Row* riseFrom(const History& history, const Field& field, Partition edge, Neighbour& known);

  const HistoryView& view_;
  const RowLayout& layout_;
  Histories histories_;

  /// The pieces of all keys in order, once searching each key has cost as much as sorting them.
  std::vector<Entry> index_;
  bool isIndexed_ = false;
  std::size_t searches_ = 0;
  std::size_t searchesToIndex_ = 0;

  std::optional<Row> oneKey_;
  /// For each key, one for each of the plan's fields that stretch.
  std::vector<Neighbour> neighbours_;

  RowLayout lastFields_;
  /// Those of all that is before `previousEnd_`.
  std::optional<Row> previous_;
  Partition previousEnd_ = 0;
};

}  // namespace windrow::engine
