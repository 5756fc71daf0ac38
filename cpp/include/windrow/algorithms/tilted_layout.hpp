#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace windrow {

/// The number of a partition of time on a fixed grid.
using Partition = std::int64_t;

/// Where the drawers of a time-tilted frame lie (Wang and Zhan, 2012). A drawer of level i spans 2^i partitions. A
/// level that is full merges its two oldest drawers and passes the result up, and the last level discards them.
///
/// Nothing here simulates that cascade. With j partitions closed and k drawers a level, level i has received
/// floor((j - (k - 1)(2^i - 1)) / 2^i) drawers, and every answer follows from that in O(1).
class TiltedLayout {
 public:
  struct Drawer {
    Partition from;
    Partition to;
    int level;
  };

  /// Has the fewest levels that hold `retained` closed partitions at every moment, just after a discard included.
  /// A frame that `grows` starts at partition 0; any other has its full length from the start.
  TiltedLayout(std::int64_t retained, std::int32_t drawers, bool grows, Partition open = 0)
      : open_(open), drawers_(drawers), grows_(grows) {
    while (leastHeldBelow(levels_) < retained) ++levels_;
  }

  int levels() const { return levels_; }
  /// The partition that the staging drawer is filling.
  Partition open() const { return open_; }
  Partition oldest() const { return startOfLevelsBelow(levels_); }
  /// The most drawers there can be, the staging drawer included.
  std::int64_t capacity() const { return std::int64_t{levels_} * drawers_ + 1; }

  void advance(Partition open) { open_ = std::max(open_, open); }

  /// For a partition from `oldest()` to `open()`. The staging drawer has level -1.
  Drawer drawerOf(Partition partition) const {
    if (partition >= open_) return {open_, open_ + 1, -1};
    int level = std::clamp(widthOf(open_ - partition) - widthOf(drawers_ - 1) + 1, 0, levels_ - 1);
    while (partition >= startOfLevelsBelow(level)) --level;
    const Partition from = roundDown(partition, level);
    return {from, from + (Partition{1} << level), level};
  }

  /// Drawers as wide as this one follow it without a break, for as long as they end by the partition given.
  Partition evenUntil(const Drawer& drawer) const {
    return drawer.level < 0 ? drawer.to : startOfLevelsBelow(drawer.level);
  }

  /// The open partition at which `partition` is discarded.
  Partition discardedAt(Partition partition) const {
    return roundDown(partition, levels_) + (Partition{1} << levels_) + leastHeldBelow(levels_);
  }

 private:
  static int widthOf(std::int64_t count) { return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(count))); }
  static Partition roundDown(Partition partition, int level) { return partition & -(Partition{1} << level); }

  std::int64_t leastHeldBelow(int level) const { return (drawers_ - 1) * ((std::int64_t{1} << level) - 1); }

  Partition startOfLevelsBelow(int level) const {
    const Partition start = roundDown(open_ - leastHeldBelow(level), level);
    return grows_ ? std::max<Partition>(start, 0) : start;
  }

  Partition open_;
  std::int32_t drawers_;
  std::int16_t levels_ = 1;
  bool grows_;
};

}  // namespace windrow
