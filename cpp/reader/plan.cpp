#include "reader/plan.hpp"

#include <charconv>

namespace windrow::reader {

Node* Plan::step(Node& from, std::string_view name) {
  const std::uint32_t id = names.add(name);
  if (Node* known = from.member(id)) return known;
  Node* node = nodes_.emplace_back(std::make_unique<Node>()).get();
  const bool isInRecord = from.role == Node::Role::kRecord || from.role == Node::Role::kField;
  node->role = isInRecord ? Node::Role::kField : Node::Role::kTowardRecords;

  if (from.members.size() <= id) from.members.resize(id + 1);
  from.members[id] = node;

  std::uint32_t index = 0;
  const char* end = name.data() + name.size();
  const auto [stop, error] = std::from_chars(name.data(), end, index);
  if (error == std::errc{} && stop == end && (name[0] != '0' || name.size() == 1)) {
    from.elements.emplace_back(index, node);
  }
  if (name == "length") from.length = node;
  return node;
}

void Plan::addColumn(Node& node, Column column) {
  for (const auto& other : nodes_) {
    if (other->columns.empty() || other->columns.back().index != column.index) continue;
    const std::uint32_t* old = node.metIn;
    for (const auto& spelling : nodes_) {
      if (spelling->metIn == old) spelling->metIn = other->metIn;
    }
  }
  node.isOnlyNumber = column.use == Use::kNumber && (node.isOnlyNumber || node.columns.empty());
  node.columns.push_back(column);
}

}  // namespace windrow::reader
