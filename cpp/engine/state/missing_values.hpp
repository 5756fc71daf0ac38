#pragma once

#include "engine/state/accumulator.hpp"

namespace windrow::engine {

/// Counts the missing values of a column, in one double. That costs nothing while there are none, and a count of values
/// is the events less these.
extern const Accumulator kMissingValues;

}  // namespace windrow::engine
