#include "reader/plan.hpp"

#include <charconv>

namespace windrow::reader {

Node* Plan::step(Node& from, std::string_view name) {
  if (Node* known = member(from, name)) return known;
  Node* node = nodes_.emplace_back(std::make_unique<Node>()).get();
  const bool isInRecord = from.role == Node::Role::kRecord || from.role == Node::Role::kField;
  node->role = isInRecord ? Node::Role::kField : Node::Role::kTowardRecords;

  const std::uint32_t id = names_.add(name);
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
  node.columns.push_back(column);
  if (filledIn.size() <= column.index) filledIn.resize(column.index + 1);
}

}  // namespace windrow::reader
