#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "windrow/algorithms/tilted_layout.hpp"
#include "windrow/calendar.hpp"

namespace windrow {

/// Where the drawers of a natural tilted frame lie (Han and Kamber): minutes, then hours, then days of a wall clock.
/// Its partitions are milliseconds from the epoch, and a drawer's level is its tier.
///
/// Every edge of a tier's cells that is no older than its keep is an edge of drawers. Older cells become part of a
/// cell of the next tier once all of that is too old, and the last tier discards them.
///
/// advance: O(tiers), over any gap. drawerOf: O(tiers + log transitions).
class TierLayout {
 public:
  using Drawer = TiltedLayout::Drawer;
  struct Tier {
    CalendarUnit unit;
    /// In whole milliseconds.
    double keep;
  };

  /// Finest first. Each unit is whole milliseconds, is made of whole cells of the one before, and is kept longer. The
  /// zone must outlive the layout. There are no drawers until it has advanced.
  TierLayout(std::span<const Tier> tiers, const TimeZone& zone) {
    levels_.reserve(tiers.size());
    double newer = 0;
    for (std::size_t i = 0; i < tiers.size(); ++i) {
      levels_.push_back({{tiers[i].unit, zone}, tiers[i].keep});
      const double span = tiers[i].keep - newer + tiers[std::min(i + 1, tiers.size() - 1)].unit.width() * 1.05;
      // Changes of offset, and short months, make some more cells than the widths would.
      capacity_ += static_cast<std::int64_t>(span / tiers[i].unit.width() + span / (45 * kDay)) + 8;
      newer = tiers[i].keep;
    }
  }

  int levels() const { return static_cast<int>(levels_.size()); }
  /// The latest partition that it has advanced to.
  Partition open() const { return static_cast<Partition>(now_); }
  Partition oldest() const { return static_cast<Partition>(startOf(levels() - 1)); }
  std::int64_t capacity() const { return capacity_; }
  const Calendar& calendarOf(int level) const { return at(level).calendar; }
  /// Where the oldest drawer of a level starts.
  double startOf(int level) const { return at(level).first.from; }

  /// The next partition at which any drawer changes.
  double changesAt() const {
    double next = open_.to;
    for (const Level& level : levels_) next = std::min(next, level.first.to + level.keep);
    return next;
  }

  void advance(Partition open) {
    now_ = std::max(now_, static_cast<double>(open));
    if (now_ >= open_.to) open_ = calendarOf(0).cellOf(now_);
    double from = now_;
    for (int i = 0; i < levels(); ++i) {
      Level& level = levels_[static_cast<std::size_t>(i)];
      from = std::min(from, std::max(now_ - level.keep, level.floor));
      if (from >= level.first.to) level.first = calendarOf(std::min(i + 1, levels() - 1)).cellOf(from);
    }
  }

  /// Keeps a level, other than the last, from reaching back before `time`: for values that were merged under a shorter
  /// keep. It takes effect at the next `advance`.
  void setFloor(int level, double time) { levels_[static_cast<std::size_t>(level)].floor = time; }
  double floorOf(int level) const { return at(level).floor; }

  /// For a partition from `oldest()` on. The open drawer has level -1.
  Drawer drawerOf(Partition partition) const {
    const auto time = static_cast<double>(partition);
    if (time >= open_.from) return drawer(open_, -1);
    int level = 0;
    while (level + 1 < levels() && time < startOf(level)) ++level;
    return drawer(calendarOf(level).cellOf(time), level);
  }

  /// Drawers as wide as this one follow it without a break, for as long as they end by the partition given.
  Partition evenUntil(const Drawer& drawer) const {
    if (drawer.level < 0) return drawer.to;
    const double even =
        calendarOf(drawer.level).evenUntil({static_cast<double>(drawer.from), static_cast<double>(drawer.to)});
    return static_cast<Partition>(std::min(even, drawer.level == 0 ? open_.from : startOf(drawer.level - 1)));
  }

  /// The open partition at which `partition` is discarded.
  Partition discardedAt(Partition partition) const {
    const Level& last = levels_.back();
    return static_cast<Partition>(last.calendar.cellOf(static_cast<double>(partition)).to + last.keep);
  }

 private:
  static constexpr double kBeforeAll = -0x1p62;

  struct Level {
    Calendar calendar;
    double keep;
    double floor = -kInfinity;
    /// The cell of the next tier that this one starts with.
    TimeSpan first{kBeforeAll, kBeforeAll};
  };

  static Drawer drawer(TimeSpan cell, int level) {
    return {static_cast<Partition>(cell.from), static_cast<Partition>(cell.to), level};
  }

  const Level& at(int level) const { return levels_[static_cast<std::size_t>(level)]; }

  std::vector<Level> levels_;
  std::int64_t capacity_ = 0;
  double now_ = kBeforeAll;
  TimeSpan open_{kBeforeAll, kBeforeAll};
};

}  // namespace windrow
