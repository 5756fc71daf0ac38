#include "engine/rolling/window_bounds.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "engine/base/span.hpp"

namespace windrow::engine {
namespace {

/// The first row in [from, to) that is later than `limit`, or else `to`.
[[gnu::always_inline]] inline std::uint32_t firstLater(const double* times, double limit, std::uint32_t from,
                                                       std::uint32_t to) {
  // With irregular times, counting among several costs less than a branch that guesses wrong.
  for (; to - from >= 5; from += 5) {
    const double* next = times + from;
    if (next[4] <= limit) continue;
    const simd::Mask passed = (simd::load(next) <= limit) + (simd::load(next + 2) <= limit);
    return from - static_cast<std::uint32_t>(passed[0] + passed[1]);
  }
  while (from != to && times[from] <= limit) ++from;
  return from;
}

}  // namespace

WindowBounds::WindowBounds(const Settings& settings, const Table& table, std::size_t batchSize)
    : settings_(settings),
      table_(table),
      heads_(uninitialized<std::uint32_t>(batchSize)),
      tails_(uninitialized<std::uint32_t>(batchSize)),
      limits_(uninitialized<double>(batchSize)),
      found_(uninitialized<std::uint32_t>(batchSize)) {}

double WindowBounds::endOf(std::size_t row) const {
  if (settings_.duration == 0) return -kInfinity;
  const double time = table_.rows.times[row];
  return settings_.centered ? settings_.shifted(time, settings_.duration / 2) : time;
}

[[gnu::noinline]] rolling::Ranges WindowBounds::find(std::size_t from, std::size_t to) {
  const double reach = settings_.centered ? settings_.duration / 2 : 0;
  // Such a window does not see later rows of the same time.
  const bool endsWithRow = !settings_.centered && settings_.closedRight;
  table_.forEachRun(from, to, [&](const Table::Run& run) {
    std::uint32_t* heads = &heads_[run.from - from];
    std::uint32_t* tails = &tails_[run.from - from];
    if (settings_.size > 0 || !endsWithRow) boundBySize(run, heads, tails);
    if (settings_.duration == 0) return;
    const std::uint32_t* found = found_.get();
    const auto first = static_cast<std::uint32_t>(run.from);
    const auto count = static_cast<std::uint32_t>(run.to - run.from);
    boundByTime(run, reach - settings_.duration, !settings_.closedLeft, headByTime_);
    if (settings_.size == 0 && endsWithRow) {
      for (std::uint32_t i = 0; i < count; ++i) {
        heads[i] = std::min(found[i], first + i);
        tails[i] = first + i + 1;
      }
      return;
    }
    for (std::uint32_t i = 0; i < count; ++i) heads[i] = std::max(heads[i], std::min(found[i], first + i));
    if (endsWithRow) return;
    boundByTime(run, reach, settings_.closedRight, tailByTime_);
    for (std::uint32_t i = 0; i < count; ++i) tails[i] = std::max(heads[i], std::min(tails[i], found[i]));
  });
  return {heads_.get(), tails_.get(), to - from, endsWithRow};
}

void WindowBounds::boundBySize(const Table::Run& run, std::uint32_t* heads, std::uint32_t* tails) const {
  // With no size, a window may reach as far as any group does.
  const std::size_t size = settings_.size > 0 ? settings_.size : 2 * table_.rows.size + 1;
  const std::size_t ahead = settings_.centered ? (size - 1) / 2 : 0;
  const std::size_t length = size + (settings_.closedLeft ? 1 : 0);
  const std::size_t open = settings_.closedRight ? 0 : 1;
  const auto [from, to, groupBegin, groupEnd] = run;
  for (std::size_t end = from + 1 + ahead; end <= to + ahead; ++end) {
    *heads++ = static_cast<std::uint32_t>(std::max(end, groupBegin + length) - length);
    *tails++ = static_cast<std::uint32_t>(std::min(groupEnd, end - open));
  }
}

/// Finds for each row the first of its group that is past the row's time plus `shift`.
[[gnu::noinline]] void WindowBounds::boundByTime(const Table::Run& run, double shift, bool passesEqual,
                                                 std::uint32_t& cursor) {
  const double* times = table_.rows.times;
  const std::size_t count = run.to - run.from;
  double* limits = limits_.get();
  const double* own = times + run.from;
  if (settings_.ticks == 0) {
    for (std::size_t i = 0; i + 1 < count; i += 2) simd::store(limits + i, simd::load(own + i) + shift);
    limits[count - 1] = own[count - 1] + shift;
  } else {
    for (std::size_t i = 0; i < count; ++i) limits[i] = settings_.shifted(own[i], shift);
  }
  for (std::size_t i = 0; !passesEqual && i < count; ++i) limits[i] = justBefore(limits[i]);

  // Each search waits for the one before it, so the two halves of the run go side by side.
  std::uint32_t* found = found_.get();
  const auto end = static_cast<std::uint32_t>(run.groupEnd);
  const std::size_t half = count / 2;
  std::uint32_t early = std::max(cursor, static_cast<std::uint32_t>(run.groupBegin));
  auto late = static_cast<std::uint32_t>(std::upper_bound(times + early, times + end, limits[half]) - times);
  for (std::size_t i = 0; half + i < count; ++i) {
    found[i] = early = firstLater(times, limits[i], early, end);
    found[half + i] = late = firstLater(times, limits[half + i], late, end);
  }
  cursor = late;
}

}  // namespace windrow::engine
