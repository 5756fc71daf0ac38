#include "engine/kernels/piece.hpp"

#include <algorithm>

namespace windrow::engine {
namespace {

std::size_t capacityFor(std::size_t window, std::size_t arrayLength) {
  constexpr std::size_t kRowsInCache = 8192;
  const std::size_t pairOfBlocks = 2 * window;
  return std::min(arrayLength, window + std::max<std::size_t>(kRowsInCache / pairOfBlocks, 1) * pairOfBlocks);
}

}  // namespace

Piece::Piece(const Settings& settings, std::size_t arrayLength)
    : plan_(settings),
      capacity_(capacityFor(settings.size, arrayLength)),
      values_(new double[capacity_]),
      results_(new double[capacity_]),
      scratch_(new simd::F64x2[arrayLength > settings.size ? 2 * settings.size : 0]) {}

void Piece::start(std::size_t count, bool isStart) {
  rows_ = {values(), results(), count, plan_.settings.size, isStart, scratch_.get()};
  lastKernel_ = nullptr;
}

Piece::Sorting& Piece::sorting() {
  if (!sorting_) sorting_ = std::make_unique<Sorting>(capacity_, rows_.window);
  return *sorting_;
}

void Piece::run(std::size_t request) {
  const Request& wanted = plan_.requests[request];
  wanted.statistic->kernel(*this, wanted);
  lastKernel_ = wanted.statistic->kernel;
}

}  // namespace windrow::engine
