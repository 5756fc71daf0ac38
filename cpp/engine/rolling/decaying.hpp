#pragma once

#include <memory>

#include "engine/rolling/table.hpp"
#include "engine/state/plan.hpp"

namespace windrow::engine {

/// Weighs all the rows of a group so far, under decay.
std::unique_ptr<RowMethod> makeDecaying(const Plan& plan, const Table& table);

}  // namespace windrow::engine
