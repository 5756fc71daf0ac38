#include "engine/rolling/window_counts.hpp"

#include <algorithm>
#include <array>

namespace windrow::engine {

void WindowCounts::count(const Samples& rows, const rolling::Ranges& ranges) {
  const std::uint32_t* heads = ranges.heads;
  const std::uint32_t* tails = ranges.tails;
  const std::size_t count = ranges.count;
  if (ofPairs_ || !rows.complete) {
    countBefore(rows, heads, count, head_, heads_.get());
    countBefore(rows, tails, count, tail_, tails_.get());
    heads = heads_.get();
    tails = tails_.get();
  }
  double* counts = counts_.get();
  std::uint32_t most = 0;
  for (std::size_t i = 0; i < count; ++i) {
    counts[i] = static_cast<std::int32_t>(tails[i] - heads[i]);
    most = std::max(most, tails[i] - heads[i]);
  }
  counts[count] = 0;
  most_ = most;
}

/// Edges move by uneven steps, so it first counts along a stretch of rows, and then looks them up.
[[gnu::noinline]] void WindowCounts::countBefore(const Samples& rows, const std::uint32_t* edges, std::size_t count,
                                                 Cursor& cursor, std::uint32_t* out) const {
  constexpr std::uint32_t kStretch = 512;
  std::array<std::uint32_t, kStretch + 1> before;
  const double* values = rows.values;
  const double* others = ofPairs_ ? rows.ys : values;
  auto [row, counted] = cursor;
  for (std::size_t i = 0; i < count;) {
    const std::uint32_t length = std::min(kStretch, edges[count - 1] - row);
    before[0] = counted;
    for (std::uint32_t k = 0; k < length; ++k) {
      counted += (isMissing(values[row + k]) ? 0U : 1U) & (isMissing(others[row + k]) ? 0U : 1U);
      before[k + 1] = counted;
    }
    for (; i < count && edges[i] - row <= length; ++i) out[i] = before[edges[i] - row];
    row += length;
  }
  cursor = {row, counted};
}

rolling::Ranges WindowCounts::closeUp(const Samples& rows, const rolling::Ranges& ranges, double* present) {
  for (const double x : std::span(rows.values + ranges.heads[0], rows.values + ranges.tails[ranges.count - 1])) {
    *present = x;
    present += isMissing(x) ? 0 : 1;
  }
  const std::uint32_t first = heads_[0];
  for (std::size_t i = 0; i < ranges.count; ++i) {
    heads_[i] -= first;
    tails_[i] -= first;
  }
  return {heads_.get(), tails_.get(), ranges.count};
}

}  // namespace windrow::engine
