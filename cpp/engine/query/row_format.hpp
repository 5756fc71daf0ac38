#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "engine/base/span.hpp"
#include "engine/query/bounds.hpp"
#include "engine/state/plan.hpp"

namespace windrow::engine {

/// The first numbers of a row of an answer or a step. Then come its statistics, the program's outputs, and any
/// `Bounds`. After those, each statistic that is a list has its length and its numbers.
enum class RowColumn : std::uint8_t { kGroup, kFrom, kTo, kExact, kEvents, kLevel, kResults };

/// Fills in rows of one shape.
class RowFormat {
 public:
  static constexpr std::size_t indexOf(RowColumn column) { return static_cast<std::size_t>(column); }

  /// The requests and the program must outlive it.
  RowFormat(std::span<const Request> requests, const Program& program, bool withBounds = false)
      : requests_(requests), program_(program), withBounds_(withBounds) {}

  std::size_t results() const { return requests_.size() + program_.outputs(); }
  /// Without its lists.
  std::size_t width() const { return indexOf(RowColumn::kResults) + results() + (withBounds_ ? Bounds::kNumbers : 0); }

  static double* resultsIn(double* row) { return row + indexOf(RowColumn::kResults); }

  static void setHeader(double* row, std::size_t group, Span span, bool isExact, double events, int level = 0) {
    row[indexOf(RowColumn::kGroup)] = static_cast<double>(group);
    row[indexOf(RowColumn::kFrom)] = span.from;
    row[indexOf(RowColumn::kTo)] = span.to;
    row[indexOf(RowColumn::kExact)] = isExact ? 1 : 0;
    row[indexOf(RowColumn::kEvents)] = events;
    row[indexOf(RowColumn::kLevel)] = level;
  }

  void setBounds(double* row, const Bounds& bounds) const {
    std::memcpy(resultsIn(row) + results(), &bounds, sizeof bounds);
  }

  /// Once the statistics are in.
  void runProgram(double* row) const {
    if (!program_.empty()) program_.runRow(resultsIn(row), resultsIn(row) + requests_.size());
  }

  void writeLists(const Row& aggregates, ByteWriter& writer) const {
    for (const Request& request : requests_) {
      if (request.has(kIsList))
        request.field->part->writeList(aggregates.at(*request.field), request.parameter, writer);
    }
  }

 private:
  std::span<const Request> requests_;
  const Program& program_;
  bool withBounds_;
};

}  // namespace windrow::engine
