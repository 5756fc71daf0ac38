#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "reader/dictionary.hpp"

namespace windrow::reader {

/// What a column is read as. js/src/feed/columns.ts has the same list.
enum class Use : std::uint8_t {
  /// As JSON.parse gives it.
  kPlain,
  /// Decimal text is a number.
  kNumber,
  /// ISO 8601 text is an instant.
  kTime,
  /// A whole number that a double would round is its digits.
  kKey,
  /// As a key, but not worth remembering, since it seldom comes twice.
  kId,
};

struct Column {
  std::uint32_t index;
  Use use;
};

/// A place in a frame or a record that some path leads to or through.
struct Node {
  enum class Role : std::uint8_t { kField, kTowardRecords, kRecords, kRecord, kFrame, kDocument };

  Role role = Role::kField;
  std::vector<Column> columns;
  /// Whether it has columns, and all of them take decimal text as a number.
  bool isOnlyNumber = false;
  /// By the name's id in the plan.
  std::vector<Node*> members;
  std::vector<std::pair<std::uint32_t, Node*>> elements;
  /// An array has a `length` too.
  Node* length = nullptr;
  /// The number of the last frame or record in which it was met. The spellings of one path share it.
  std::uint32_t* metIn = &ownMetIn;
  std::uint32_t ownMetIn = 0;

  Node* member(std::uint32_t name) const { return name < members.size() ? members[name] : nullptr; }

  Node* element(std::uint32_t index) const {
    for (const auto& [at, node] : elements) {
      if (at == index) return node;
    }
    return nullptr;
  }
};

/// The paths that one feed reads, as two trees: from a frame to its records, and from a record to its fields.
struct Plan {
  Node document{.role = Node::Role::kDocument};
  Node frame{.role = Node::Role::kFrame};
  Node record{.role = Node::Role::kRecord};
  /// Whether each element of an array that is a whole document is a frame of its own.
  bool splitsArrays = false;
  /// Whether JavaScript needs each document as an object, so that no field is worth reading here.
  bool wantsDocuments = false;
  /// Of the steps of all paths.
  Dictionary names;

  /// Adds a step to a path, if it is new.
  Node* step(Node& from, std::string_view name);

  /// The spellings of one column must come one after another.
  void addColumn(Node& node, Column column);

 private:
  std::vector<std::unique_ptr<Node>> nodes_;
};

}  // namespace windrow::reader
