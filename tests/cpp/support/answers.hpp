#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "streams.hpp"

/// Asks questions of one stream or of several, and reads the rows.
namespace windrow::test {

/// The keys of each group.
using Groups = std::vector<std::vector<engine::Slot>>;

struct AnswerRow {
  std::size_t group;
  engine::Span span;
  double events;
  /// The statistics, and then the program's outputs.
  std::vector<double> results;
  /// For each statistic. It is empty unless that is a list.
  std::vector<std::vector<double>> lists;
};

inline AnswerRow readRow(engine::ByteReader& reader, std::span<const engine::Wanted> wanted,
                         std::span<const double> program) {
  using engine::RowColumn;
  const auto numbers = [&](std::size_t count) {
    std::vector<double> list(count);
    for (double& x : list) x = reader.f64();
    return list;
  };
  const std::vector<double> header = numbers(engine::RowFormat::indexOf(RowColumn::kResults));
  const auto cell = [&](RowColumn column) { return header[engine::RowFormat::indexOf(column)]; };
  AnswerRow row{static_cast<std::size_t>(cell(RowColumn::kGroup)),
                {cell(RowColumn::kFrom), cell(RowColumn::kTo)},
                cell(RowColumn::kEvents),
                numbers(wanted.size() + engine::parseProgram(program, wanted.size()).outputs()),
                {}};
  for (const engine::Wanted& it : wanted) {
    row.lists.push_back(numbers(has(it, engine::kIsList) ? static_cast<std::size_t>(reader.f64()) : 0));
  }
  return row;
}

inline std::vector<AnswerRow> rowsIn(const Bytes& answer, const engine::Question& question) {
  std::vector<AnswerRow> rows;
  for (engine::ByteReader reader(answer); !reader.atEnd();) {
    rows.push_back(readRow(reader, question.wanted, question.program));
  }
  return rows;
}

/// Gives the keys in the order of their groups, and tells the question where each ends.
inline std::vector<engine::Slot> select(const Groups& groups, engine::Question& question) {
  std::vector<engine::Slot> keys;
  question.ends.clear();
  for (const auto& group : groups) {
    keys.insert(keys.end(), group.begin(), group.end());
    question.ends.push_back(static_cast<std::uint32_t>(keys.size()));
  }
  return keys;
}

inline std::vector<AnswerRow> ask(engine::Stream& stream, engine::Question question, const Groups& groups) {
  const std::vector<engine::Slot> keys = select(groups, question);
  return rowsIn(written([&](engine::ByteWriter& out) { stream.ask(question, keys, out); }), question);
}

/// Adds what a shard wrote to the pieces of each group.
inline void sortPieces(const Bytes& sent, std::vector<std::vector<Bytes>>& byGroup) {
  const auto wordFromEnd = [&](std::size_t index) {
    std::uint32_t word = 0;
    std::memcpy(&word, &sent[sent.size() - (index + 1) * sizeof word], sizeof word);
    return word;
  };
  auto start = sent.begin();
  for (std::size_t left = wordFromEnd(0); left > 0; --left) {
    const auto end = sent.begin() + wordFromEnd(2 * left - 1);
    byGroup.at(wordFromEnd(2 * left)).emplace_back(std::exchange(start, end), end);
  }
}

/// With `areWhole`, each group is one key, which only one shard has.
inline std::vector<AnswerRow> askShards(std::span<const std::unique_ptr<engine::Stream>> shards,
                                        engine::Question question, const Groups& groups, bool areWhole) {
  engine::Stream asker(shards[0]->settings(), engine::catalog(), nowhere());
  for (const auto& shard : shards) question.now = std::max(question.now, shard->shared().now);
  advance(asker, question.now);
  std::vector<std::vector<Bytes>> byGroup(groups.size());
  for (const auto& shard : shards) {
    asker.lowerEarliest(shard->shared().earliest);
    Groups own = groups;
    for (auto& group : own) std::erase_if(group, [&](engine::Slot slot) { return !shard->slots().has(slot); });
    const std::vector<engine::Slot> keys = select(own, question);
    sortPieces(written([&](engine::ByteWriter& out) { shard->writePieces(question, keys, areWhole, out); }), byGroup);
  }
  Bytes pieces;
  for (std::size_t group = 0, count = 0; group < groups.size(); ++group) {
    for (const Bytes& piece : byGroup[group]) pieces.insert(pieces.end(), piece.begin(), piece.end());
    count += byGroup[group].size();
    question.ends[group] = static_cast<std::uint32_t>(count);
  }
  return rowsIn(written([&](engine::ByteWriter& out) { asker.askPieces(question, pieces, out); }), question);
}

}  // namespace windrow::test
