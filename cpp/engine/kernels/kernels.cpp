#include "engine/kernels/kernels.hpp"

#include <algorithm>
#include <cmath>

#include "engine/kernels/block_runner.hpp"
#include "engine/kernels/range_runner.hpp"
#include "windrow/rolling/extremes.hpp"
#include "windrow/rolling/sum.hpp"
#include "windrow/rolling/variance.hpp"

namespace windrow::engine::kernels {
namespace {

using simd::F64x2;

/// Sets each result to `update(result, number of values in its window)`.
template <class Update>
void updateResults(const rolling::Rows& rows, const Update& update) {
  double* results = rows.results;
  const std::size_t window = rows.window;
  const std::size_t count = rows.count;
  const std::size_t partial = rows.isStart ? std::min(window, count) : 0;
  for (std::size_t i = 0; i < partial; ++i) results[i] = update(results[i], static_cast<double>(i + 1));
  for (std::size_t i = window; i < count; ++i) results[i] = update(results[i], static_cast<double>(window));
}

void countBlocks(BlockRunner& blocks, const Request& /*request*/) {
  updateResults(blocks.rows(), [](double /*result*/, double values) { return values; });
}

void meanOfBlocks(BlockRunner& blocks, const Request& /*request*/) {
  if (blocks.lastKernel() == &sum) {
    updateResults(blocks.rows(), [](double total, double values) { return total / values; });
  } else {
    rolling::mean(blocks.rows());
  }
}

void deviationOfBlocks(BlockRunner& blocks, const Request& request) {
  if (blocks.lastKernel() == &variance) {
    updateResults(blocks.rows(), [](double squared, double /*values*/) { return std::sqrt(squared); });
  } else {
    rolling::standardDeviation(blocks.rows(), request.settings->ddof);
  }
}

void errorOfBlocks(BlockRunner& blocks, const Request& request) {
  variance.overBlocks(blocks, request);
  updateResults(blocks.rows(), [](double squared, double values) { return std::sqrt(squared / values); });
}

void quantileOfBlocks(BlockRunner& blocks, const Request& request) {
  auto& [sorted, filter] = blocks.sorting();
  if (blocks.lastKernel() != &quantile) sorted.sort(blocks.rows());
  filter.run(blocks.rows(), sorted, request.parameter, static_cast<Interpolation>(request.settings->interpolation));
}

bool scanSums(RangeRunner& ranges) {
  const auto values = ranges.values();
  const double base = rolling::exactBase({values.data(), nullptr, values.size(), ranges.longest(), false, nullptr});
  if (base != 0) ranges.scan(rolling::ExactSumRangeScan{{}, base});
  return base != 0;
}

bool scanExtremes(RangeRunner& ranges) {
  const rolling::Survey survey(ranges.values().data(), ranges.values().size());
  if (!survey.isFinite() || survey.mayHaveNegativeZero()) return false;
  ranges.scan(rolling::ExtremesRangeScan{});
  return true;
}

bool scanPowerSums(RangeRunner& ranges) {
  ranges.scan(rolling::PowerSumRangeScan{});
  return true;
}

bool finishSums(const RangeRunner& ranges, const Settings& /*settings*/, double* results) {
  ranges.finish(results, [](F64x2 coarse, F64x2 fine, F64x2 /*count*/) { return coarse + fine; });
  return true;
}

bool finishMeans(const RangeRunner& ranges, const Settings& /*settings*/, double* results) {
  ranges.finish(results, [](F64x2 coarse, F64x2 fine, F64x2 count) { return (coarse + fine) / count; });
  return true;
}

template <bool kGreatest>
bool finishExtremes(const RangeRunner& ranges, const Settings& /*settings*/, double* results) {
  ranges.finish(results, [](F64x2 least, F64x2 mirrored, F64x2 count) {
    return simd::select(count > 0, kGreatest ? -mirrored : least, simd::both(kNaN));
  });
  return true;
}

/// The relative error is under 1.5 n c 2^-53, where the final difference cancels by a factor of c. It is kept under
/// 7e-10, which also turns away whatever is not finite.
[[gnu::noinline]] bool finishSpreads(const RangeRunner& ranges, double ddof, bool takesRoot, bool isOfMean,
                                     double* results) {
  simd::Mask accurate = ~simd::Mask{};
  ranges.finish(results, [&](F64x2 deviations, F64x2 squares, F64x2 count) {
    const F64x2 scaled = squares * count;
    const F64x2 dividend = scaled - deviations * deviations;
    accurate &= dividend - scaled * count * 0x1p-22 >= 0;
    const F64x2 divisor = simd::select(count > ddof, count * (count - ddof), simd::both(kNaN));
    const F64x2 squared = dividend / (isOfMean ? divisor * count : divisor);
    return takesRoot ? simd::sqrt(squared) : squared;
  });
  return simd::all(accurate);
}

template <bool kTakesRoot, bool kIsOfMean>
bool finishSpreads(const RangeRunner& ranges, const Settings& settings, double* results) {
  return finishSpreads(ranges, settings.ddof, kTakesRoot, kIsOfMean, results);
}

}  // namespace

const Kernel count{countBlocks};
const Kernel sum{[](BlockRunner& blocks, const Request&) { rolling::sum(blocks.rows()); }, scanSums, finishSums};
/// It needs a duration, so it never meets blocks. The caller divides by each row's seconds.
const Kernel sumRate{nullptr, scanSums, finishSums};
const Kernel mean{meanOfBlocks, scanSums, finishMeans};
const Kernel min{[](BlockRunner& blocks, const Request&) { rolling::min(blocks.rows()); }, scanExtremes,
                 finishExtremes<false>};
const Kernel max{[](BlockRunner& blocks, const Request&) { rolling::max(blocks.rows()); }, scanExtremes,
                 finishExtremes<true>};
const Kernel variance{
    [](BlockRunner& blocks, const Request& request) { rolling::variance(blocks.rows(), request.settings->ddof); },
    scanPowerSums, finishSpreads<false, false>};
const Kernel standardDeviation{deviationOfBlocks, scanPowerSums, finishSpreads<true, false>};
const Kernel standardError{errorOfBlocks, scanPowerSums, finishSpreads<true, true>};
const Kernel quantile{quantileOfBlocks};

}  // namespace windrow::engine::kernels
