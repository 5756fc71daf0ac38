#include "engine/query/history_group.hpp"

#include <algorithm>

#include <cmath>
#include "engine/base/merge_sort.hpp"

namespace windrow::engine {

void HistoryGroup::reset(Histories histories) {
  histories_ = histories;
  index_.clear();
  isIndexed_ = false;
  searches_ = searchesToIndex_ = 0;
  neighbours_.clear();
  previous_.reset();
}

bool HistoryGroup::usesIndex() {
  // A question with one row for each group never gets this far.
  constexpr std::size_t kFreeSearches = 12;
  constexpr std::size_t kFewKeys = 4;
  if (isIndexed_ || histories_.size() <= kFewKeys || ++searches_ < kFreeSearches) return isIndexed_;
  if (searchesToIndex_ == 0) {
    std::size_t pieces = 0;
    for (const History* history : histories_) pieces += history->store().size();
    searchesToIndex_ = kFreeSearches + 2 * pieces / histories_.size();
  }
  if (searches_ < searchesToIndex_) return false;
  for (std::uint32_t key = 0; key < histories_.size(); ++key) {
    histories_[key]->store().forEachIn(view_.timeline().oldest(), INT64_MAX, [&](const History::Store::Piece& piece) {
      index_.push_back({piece.start, key, &piece.aggregate});
    });
  }
  mergeSort(index_,
            [](const Entry& a, const Entry& b) { return a.start != b.start ? a.start < b.start : a.key < b.key; });
  return isIndexed_ = true;
}

const HistoryGroup::Entry* HistoryGroup::firstEntryFrom(Partition from) const {
  return index_.data() +
         (std::ranges::partition_point(index_, [from](const Entry& it) { return it.start < from; }) - index_.begin());
}

Partition HistoryGroup::firstPieceFrom(Partition from) {
  if (usesIndex()) {
    const Entry* entry = firstEntryFrom(from);
    return entry != index_.data() + index_.size() ? entry->start : INT64_MAX;
  }
  Partition first = INT64_MAX;
  for (const History* history : histories_) {
    if (const auto* piece = history->store().firstFrom(from)) first = std::min(first, piece->start);
    if (first == from) break;
  }
  return first;
}

template <class Visit>
void HistoryGroup::forEachRow(Partition from, Partition to, const Visit& visit) {
  if (usesIndex()) {
    for (const Entry* it = firstEntryFrom(from); it != index_.data() + index_.size() && it->start < to; ++it)
      visit(*it->row);
    return;
  }
  for (const History* history : histories_) {
    history->store().forEachIn(from, to, [&](const History::Store::Piece& piece) { visit(piece.aggregate); });
  }
}

Partition HistoryGroup::firstFilled(Partition from) {
  const Timeline& timeline = view_.timeline();
  const Partition first = timeline.drawerOf(std::min(firstPieceFrom(from), timeline.open().from)).from;
  return layout_.hasStretches && hasAnything(from, first) ? from : first;
}

Span HistoryGroup::withDefault(Span range) {
  if (!std::isnan(range.from)) return range;
  const double retained = view_.retainedFrom();
  return {std::min(std::max(retained, view_.timeOf(firstFilled(view_.drawerAt(retained).from))), range.to), range.to};
}

bool HistoryGroup::hasAnything(Partition from, Partition to) {
  if (from >= to) return false;
  if (firstPieceFrom(from) < to) return true;
  for (std::size_t key = 0; layout_.hasStretches && key < histories_.size(); ++key) {
    if (Contents::of(settledRowOf(key, from, to)).hasShare) return true;
  }
  return false;
}

void HistoryGroup::gather(Row& into, Partition from, Partition to) {
  if (from >= to) return;
  // No two pieces of one key have an event at the same time, so only those of different keys can tie.
  if (!layout_.hasStretches) return forEachRow(from, to, [&](const Row& row) { into.join(row); });
  for (std::size_t key = 0; key < histories_.size(); ++key) into.join(settledRowOf(key, from, to));
}

const Row& HistoryGroup::settledRowOf(std::size_t key, Partition from, Partition to) {
  const Plan& plan = view_.shared().plan;
  const History& history = *histories_[key];
  const std::size_t each = plan.stretchRows.fields.size();
  neighbours_.resize(histories_.size() * each);
  Row& row = oneKey_ ? *oneKey_ : oneKey_.emplace(layout_);
  row.reset();
  history.store().forEachIn(from, to, [&](const History::Store::Piece& piece) { row.absorb(piece.aggregate); });

  const Span span{view_.timeOf(from), std::min(view_.timeOf(to), view_.now())};
  Neighbour* known = &neighbours_[key * each];
  for (const Field& field : layout_.fields) {
    if (field.accumulator->stretch == Accumulator::kBack) {
      const Row* next = riseFrom(history, field, to, *known++);
      Rises::settle(*row.at<Rises::Aggregate>(field),
                    (next != nullptr ? *next->at<Rises::Aggregate>(field) : Rises::empty()).first, span);
    } else if (field.accumulator->stretch == Accumulator::kForward) {
      Timed before = history.state()->before(plan, field);
      if (const Row* last = heldBefore(history, field, from, *known++)) {
        keepLater(before, last->at<Holds::Aggregate>(field)->last);
      }
      Holds(plan.settings).settle(*row.at<Holds::Aggregate>(field), before, span);
    }
  }
  return row;
}

const Row* HistoryGroup::heldBefore(const History& history, const Field& field, Partition edge, Neighbour& known) {
  if (edge < known.from) known = {INT64_MIN, INT64_MIN, nullptr};
  const auto* piece = edge > known.to ? history.store().lastBefore(edge) : nullptr;
  for (; piece != nullptr && piece->start >= known.to; piece = history.store().lastBefore(piece->start)) {
    if (Holds::isBlank(*piece->aggregate.at<Holds::Aggregate>(field))) continue;
    known = {piece->start + 1, edge, &piece->aggregate};
    break;
  }
  known.to = std::max(known.to, edge);
  return known.row;
}

const Row* HistoryGroup::riseFrom(const History& history, const Field& field, Partition edge, Neighbour& known) {
  if (known.from <= edge && edge <= known.to) return known.row;
  const auto* piece = history.store().firstFrom(edge);
  while (piece != nullptr && Rises::isBlank(*piece->aggregate.at<Rises::Aggregate>(field))) {
    piece = history.store().firstFrom(piece->start + 1);
  }
  known = piece != nullptr ? Neighbour{edge, piece->start, &piece->aggregate} : Neighbour{edge, INT64_MAX, nullptr};
  return known.row;
}

double HistoryGroup::lastValueBefore(const Field& last, Partition edge) {
  if (lastFields_.fields.empty()) {
    for (const Field& field : view_.shared().plan.rows.fields) {
      if (view_.shared().plan.basics[field.inputs.x].last == &field) lastFields_.add(field);
    }
  }
  if (previous_) {
    forEachRow(previousEnd_, edge, [this](const Row& row) { previous_->join(row); });
  } else {
    previous_.emplace(lastFields_);
    for (const History* history : histories_) {
      for (const Field& field : lastFields_.fields) {
        const auto* piece = history->store().lastBefore(edge);
        for (; piece != nullptr && piece->start >= view_.timeline().oldest();
             piece = history->store().lastBefore(piece->start)) {
          field.part->join(previous_->at(field), piece->aggregate.at(field));
          if (piece->aggregate.at<Timed>(field)->time > -kInfinity) break;
        }
      }
    }
  }
  previousEnd_ = edge;
  return previous_->at<Timed>(last)->value;
}

}  // namespace windrow::engine
