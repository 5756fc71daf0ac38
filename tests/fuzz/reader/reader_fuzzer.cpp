// Gives the feed's reader arbitrary frames. Each is read by the parser alone, and again by a layout that has learned
// from the frames before it. Both must give the same cells, and every span must lie in the frame.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "reader/reader.hpp"

namespace {

using windrow::reader::Cell;
using windrow::reader::Feed;
using windrow::reader::Kind;
using windrow::reader::Node;
using windrow::reader::Reader;
using windrow::reader::Use;

void check(bool holds) {
  if (!holds) std::abort();
}

std::unique_ptr<Feed> makeFeed(std::uint8_t choices) {
  auto feed = std::make_unique<Feed>();
  auto& plan = feed->plan;
  const auto nodeAt = [&](Node* node, std::initializer_list<std::string> steps) {
    for (const std::string& step : steps) node = plan.step(*node, {(step + "        ").data(), step.size()});
    return node;
  };
  const bool isWrapped = (choices & 1) != 0;
  plan.splitsArrays = isWrapped && (choices & 2) != 0;
  plan.wantsDocuments = (choices & 4) != 0;
  if (isWrapped) {
    nodeAt(&plan.frame, {"0", "d"})->role = nodeAt(&plan.frame, {"d"})->role = Node::Role::kRecords;
  } else {
    plan.frame.role = Node::Role::kRecords;
  }
  plan.addColumn(*nodeAt(&plan.record, {"v"}), {0, Use::kNumber});
  plan.addColumn(*nodeAt(&plan.record, {(choices & 8) != 0 ? "v" : "k"}), {1, Use::kKey});
  plan.addColumn(*nodeAt(&plan.record, {"t"}), {2, Use::kTime});
  plan.addColumn(*nodeAt(&plan.record, {"a"}), {3, Use::kPlain});
  plan.addColumn(*nodeAt(&plan.record, {"a", "1"}), {4, Use::kId});
  plan.addColumn(*nodeAt(&plan.record, {"a.1"}), {4, Use::kId});
  plan.addColumn(*nodeAt(&plan.record, {"a", "length"}), {5, Use::kNumber});
  return feed;
}

/// The words of each cell that mean something, less the ids of texts.
std::vector<std::uint64_t> read(Reader& reader, Feed& feed, const std::uint8_t* bytes, std::size_t size) {
  std::vector<char> frame(size + Reader::kPadding);
  std::copy_n(bytes, size, frame.begin());
  std::vector<std::uint64_t> words;
  bool isInRecord = false;
  for (const Cell& cell : reader.read(feed, frame.data(), size)) {
    const Kind kind = cell.kind();
    check(!isInRecord || kind <= Kind::kRecord);
    isInRecord = kind < Kind::kRecord;
    words.push_back(cell.head);
    if (kind >= Kind::kTrue && kind <= Kind::kNull) continue;
    if (kind > Kind::kWallTime) check(cell.span.from <= cell.span.to && cell.span.to <= size);
    if (kind >= Kind::kRecord) words.push_back(cell.detail);
    std::memcpy(&words.emplace_back(), &cell.number, sizeof cell.number);
  }
  check(!isInRecord);
  return words;
}

}  // namespace

/// The first byte chooses the plan, and 0xff, which is never UTF-8, parts the frames.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size == 0) return 0;
  const auto reader = std::make_unique<Reader>(1);
  const auto learning = makeFeed(data[0]);
  const auto resting = makeFeed(data[0]);
  for (const std::uint8_t *from = data, *end = data + size; from != end;) {
    const std::uint8_t* to = std::find(++from, end, 0xff);
    const auto length = static_cast<std::size_t>(to - from);
    resting->layout.rest();
    const auto expected = read(*reader, *resting, from, length);
    for (int round = 0; round < 2; ++round) check(read(*reader, *learning, from, length) == expected);
    from = to;
  }
  return 0;
}
