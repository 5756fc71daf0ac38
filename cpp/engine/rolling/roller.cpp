#include "engine/rolling/roller.hpp"

#include <algorithm>
#include <cstdint>

namespace windrow::engine {

void Roller::startGroup() {
  columns_.admit(static_cast<std::size_t>(groupEnd_ - columns_.tail));
  columns_.evictOrdered(columns_.orderedLength());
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
    const double end = settings.centered ? time + settings.duration / 2 : time;
    const double start = time - (settings.centered ? settings.duration / 2 : settings.duration);
    while (head < row && (settings.closedLeft ? log.times[head] < start : log.times[head] <= start)) ++head;
    Position byTime = row + 1;
    if (settings.centered || !settings.closedRight) {
      byTime = columns_.tail;
      while (byTime < tail && (settings.closedRight ? log.times[byTime] <= end : log.times[byTime] < end)) ++byTime;
    }
    tail = std::min(tail, byTime);
    columns_.now = end;
  }
  columns_.admit(static_cast<std::size_t>(std::max({head, tail, columns_.tail}) - columns_.tail));
  columns_.evictOrdered(static_cast<std::size_t>(head - log.head()));
}

const double* Roller::roll(std::size_t rows) {
  const auto wanted = plan_.wanted();
  const double minCount = plan_.settings.minCount;
  for (std::size_t i = 0; i < rows; ++i, ++row_) {
    if (row_ == groupEnd_) startGroup();
    slideTo(row_);
    const bool hasEnough = minCount == 0 || columns_.reading().count >= minCount;
    double* out = &results_[i];
    for (std::size_t column = 0; column < wanted.size(); ++column) {
      out[column * kRowsAtOnce] = hasEnough ? columns_.read(wanted[column]) : kNaN;
    }
  }
  return results_.data();
}

}  // namespace windrow::engine
