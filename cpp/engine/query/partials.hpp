#pragma once

#include <cstddef>
#include <span>

#include "engine/query/history_group.hpp"
#include "engine/query/window_answers.hpp"

namespace windrow::engine {

// A question to several shards. Each writes pieces: what it has gathered for a group, or for one key of a group. The
// asker loads each piece as a key, groups them anew, and answers as any stream does. After its pieces a shard writes a
// `u32` pair for each, its group and where it ends, and then their number.

/// With `areWhole`, no other shard has a key of these groups, so their statistics are sent in place of aggregates.
void writeWindowPieces(const Shared& shared, const Question& question, Windows windows, bool areWhole, ByteWriter& out);
void writeHistoryPieces(const Shared& shared, const Question& question, Histories keys, ByteWriter& out);

/// `shared` is that of an empty stream that has the shards' `now`, and knows their earliest time. For histories it
/// gives what `answerOfHistories` does.
bool answerOfPieces(Shared& shared, const Question& question, std::span<const std::byte> pieces, Series& blank,
                    ByteWriter& out);

}  // namespace windrow::engine
