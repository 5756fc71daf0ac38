// What js/src/feed/module.ts calls. Nothing is ever freed: JavaScript drops an instance that has grown large, or that
// has run out of memory and trapped.
#include <cstdlib>
#include <new>

#include "reader/reader.hpp"

#define WINDROW_EXPORT extern "C" [[gnu::used, gnu::visibility("default")]]

using windrow::reader::Cell;
using windrow::reader::Feed;
using windrow::reader::Node;
using windrow::reader::Reader;
using windrow::reader::Use;

namespace {

struct Result {
  const Cell* begin;
  const Cell* end;
  std::uint32_t generation;
};

Reader* reader = nullptr;
char* input = nullptr;
Result result;

}  // namespace

/// Gives the place where each `readFrame` leaves its result.
WINDROW_EXPORT Result* start(std::uint32_t seedLow, std::uint32_t seedHigh) {
  reader = new Reader(std::uint64_t{seedHigh} << 32 | seedLow);
  return &result;
}

/// Gives the place for a frame or a name of up to `size` bytes.
WINDROW_EXPORT char* reserveInput(std::size_t size) {
  delete[] input;
  input = new char[size + Reader::kPadding];
  return input;
}

WINDROW_EXPORT Feed* makeFeed(bool splitsArrays, bool wantsDocuments) {
  auto* feed = new Feed;
  feed->plan.splitsArrays = splitsArrays;
  feed->plan.wantsDocuments = wantsDocuments;
  return feed;
}

WINDROW_EXPORT Node* frameOf(Feed* feed) { return &feed->plan.frame; }

WINDROW_EXPORT Node* recordOf(Feed* feed) { return &feed->plan.record; }

WINDROW_EXPORT Node* addStep(Feed* feed, Node* from, std::size_t nameSize) {
  return feed->plan.step(*from, {input, nameSize});
}

WINDROW_EXPORT void markRecords(Node* node) { node->role = Node::Role::kRecords; }

WINDROW_EXPORT void addColumn(Feed* feed, Node* node, std::uint32_t index, Use use) {
  feed->plan.addColumn(*node, {index, use});
}

WINDROW_EXPORT void readFrame(Feed* feed, std::size_t size) {
  const auto& cells = reader->read(*feed, input, size);
  result = {cells.begin(), cells.end(), reader->generation()};
}
