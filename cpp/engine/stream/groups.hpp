#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/base/events.hpp"

namespace windrow::engine {

/// Keys that a question is about, in the groups that each get an answer.
struct Groups {
  std::span<const Slot> slots;
  /// Where each group ends among the slots. If there are none, each slot is a group.
  std::span<const std::uint32_t> ends;

  bool areKeys() const { return ends.empty(); }
  std::size_t size() const { return areKeys() ? slots.size() : ends.size(); }
  std::span<const Slot> operator[](std::size_t group) const {
    if (areKeys()) return slots.subspan(group, 1);
    const std::size_t from = group > 0 ? ends[group - 1] : 0;
    return slots.subspan(from, ends[group] - from);
  }
};

}  // namespace windrow::engine
