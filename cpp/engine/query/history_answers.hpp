#pragma once

#include "engine/query/history_group.hpp"

namespace windrow::engine {

/// Writes the rows of the answer, and gives whether all groups and spans were exact, those with no rows included.
bool answerOfHistories(const Shared& shared, const Question& question, Histories keys, ByteWriter& out);

}  // namespace windrow::engine
