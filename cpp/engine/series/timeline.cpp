#include "engine/series/timeline.hpp"

#include <cmath>
#include <limits>
#include <vector>

namespace windrow::engine {
namespace {

/// Before any partition that a time can have, or at the origin.
TiltedLayout doublingOf(const Settings& settings) {
  if (!settings.isHistory() || !settings.tiers.empty()) return {1, 2, true};
  const bool grows = !std::isnan(settings.origin);
  const double retained = std::ceil(settings.retain / settings.partition);
  // One level that is long enough never merges.
  const double drawers = settings.drawers == kInfinity ? retained + 1 : settings.drawers;
  return {static_cast<std::int64_t>(retained), static_cast<std::int32_t>(drawers), grows,
          grows ? 0 : static_cast<Partition>(-2 * Grid::kCellLimit)};
}

TierLayout tiersOf(const Settings& settings, const TimeZone& zone) {
  std::vector<TierLayout::Tier> tiers;
  for (const auto& [milliseconds, months, keep] : settings.tiers) {
    const bool isWeek = milliseconds == 7 * kDay;
    tiers.push_back({isWeek ? CalendarUnit::week(settings.weekStart) : calendarUnit(milliseconds, months, 0), keep});
  }
  return {tiers, zone};
}

}  // namespace

[[gnu::cold]] Timeline::Timeline(const Settings& settings, const TimeZone& zone)
    : doubling_(doublingOf(settings)),
      tiers_(tiersOf(settings, zone)),
      changesAt_(std::numeric_limits<double>::lowest()) {
  if (hasTiers() || !settings.isHistory()) return;
  grid_ = {std::isnan(settings.origin) ? 0 : settings.origin, settings.partition};
  noteDrawers();
}

[[gnu::noinline]] void Timeline::moveTo(double now) {
  if (hasTiers()) {
    tiers_.advance(partitionOf(now));
  } else {
    doubling_.advance(partitionOf(now));
  }
  noteDrawers();
  changesAt_ = hasTiers() ? tiers_.changesAt() : openSpan_.to;
}

void Timeline::noteDrawers() {
  open_ = hasTiers() ? tiers_.drawerOf(tiers_.open()) : doubling_.drawerOf(doubling_.open());
  oldest_ = hasTiers() ? tiers_.oldest() : doubling_.oldest();
  openSpan_ = {timeOf(open_.from), timeOf(open_.to)};
}

[[gnu::noinline]] Timeline::Drawer Timeline::closedDrawerOf(Partition partition) const {
  return hasTiers() ? tiers_.drawerOf(partition) : doubling_.drawerOf(partition);
}

Partition Timeline::evenUntil(const Drawer& drawer) const {
  return hasTiers() ? tiers_.evenUntil(drawer) : doubling_.evenUntil(drawer);
}

TimeSpan Timeline::finestCellOf(double time) const {
  if (hasTiers()) return tiers_.calendarOf(0).cellOf(time);
  const double cell = grid_.cellOf(time);
  return {grid_.edge(cell), grid_.edge(cell + 1)};
}

double Timeline::discardedAt(double time) const {
  return timeOf(hasTiers() ? tiers_.discardedAt(partitionOf(time)) : doubling_.discardedAt(partitionOf(time)));
}

[[gnu::cold]] void Timeline::inherit(const Timeline& other, double earliest) {
  if (other.lostBefore() > std::max(earliest, lostBefore())) lostBefore_ = other.lostBefore();
  for (int level = 0; level + 1 < tiers_.levels(); ++level) {
    const double start = other.tiers_.startOf(level);
    if (start <= std::max(earliest, tiers_.startOf(level))) continue;
    tiers_.setFloor(level, start);
    moveTo(timeOf(tiers_.open()));
  }
}

void Timeline::writeInherited(ByteWriter& writer) const {
  writer.f64(lostBefore_);
  for (int level = 0; level + 1 < tiers_.levels(); ++level) writer.f64(tiers_.floorOf(level));
}

void Timeline::setInherited(int index, double time) {
  if (index == 0) lostBefore_ = time;
  if (index > 0 && index < tiers_.levels()) tiers_.setFloor(index - 1, time);
}

}  // namespace windrow::engine
