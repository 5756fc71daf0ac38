#pragma once

#include <cstdint>

#include "engine/state/followers.hpp"

namespace windrow::engine {

/// Every statistic, by the index that settings use.
Catalog catalog();

/// Reads flat statistics of a log that has events, none of them missing, through its two stacks.
/// `wanted` has their bits, and each goes to its own place among the plan's results. It gives false if a follower must
/// first catch up, since a function that calls nothing keeps its numbers in registers.
bool tryReadStacks(const Plan& plan, const Followers& followers, const EventLog& log, double elapsed,
                   std::uint64_t wanted, double* out);

}  // namespace windrow::engine
