#pragma once

#include "engine/state/statistic.hpp"

namespace windrow::engine {

/// Every statistic, by the index that settings use.
Catalog catalog();

}  // namespace windrow::engine
