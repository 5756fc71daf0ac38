#pragma once

#include "engine/series/history_view.hpp"
#include "engine/stream/groups.hpp"
#include "engine/stream/stream.hpp"

namespace windrow::engine {

/// What another stream needs to answer for these groups together with others: for each, one history as `History::save`
/// would write it at `now`, that has its keys' drawers in the range. Then, as a `u32` for each, where each ends.
///
/// Without `eachDrawer`, the drawers that lie wholly in the range become one, which serves a query but not a series.
void writeExtracts(Stream& stream, const Groups& groups, double now, TimeRange range, bool eachDrawer, Writer& writer);

}  // namespace windrow::engine
