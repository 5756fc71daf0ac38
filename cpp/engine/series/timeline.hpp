#pragma once

#include <cstdint>
#include <span>

#include "engine/base/bytes.hpp"
#include "engine/base/grid.hpp"
#include "engine/base/span.hpp"
#include "engine/schema/settings.hpp"
#include "windrow/algorithms/tier_layout.hpp"

namespace windrow::engine {

/// Where the drawers of a stream's histories lie, under either layout. All of its keys share one.
class Timeline {
 public:
  using Drawer = TiltedLayout::Drawer;

  /// Both must outlive it. For a stream that is no history, it must not be used.
  Timeline(const Settings& settings, const TimeZone& zone);

  bool hasTiers() const { return tiers_.levels() > 0; }
  Partition partitionOf(double time) const { return static_cast<Partition>(grid_.cellOf(time)); }
  double timeOf(Partition partition) const { return grid_.edge(static_cast<double>(partition)); }

  void reach(double now) {
    if (now >= changesAt_) moveTo(now);
  }

  const Drawer& open() const { return open_; }
  const TimeSpan& openSpan() const { return openSpan_; }
  /// The narrowest drawer that a time ever has.
  TimeSpan finestCellOf(double time) const;
  /// When a value with this time is discarded.
  double discardedAt(double time) const;
  /// Values from before this time may have been discarded.
  double lostBefore() const { return std::max(timeOf(oldest_), lostBefore_); }

  // What a `TiltedStore` asks of a layout.
  Partition oldest() const { return oldest_; }
  std::int64_t capacity() const { return hasTiers() ? tiers_.capacity() : doubling_.capacity(); }
  Drawer drawerOf(Partition partition) const { return partition >= open_.from ? open_ : closedDrawerOf(partition); }
  Partition evenUntil(const Drawer& drawer) const;

  /// Before taking in values, from `earliest` on, that lay on another timeline, which may have kept them less long:
  /// what it has merged or discarded stays so. This one must have reached the other's `now`.
  void inherit(const Timeline& other, double earliest);
  /// What was inherited: a time for each tier, or one without tiers, each -Infinity unless it matters.
  void writeInherited(ByteWriter& writer) const;
  /// One of those, before any time is reached.
  void setInherited(int index, double time);

 private:
  void moveTo(double now);
  void noteDrawers();
  Drawer closedDrawerOf(Partition partition) const;

  Grid grid_;
  TiltedLayout doubling_;
  TierLayout tiers_;
  Drawer open_{};
  TimeSpan openSpan_{};
  Partition oldest_ = 0;
  double changesAt_;
  double lostBefore_ = -kInfinity;
};

}  // namespace windrow::engine
