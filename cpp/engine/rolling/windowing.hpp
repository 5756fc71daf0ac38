#pragma once

#include <memory>

#include "engine/rolling/table.hpp"
#include "engine/state/plan.hpp"

namespace windrow::engine {

/// Finds the bounds of a batch of windows once, and then runs one loop for each accumulator.
std::unique_ptr<RowMethod> makeWindowing(const Plan& plan, const Table& table, std::size_t batchSize);

}  // namespace windrow::engine
