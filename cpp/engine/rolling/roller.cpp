#include "engine/rolling/roller.hpp"

#include <algorithm>
#include <cstdint>

namespace windrow::engine {

[[gnu::noinline]] double Roller::pairsIn(Position from, Position to) const {
  double pairs = 0;
  for (; from != to; ++from) project<Pair>(columns_.log, from, [&](const Pair& /*pair*/) { pairs += 1; });
  return pairs;
}

void Roller::moveTo(Position head, Position tail) {
  if (countsPairs_) pairs_ += pairsIn(columns_.tail, tail) - pairsIn(columns_.log.head(), head);
  columns_.admit(static_cast<std::size_t>(tail - columns_.tail));
  columns_.evictOrdered(static_cast<std::size_t>(head - columns_.log.head()));
}

void Roller::startGroup() {
  moveTo(groupEnd_, groupEnd_);
  columns_.before = {};
  groupEnd_ = groupEnds_[nextGroup_++];
}

/// The edges are those of pandas.
void Roller::slideTo(Position row) {
  const Settings& settings = plan_.settings;
  const EventLog& log = columns_.log;
  Position head = log.head();
  Position tail = groupEnd_;
  if (settings.size > 0) {
    const Position end = row + 1 + (settings.centered ? (settings.size - 1) / 2 : 0);
    const Position length = settings.size + (settings.closedLeft ? 1 : 0);
    if (end > head + length) head = end - length;
    tail = std::min(tail, end - (settings.closedRight ? 0 : 1));
  }
  if (settings.duration > 0) {
    const double time = log.times[row];
    const double end = settings.centered ? settings.shifted(time, settings.duration / 2) : time;
    const double start = settings.shifted(time, settings.centered ? -settings.duration / 2 : -settings.duration);
    while (head < row && (settings.closedLeft ? log.times[head] < start : log.times[head] <= start)) ++head;
    Position byTime = row + 1;
    if (settings.centered || !settings.closedRight) {
      byTime = columns_.tail;
      while (byTime < tail && (settings.closedRight ? log.times[byTime] <= end : log.times[byTime] < end)) ++byTime;
    }
    tail = std::min(tail, byTime);
    columns_.now = end;
  }
  moveTo(head, std::max({head, tail, columns_.tail}));
}

/// `slideTo` for a window that ends with its row, where no column or count follows each value.
[[gnu::always_inline]] inline void Roller::slidePlainlyTo(Position row) {
  const Settings& settings = plan_.settings;
  EventLog& log = columns_.log;
  Position head = log.head();
  if (settings.size > 0 && row - head >= settings.size) ++head;
  if (settings.duration > 0) head = log.firstLaterThan(settings.startFor(log.times[row]), head, row);
  log.pop(static_cast<std::size_t>(head - log.head()));
  columns_.tail = row + 1;
}

const double* Roller::roll(std::size_t rows) {
  const Settings& settings = plan_.settings;
  const bool isPlain = !settings.centered && !settings.closedLeft && settings.closedRight && !countsPairs_ &&
                       !plan_.hasEagerColumns && columns_.log.isCompleteFrom(0);
  const auto wanted = plan_.wanted();
  const double minCount = settings.minCount;
  for (std::size_t i = 0; i < rows; ++i, ++row_) {
    if (row_ == groupEnd_) startGroup();
    isPlain ? slidePlainlyTo(row_) : slideTo(row_);
    double* out = &results_[i];
    for (std::size_t column = 0; column < wanted.size(); ++column) {
      const Request& request = wanted[column];
      out[column * kRowsAtOnce] = minCount == 0 || countFor(request) >= minCount ? columns_.read(request) : kNaN;
    }
  }
  return results_.data();
}

}  // namespace windrow::engine
