#include "engine/kernels/kernels.hpp"

#include <algorithm>
#include <cmath>

#include "engine/kernels/piece.hpp"
#include "windrow/rolling/extremes.hpp"
#include "windrow/rolling/sum.hpp"
#include "windrow/rolling/variance.hpp"

namespace windrow::engine::kernels {
namespace {

/// Sets each result to `update(result, number of values in its window)`.
template <class Update>
void updateResults(const rolling::Rows& rows, const Update& update) {
  double* results = rows.results;
  const std::size_t window = rows.window;
  const std::size_t count = rows.count;
  for (std::size_t i = 0; rows.isStart && i < window; ++i) results[i] = update(results[i], static_cast<double>(i + 1));
  for (std::size_t i = window; i < count; ++i) results[i] = update(results[i], static_cast<double>(window));
}

}  // namespace

void count(Piece& piece, const Request& /*request*/) {
  updateResults(piece.rows(), [](double /*result*/, double values) { return values; });
}

void sum(Piece& piece, const Request& /*request*/) { rolling::sum(piece.rows()); }

void mean(Piece& piece, const Request& /*request*/) {
  if (piece.lastKernel() == sum) {
    updateResults(piece.rows(), [](double total, double values) { return total / values; });
  } else {
    rolling::mean(piece.rows());
  }
}

void min(Piece& piece, const Request& /*request*/) { rolling::min(piece.rows()); }

void max(Piece& piece, const Request& /*request*/) { rolling::max(piece.rows()); }

void variance(Piece& piece, const Request& request) { rolling::variance(piece.rows(), request.settings->ddof); }

void standardDeviation(Piece& piece, const Request& request) {
  if (piece.lastKernel() == variance) {
    updateResults(piece.rows(), [](double squared, double /*values*/) { return std::sqrt(squared); });
  } else {
    rolling::standardDeviation(piece.rows(), request.settings->ddof);
  }
}

void quantile(Piece& piece, const Request& request) {
  auto& [blocks, filter] = piece.sorting();
  if (piece.lastKernel() != quantile) blocks.sort(piece.rows());
  filter.run(piece.rows(), blocks, request.quantile, static_cast<Interpolation>(request.settings->interpolation));
}

}  // namespace windrow::engine::kernels
