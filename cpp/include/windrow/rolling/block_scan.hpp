#pragma once

#include <algorithm>
#include <cstddef>

#include "windrow/simd.hpp"

/// Windows of a fixed size over a whole array. Two stacks then flip once for each block of `window` rows, so a row's
/// result is a suffix of the block before it with a prefix of its own. Two blocks are scanned at once, one in each
/// lane.
namespace windrow::rolling {

/// Some rows of an array. The first `window` rows get results only if the array begins with them.
struct Rows {
  const double* values;
  double* results;
  std::size_t count;
  std::size_t window;
  bool isStart;
  /// Room for `2 * window` vectors. It is not used unless `count > window`.
  simd::F64x2* scratch;
};

template <class Scan>
typename Scan::Running startSuffix(const Scan& scan, simd::F64x2 pivot) {
  if constexpr (requires { scan.startSuffix(); }) {
    return scan.startSuffix();
  } else {
    return scan.start(pivot);
  }
}

/// A scan has:
///   Running start(pivot)                       nothing yet; the pivot is in every window of the block
///   Running startSuffix()                      optional, if suffixes start otherwise
///   void add(running, x)
///   Suffix keep(running)                       what a suffix must remember, in one or two vectors
///   Size sized(count)                          whatever depends on the number of values alone
///   F64x2 finish(suffix, running, size)
template <class Scan>
[[gnu::noinline]] void scanBlocks(Scan& result, const Rows& rows) {
  // A copy stays in registers, where the stores below could not be proved to leave the original alone.
  Scan scan = result;
  using simd::F64x2;
  using Suffix = typename Scan::Suffix;
  static_assert(sizeof(Suffix) <= 2 * sizeof(F64x2));
  const std::size_t window = rows.window;
  const std::size_t count = rows.count;

  if (rows.isStart && count > 0) {
    auto prefix = scan.start(simd::both(rows.values[0]));
    const Suffix nothing = scan.keep(startSuffix(scan, simd::both(rows.values[0])));
    for (std::size_t i = 0; i < std::min(window, count); ++i) {
      scan.add(prefix, simd::both(rows.values[i]));
      rows.results[i] = scan.finish(nothing, prefix, scan.sized(static_cast<double>(i + 1)))[0];
    }
  }

  auto* suffixes = reinterpret_cast<Suffix*>(rows.scratch);
  const auto full = scan.sized(static_cast<double>(window));
  for (std::size_t first = window; first < count; first += 2 * window) {
    // A block may start anywhere, so the last one overlaps its partner rather than run past the end.
    const std::size_t second = std::max(first, std::min(first + window, count - window));
    const double* a = rows.values + first;
    const double* b = rows.values + second;
    const F64x2 pivot{*a, *b};

    // Two rows a turn, so that memory is read and written in whole vectors.
    auto suffix = startSuffix(scan, pivot);
    Suffix* kept = suffixes + window;
    for (std::size_t i = window; i > 2; i -= 2) {
      const auto [older, newer] = simd::transpose(simd::load(a - window + i - 2), simd::load(b - window + i - 2));
      kept -= 2;
      kept[1] = scan.keep(suffix);
      scan.add(suffix, newer);
      kept[0] = scan.keep(suffix);
      scan.add(suffix, older);
    }
    if (window % 2 == 0) {
      suffixes[1] = scan.keep(suffix);
      scan.add(suffix, F64x2{*(a - window + 1), *(b - window + 1)});
    }
    suffixes[0] = scan.keep(suffix);

    auto prefix = scan.start(pivot);
    double* resultsA = rows.results + first;
    double* resultsB = rows.results + second;
    const std::size_t length = std::min(window, count - first);
    kept = suffixes;
    for (std::size_t i = 0; i + 2 <= length; i += 2, kept += 2) {
      const auto [older, newer] = simd::transpose(simd::load(a + i), simd::load(b + i));
      scan.add(prefix, older);
      const F64x2 atOlder = scan.finish(kept[0], prefix, full);
      scan.add(prefix, newer);
      const auto [ofA, ofB] = simd::transpose(atOlder, scan.finish(kept[1], prefix, full));
      simd::store(resultsA + i, ofA);
      simd::store(resultsB + i, ofB);
    }
    if (length % 2 == 1) {
      scan.add(prefix, F64x2{a[length - 1], b[length - 1]});
      const F64x2 lanes = scan.finish(*kept, prefix, full);
      resultsA[length - 1] = lanes[0];
      resultsB[length - 1] = lanes[1];
    }
  }
  result = scan;
}

}  // namespace windrow::rolling
