#include "engine/query/answer.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "engine/base/merge_sort.hpp"

namespace windrow::engine {

namespace {

void appendBytes(std::span<const std::byte> bytes, void* to) {
  auto& cells = *static_cast<std::vector<double>*>(to);
  cells.resize(cells.size() + bytes.size() / sizeof(double));
  std::memcpy(cells.data() + cells.size() - bytes.size() / sizeof(double), bytes.data(), bytes.size());
}

double cellOf(const double* row, RowColumn column) { return row[RowFormat::indexOf(column)]; }

}  // namespace

Answer::Answer(const Plan& plan, const Question& question, std::size_t groups, ByteWriter& out)
    : question_(question),
      groups_(groups),
      out_(out),
      requests_(plan.requestsFor(question.wanted)),
      program_(parseProgram(question.program, requests_.size())),
      format_(requests_, program_, question.withBounds),
      isRanked_(!question.order.empty() || (question.spans != Question::kWhole && groups > 1)),
      row_(format_.width()),
      toCells_(appendBytes, &cells_) {
  const auto isSound = [&](const Question::Order& it) {
    return it.by == Question::Order::kRank ? (it.index + 1) * groups <= question.ranks.size()
                                           : it.by == Question::Order::kTime || it.index < format_.results();
  };
  if (!std::ranges::all_of(question.order, isSound) || question.condition >= static_cast<int>(format_.results())) {
    throw BadMessage{};
  }
}

void Answer::expectRows(double count) const {
  // Rows that are looked at and let go take time too.
  constexpr double kMostOffered = 20 * kMostRows;
  if (count > (question_.condition < 0 && question_.limit > kMostRows ? kMostRows : kMostOffered)) throw TooManyRows{};
}

bool Answer::precedes(const double* a, const double* b) const {
  for (const auto& [by, index, falls] : question_.order) {
    const auto valueOf = [&, by = by, index = index](const double* row) {
      if (by == Question::Order::kResult) return row[RowFormat::indexOf(RowColumn::kResults) + index];
      if (by == Question::Order::kTime) return cellOf(row, RowColumn::kFrom);
      return question_.ranks[index * groups_ + static_cast<std::size_t>(cellOf(row, RowColumn::kGroup))];
    };
    const double x = valueOf(a);
    const double y = valueOf(b);
    if (x < y || x > y) return (x < y) != falls;
    if (std::isnan(x) != std::isnan(y)) return std::isnan(y);
  }
  for (const RowColumn column : {RowColumn::kTo, RowColumn::kFrom, RowColumn::kGroup}) {
    if (cellOf(a, column) != cellOf(b, column)) return cellOf(a, column) < cellOf(b, column);
  }
  return false;
}

ByteWriter* Answer::offer() {
  format_.runProgram(row());
  if (question_.condition >= 0 && !(std::abs(RowFormat::resultsIn(row())[question_.condition]) > 0)) return nullptr;
  if (!isRanked_) {
    if (count_ >= question_.limit) return nullptr;
    if (++count_ > kMostRows) throw TooManyRows{};
    out_.f64s(row_);
    return &out_;
  }
  if (question_.limit == 0 || (!worst_.empty() && !precedes(row(), worst_.data()))) return nullptr;
  closeLastRow();
  if (static_cast<double>(kept_.size()) >= 2 * question_.limit + 16) trim();
  if (question_.limit > kMostRows && static_cast<double>(kept_.size()) >= kMostRows) throw TooManyRows{};
  kept_.push_back({cells_.size(), 0});
  cells_.insert(cells_.end(), row_.begin(), row_.end());
  return &toCells_;
}

void Answer::closeLastRow() {
  toCells_.flush();
  if (!kept_.empty() && kept_.back().to == 0) kept_.back().to = cells_.size();
}

void Answer::sort() {
  mergeSort(kept_, [this](Kept a, Kept b) { return precedes(&cells_[a.from], &cells_[b.from]); });
  if (static_cast<double>(kept_.size()) > question_.limit) kept_.resize(static_cast<std::size_t>(question_.limit));
}

void Answer::trim() {
  sort();
  std::vector<double> cells;
  for (Kept& it : kept_) {
    const std::size_t from = cells.size();
    cells.insert(cells.end(), cells_.data() + it.from, cells_.data() + it.to);
    it = {from, cells.size()};
  }
  cells_.swap(cells);
  worst_.assign(cells_.data() + kept_.back().from, cells_.data() + kept_.back().to);
}

void Answer::finish() {
  closeLastRow();
  sort();
  for (const Kept& it : kept_) out_.f64s({cells_.data() + it.from, cells_.data() + it.to});
}

}  // namespace windrow::engine
