#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <utility>
#include <vector>

#include "windrow/aggregation.hpp"

namespace windrow {

/// A window ordered by time, which takes values out of order. A B+ tree with a finger on each end, after Tangwongsan,
/// Hirzel and Schneider's FiBA. A node on the left or right spine leaves its spine child out of its aggregate, so a
/// change near an end never reaches the root. Aggregates are repaired by the next query, once for any number of
/// changes.
///
/// insert, then query: amortized O(log d) at distance d from the newest. evict: amortized O(1) for each value.
/// A range: O(log n). Equal times keep their order of arrival.
template <Aggregation A>
class FingerTree {
 public:
  using Value = typename A::Value;
  using Aggregate = typename A::Aggregate;
  struct Entry {
    double time;
    Value value;
  };

  [[gnu::noinline, gnu::cold]] explicit FingerTree(A aggregation = {}) : a_(std::move(aggregation)), root_(makeNode()) {
    levels_.push_back({root_.get(), root_.get(), a_.empty()});
  }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const Entry& oldest() const { return levels_[0].left->entries.front(); }
  const Entry& newest() const { return levels_[0].right->entries.back(); }

  void insert(double time, Value value) {
    Node& leaf = leafFor(time);
    insertAt(leaf, after(leaf, time), {time, std::move(value)});
  }

  /// The last value at `time`, or null.
  const Value* find(double time) {
    Node& leaf = leafFor(time);
    const auto at = after(leaf, time);
    return at != leaf.entries.begin() && at[-1].time == time ? &at[-1].value : nullptr;
  }

  /// Calls `change` on the value at `time`, which `make` supplies if there is none.
  template <class Make, class Change>
  void update(double time, const Make& make, const Change& change) {
    Node& leaf = leafFor(time);
    const auto at = after(leaf, time);
    if (at != leaf.entries.begin() && at[-1].time == time) {
      touch(&leaf, 0);
      change(at[-1].value);
      return;
    }
    Entry entry{time, make()};
    change(entry.value);
    insertAt(leaf, at, std::move(entry));
  }

  /// The value at `time`, which `make` supplies if there is none. It may be changed until the tree is next used.
  template <class Make>
  auto& valueAt(double time, const Make& make) {
    update(time, make, [](auto& /*value*/) {});
    Node& leaf = leafFor(time);
    touch(&leaf, 0);
    return after(leaf, time)[-1].value;
  }

  /// Evicts from the oldest on, a leaf at a time, for as long as `leaves(entry)` holds. It is asked once about each.
  template <class Leaves>
  void evictWhile(const Leaves& leaves) {
    while (size_ > 0) {
      Node& leaf = *levels_[0].left;
      auto kept = leaf.entries.begin();
      while (kept != leaf.entries.end() && leaves(*kept)) ++kept;
      if (kept == leaf.entries.begin()) return;
      size_ -= static_cast<std::size_t>(kept - leaf.entries.begin());
      leaf.entries.erase(leaf.entries.begin(), kept);
      touch(&leaf, 0);
      if (!leaf.entries.empty()) return;
      if (size_ > 0) removeOldestLeaf();
    }
  }

  void pop(std::size_t count = 1) {
    evictWhile([&count](const Entry& /*entry*/) { return count > 0 && count-- > 0; });
  }

  const Aggregate& aggregate() {
    for (; staleLevels_ > 0; --staleLevels_) {
      const std::size_t height = staleLevels_ - 1;
      Level& level = levels_[height];
      reset(a_, level.fromHereUp);
      absorb(a_, level.fromHereUp, partialOf(*level.left, height));
      if (level.left == root_.get()) continue;
      absorb(a_, level.fromHereUp, levels_[height + 1].fromHereUp);
      absorb(a_, level.fromHereUp, partialOf(*level.right, height));
    }
    return levels_[0].fromHereUp;
  }

  typename A::Output query() { return a_.finalize(aggregate()); }

  /// Frees what the aggregates own, until a query needs them again.
  void forgetAggregates() {
    forgetUnder(*root_);
    for (Level& level : levels_) reset(a_, level.fromHereUp);
    staleLevels_ = levels_.size();
  }

  /// Adds the values with times in [from, to) to `into`.
  void appendRange(Aggregate& into, double from, double to) {
    appendRange(into, from, to, *root_, levels_.size() - 1, kInfinity);
  }

  /// The earliest time that is not before `from`, or infinity.
  double firstTimeFrom(double from) const { return firstTimeFrom(from, *root_); }

  /// Visits the entries in order.
  template <class Visit>
  void forEach(const Visit& visit) const {
    forEachUnder(*root_, visit);
  }

  /// The most memory that `more` inserts can take, in bytes, if an aggregate owns `aggregateBytes` besides itself.
  double roomFor(std::size_t more, double aggregateBytes) const {
    const double nodeBytes = sizeof(Node) + sizeof(Level) + 2.0 * kFanOut * sizeof(Entry) + aggregateBytes + 48;
    const auto inserts = static_cast<double>(more);
    const auto height = static_cast<double>(levels_.size());
    return nodeBytes * std::min(inserts * (height + 2), (static_cast<double>(size_) + inserts) / 3 + 2 * height);
  }

 private:
  static constexpr std::size_t kFanOut = 8;

  struct Node {
    Node* parent;
    /// The earliest time under it. Not kept up on the left spine, where nothing reads it.
    double start;
    std::vector<Entry> entries;
    std::vector<std::unique_ptr<Node>> children;
    Aggregate partial;
    bool stale;
  };

  struct Level {
    Node* left;
    Node* right;
    /// Everything but what lies under the spine nodes one level down.
    Aggregate fromHereUp;
  };

  using EntryIterator = typename std::vector<Entry>::iterator;

  [[gnu::noinline]] std::unique_ptr<Node> makeNode() const {
    return std::unique_ptr<Node>(new Node{nullptr, 0, {}, {}, a_.empty(), true});
  }

  bool isOnSpine(const Node* node, std::size_t height) const {
    return node == levels_[height].left || node == levels_[height].right;
  }

  Node& leafFor(double time) const {
    Node* node = levels_[0].right;
    while (node->parent != nullptr && time < node->start) node = node->parent;
    while (!node->children.empty()) {
      std::size_t at = node->children.size() - 1;
      while (at > 0 && time < node->children[at]->start) --at;
      node = node->children[at].get();
    }
    return *node;
  }

  static EntryIterator after(Node& leaf, double time) {
    auto at = leaf.entries.end();
    while (at != leaf.entries.begin() && time < at[-1].time) --at;
    return at;
  }

  void touch(Node* node, std::size_t height) {
    for (node->stale = true; !isOnSpine(node, height); ++height) {
      node = node->parent;
      node->stale = true;
    }
    staleLevels_ = std::max(staleLevels_, height + 1);
  }

  void insertAt(Node& leaf, EntryIterator at, Entry entry) {
    const bool isNewest = &leaf == levels_[0].right && at == leaf.entries.end();
    const auto place = static_cast<std::size_t>(at - leaf.entries.begin());
    addTo(leaf.entries, entry);
    for (std::size_t i = leaf.entries.size() - 1; i > place; --i) std::swap(leaf.entries[i], leaf.entries[i - 1]);
    ++size_;
    touch(&leaf, 0);
    Node* node = &leaf;
    for (std::size_t height = 0; node->entries.size() + node->children.size() > kFanOut; ++height) {
      // Ordered values would leave every node half empty if it were split in the middle.
      split(*node, height, isNewest ? kFanOut : kFanOut / 2);
      node = node->parent;
    }
  }

  template <class T>
  [[gnu::noinline]] static void reserve(std::vector<T>& items, std::size_t count) {
    items.reserve(count);
  }

  /// Moves from `item`. A node never holds more than one too many.
  template <class T>
  [[gnu::noinline]] static void addTo(std::vector<T>& items, T& item) {
    if (items.size() == kFanOut) reserve(items, kFanOut + 1);
    items.push_back(std::move(item));
  }

  template <class T>
  static void moveTail(std::vector<T>& from, std::size_t keep, std::vector<T>& to) {
    for (std::size_t i = keep; i < from.size(); ++i) addTo(to, from[i]);
    while (from.size() > keep) from.pop_back();
  }

  [[gnu::noinline, gnu::cold]] void split(Node& node, std::size_t height, std::size_t keep) {
    std::unique_ptr<Node> sibling = makeNode();
    const std::size_t capacity = node.entries.size() + node.children.size();
    height == 0 ? reserve(sibling->entries, capacity) : reserve(sibling->children, capacity);
    if (node.parent == nullptr) raiseRoot();
    auto& siblings = node.parent->children;
    reserve(siblings, siblings.size() + 1);

    moveTail(node.entries, keep, sibling->entries);
    moveTail(node.children, keep, sibling->children);
    for (const auto& child : sibling->children) child->parent = sibling.get();
    sibling->start = height == 0 ? sibling->entries.front().time : sibling->children.front()->start;
    sibling->parent = node.parent;
    if (levels_[height].right == &node) levels_[height].right = sibling.get();
    addTo(siblings, sibling);
    for (std::size_t at = siblings.size() - 1; siblings[at - 1].get() != &node; --at)
      siblings[at].swap(siblings[at - 1]);
    node.stale = true;
    touch(node.parent, height + 1);
  }

  void raiseRoot() {
    std::unique_ptr<Node> root = makeNode();
    reserve(root->children, kFanOut + 1);
    levels_.push_back({root.get(), root.get(), a_.empty()});
    root_->parent = root.get();
    addTo(root->children, root_);
    root_ = std::move(root);
  }

  /// The left spine may run low; only a node with nothing left is removed.
  [[gnu::noinline, gnu::cold]] void removeOldestLeaf() {
    std::size_t height = 1;
    while (levels_[height].left->children.size() == 1) ++height;
    auto& children = levels_[height].left->children;
    children.erase(children.begin());
    touch(levels_[height].left, height);
    for (; height > 0; --height) {
      levels_[height - 1].left = levels_[height].left->children.front().get();
      levels_[height - 1].left->stale = true;
    }
    while (root_->children.size() == 1) {
      std::unique_ptr<Node> child = std::move(root_->children.front());
      root_ = std::move(child);
      root_->parent = nullptr;
      levels_.pop_back();
      staleLevels_ = levels_.size();
    }
  }

  const Aggregate& partialOf(Node& node, std::size_t height) {
    if (!node.stale) return node.partial;
    reset(a_, node.partial);
    for (const Entry& entry : node.entries) append(a_, node.partial, entry.value);
    for (const auto& child : node.children) {
      if (!isOnSpine(child.get(), height - 1)) absorb(a_, node.partial, partialOf(*child, height - 1));
    }
    node.stale = false;
    return node.partial;
  }

  /// No time under `node` is later than `end`.
  void appendRange(Aggregate& into, double from, double to, Node& node, std::size_t height, double end) {
    if (!isOnSpine(&node, height) && from <= node.start && end < to) {
      absorb(a_, into, partialOf(node, height));
      return;
    }
    for (const Entry& entry : node.entries) {
      if (from <= entry.time && entry.time < to) append(a_, into, entry.value);
    }
    for (std::size_t at = 0; at < node.children.size() && (at == 0 || node.children[at]->start < to); ++at) {
      const double childEnd = at + 1 < node.children.size() ? node.children[at + 1]->start : end;
      if (from <= childEnd) appendRange(into, from, to, *node.children[at], height - 1, childEnd);
    }
  }

  static double firstTimeFrom(double from, const Node& node) {
    for (const Entry& entry : node.entries) {
      if (entry.time >= from) return entry.time;
    }
    for (std::size_t at = 0; at < node.children.size(); ++at) {
      if (at + 1 < node.children.size() && node.children[at + 1]->start < from) continue;
      if (const double first = firstTimeFrom(from, *node.children[at]); first < kInfinity) return first;
    }
    return kInfinity;
  }

  void forgetUnder(Node& node) {
    reset(a_, node.partial);
    node.stale = true;
    for (const auto& child : node.children) forgetUnder(*child);
  }

  template <class Visit>
  static void forEachUnder(const Node& node, const Visit& visit) {
    for (const Entry& entry : node.entries) visit(entry);
    for (const auto& child : node.children) forEachUnder(*child, visit);
  }

  [[no_unique_address]] A a_;
  std::unique_ptr<Node> root_;
  /// The leaves' level first.
  std::vector<Level> levels_;
  std::size_t staleLevels_ = 0;
  std::size_t size_ = 0;
};

}  // namespace windrow
