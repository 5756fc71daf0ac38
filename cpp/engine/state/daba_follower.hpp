#pragma once

#include <memory>

#include "engine/state/statistic.hpp"

namespace windrow::engine {

/// DABA Lite over a log, for a flat field. The window has it catch up after every event, with no `out`, so
/// no one call has more than that event's work.
std::unique_ptr<Follower> makeDabaFollower(const Field& field);

}  // namespace windrow::engine
