#pragma once

#include <cstddef>
#include <vector>

#include "engine/query/question.hpp"
#include "engine/query/row_format.hpp"

namespace windrow::engine {

/// The end of every question: takes rows of statistics, runs the program, filters and ranks them, and writes those that
/// are asked for. It holds about twice the limit at most, and none if they come in order.
class Answer {
 public:
  Answer(const Plan& plan, const Question& question, std::size_t groups, ByteWriter& out);
  Answer(const Answer&) = delete;
  Answer& operator=(const Answer&) = delete;

  const RowFormat& format() const { return format_; }
  std::span<const Request> requests() const { return requests_; }
  bool isHidden(std::size_t group) const { return group + question_.hiddenGroups >= groups_; }
  /// Throws if so many rows are sure to come, and all would be kept.
  void expectRows(double count) const;

  /// Where the next row's header and statistics go.
  double* row() { return row_.data(); }
  /// Offers that row. If it is kept, gives where to write its lists; else null.
  ByteWriter* offer();
  void finish();

 private:
  struct Kept {
    /// In `cells_`.
    std::size_t from;
    std::size_t to;
  };

  bool precedes(const double* a, const double* b) const;
  void closeLastRow();
  void sort();
  void trim();

  const Question& question_;
  std::size_t groups_;
  ByteWriter& out_;
  std::vector<Request> requests_;
  Program program_;
  RowFormat format_;
  bool isRanked_;
  double count_ = 0;
  std::vector<double> row_;

  std::vector<double> cells_;
  std::vector<Kept> kept_;
  /// Once rows have been trimmed: the last that was kept.
  std::vector<double> worst_;
  ByteWriter toCells_;
};

}  // namespace windrow::engine
