#include "engine/kernels/block_runner.hpp"

#include <algorithm>

namespace windrow::engine {
namespace {

std::size_t capacityFor(std::size_t window, std::size_t arrayLength) {
  constexpr std::size_t kRowsInCache = 8192;
  const std::size_t pairOfBlocks = 2 * window;
  return std::min(arrayLength, window + std::max<std::size_t>(kRowsInCache / pairOfBlocks, 1) * pairOfBlocks);
}

}  // namespace

BlockRunner::BlockRunner(const Settings& settings, Catalog catalog, std::size_t arrayLength, std::size_t spareLength)
    : plan_(settings, catalog),
      capacity_(capacityFor(settings.size, arrayLength)),
      values_(new double[capacity_]),
      results_(new double[capacity_]),
      spare_(new double[spareLength]),
      scratch_(new simd::F64x2[arrayLength > settings.size ? 2 * settings.size : 0]) {}

void BlockRunner::start(std::size_t count, bool isStart) {
  rows_ = {values(), results(), count, plan_.settings.size, isStart, scratch_.get()};
  lastKernel_ = nullptr;
}

BlockRunner::Sorting& BlockRunner::sorting() {
  if (!sorting_) sorting_ = std::make_unique<Sorting>(capacity_, rows_.window);
  return *sorting_;
}

void BlockRunner::run(std::size_t request) {
  const Request& wanted = plan_.requests[request];
  wanted.statistic->kernel->overBlocks(*this, wanted);
  lastKernel_ = wanted.statistic->kernel;
}

}  // namespace windrow::engine
