#pragma once

#include <cstddef>

#include "engine/stream/groups.hpp"
#include "engine/stream/stream.hpp"

/// Answers about the windows of several keys.
namespace windrow::engine {

/// For each group: how many events it has, a number for each request, and then each list, of `listLength` or so.
void writeAnswers(Stream& stream, const Groups& groups, const Question& question, std::size_t listLength,
                  Writer& writer);

/// What another stream needs to answer for these groups together with others: for each, its span and its row. Then, as
/// a `u32` for each, where each ends.
void writeSummaries(Stream& stream, const Groups& groups, const Question& question, Writer& writer);

/// `writeAnswers` from summaries. Each group has a `u32` that counts them, and then that many.
void writeAnswersFrom(Reader& summaries, Stream& stream, const Question& question, std::size_t listLength,
                      Writer& writer);

/// Every value that the stream's windows of events hold.
void writeHeldValues(Stream& stream, Writer& writer);

}  // namespace windrow::engine
