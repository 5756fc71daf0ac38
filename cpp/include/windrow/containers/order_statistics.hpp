#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "windrow/aggregation.hpp"
#include "windrow/simd.hpp"

namespace windrow {

/// A sorted multiset of doubles other than NaN, with insert, erase and select by rank in O(log n): a B+ tree that
/// counts its subtrees. Nodes are padded with infinity and worked on whole, so few branches depend on a value.
class OrderStatistics {
 public:
  OrderStatistics() = default;
  OrderStatistics(const OrderStatistics&) = delete;
  OrderStatistics& operator=(const OrderStatistics&) = delete;
  ~OrderStatistics() { destroy(root_, height_); }

  std::size_t size() const { return size_; }

  void insert(double value) {
    value += 0;  // One zero, not two that compare equal.
    if (root_ == nullptr) root_ = new Leaf();
    Walk walk = recount(value, 1);
    if (isFull(walk.node, 0)) [[unlikely]] {
      // The counts go back first, so that a failed allocation leaves a valid tree.
      recount(value, -1);
      splitAlong(value);
      walk = recount(value, 1);
    }
    ++size_;
    if (insertInto(walk.leaf(), value)) repair(value);
  }

  /// The value must be present. Never allocates.
  void erase(double value) {
    --size_;
    if (eraseFrom(recount(value, -1), value)) repair(value);
  }

  /// `insert`, then `erase`. The two searches go side by side, since each mostly waits for its own last step.
  void replace(double leaving, double coming) {
    coming += 0;
    Walk in{root_};
    Walk out{root_};
    for (int level = height_; level > 0; --level) {
      in.descend(coming, 1);
      out.descend(leaving, -1);
    }
    if (isFull(in.node, 0)) [[unlikely]] {
      recount(coming, -1);
      recount(leaving, 1);
      insert(coming);
      erase(leaving);
      return;
    }
    const bool isGreatest = insertInto(in.leaf(), coming);
    const bool needsRepair = eraseFrom(out, leaving);
    if (isGreatest) repair(coming);
    if (needsRepair) repair(leaving);
  }

  /// The value with `rank` others before it.
  double select(std::size_t rank) { return *locate(rank).first; }

  /// The values at `rank` and at `rank + 1`, which must both exist.
  std::pair<double, double> selectTwo(std::size_t rank) {
    const auto [value, isLastInLeaf] = locate(rank);
    return {value[0], isLastInLeaf ? select(rank + 1) : value[1]};
  }

  /// The most memory that `more` inserts can take, in bytes: every node splits, or all end up a quarter full.
  double roomFor(std::size_t more) const {
    constexpr double kNodeBytes = std::max(sizeof(Leaf), sizeof(Inner)) + 16;
    const auto values = static_cast<double>(more);
    return kNodeBytes * std::min(values * (height_ + 2), (static_cast<double>(size_) + values) / 6 + 4);
  }

 private:
  static constexpr std::uint32_t kLeafCapacity = 32;
  static constexpr std::uint32_t kFanOut = 16;
  static constexpr int kHeightLimit = 16;

  struct Node {
    std::uint32_t size = 0;
  };

  struct Leaf : Node {
    /// One pad at each end lets `insert` and `erase` read a neighbour of every value.
    std::array<double, kLeafCapacity + 2> padded;

    Leaf() {
      padded.fill(kInfinity);
      padded[0] = -kInfinity;
    }
    double* values() { return &padded[1]; }

    void insert(double value) {
      const simd::F64x2 x = simd::both(value);
#pragma GCC unroll 16
      for (std::size_t i = kLeafCapacity; i > 0; i -= 2) {
        double* at = &padded[i - 1];
        simd::store(at, simd::lesser(simd::load(at), simd::greater(simd::load(at - 1), x)));
      }
      ++size;
    }

    void erase(double value) {
      const simd::F64x2 x = simd::both(value);
#pragma GCC unroll 16
      for (std::size_t i = 1; i < kLeafCapacity; i += 2) {
        double* at = &padded[i];
        const simd::F64x2 here = simd::load(at);
        simd::store(at, simd::select(here < x, here, simd::load(at + 1)));
      }
      --size;
    }
  };

  struct Inner : Node {
    std::array<double, kFanOut> greatest;
    std::array<std::uint32_t, kFanOut> counts{};
    std::array<Node*, kFanOut> children{};

    Inner() { greatest.fill(kInfinity); }

    /// The first child that reaches the value, or else the last.
    [[gnu::always_inline]] std::uint32_t childFor(double value) const {
      const auto among = [&](std::size_t i) {
        return (simd::load(&greatest[i]) < simd::both(value)) + (simd::load(&greatest[i + 2]) < simd::both(value));
      };
      static_assert(kFanOut == 16);
      const simd::Mask below = (among(0) + among(4)) + (among(8) + among(12));
      return std::min(static_cast<std::uint32_t>(-(below[0] + below[1])), size - 1);
    }

    void shift(std::uint32_t from, std::uint32_t to) {
      greatest[to] = greatest[from];
      counts[to] = counts[from];
      children[to] = children[from];
    }
  };

  struct Link {
    Inner* inner;
    std::uint32_t at;
  };

  /// The leaf that was last read, and how many values lie before it. A quantile seldom moves far.
  struct Finger {
    Leaf* leaf = nullptr;
    std::size_t start = 0;

    bool covers(std::size_t rank) const { return leaf != nullptr && rank - start < leaf->size; }
    void note(const Leaf& changing, double value, int change) {
      if (leaf == nullptr) return;
      const bool isBefore = static_cast<int>(&changing != leaf) & static_cast<int>(value <= leaf->padded[1]);
      start += static_cast<std::size_t>(change * static_cast<int>(isBefore));
    }
  };

  static std::uint32_t capacity(int level) { return level == 0 ? kLeafCapacity : kFanOut; }
  static bool isFull(const Node* node, int level) { return node->size == capacity(level); }

  static double greatestOf(Node* node, int level) {
    return level == 0 ? static_cast<Leaf*>(node)->padded[node->size]
                      : static_cast<Inner*>(node)->greatest[node->size - 1];
  }

  /// On the way down to the leaf for a value.
  struct Walk {
    Node* node;
    double greatest = kNaN;

    Leaf& leaf() const { return *static_cast<Leaf*>(node); }
    [[gnu::always_inline]] void descend(double value, int change) {
      auto& inner = *static_cast<Inner*>(node);
      const std::uint32_t at = inner.childFor(value);
      inner.counts[at] += change;
      greatest = inner.greatest[at];
      node = inner.children[at];
    }
  };

  [[gnu::noinline]] Walk recount(double value, int change) {
    Walk walk{root_};
    for (int level = height_; level > 0; --level) walk.descend(value, change);
    return walk;
  }

  /// These two give whether `repair` must follow.
  [[gnu::always_inline]] bool insertInto(Leaf& leaf, double value) {
    const bool isGreatest = leaf.padded[leaf.size] < value;
    finger_.note(leaf, value, 1);
    leaf.insert(value);
    return isGreatest;
  }

  [[gnu::always_inline]] bool eraseFrom(const Walk& walk, double value) {
    finger_.note(walk.leaf(), value, -1);
    walk.leaf().erase(value);
    return value == walk.greatest || walk.node->size < kLeafCapacity / 4;
  }

  [[gnu::noinline]] static std::uint32_t rarelyChildFor(const Inner& inner, double x) { return inner.childFor(x); }

  [[gnu::noinline]] void splitAlong(double value) {
    finger_ = {};
    if (isFull(root_, height_)) raiseRoot();
    Node* node = root_;
    for (int level = height_ - 1; level >= 0; --level) {
      auto& inner = *static_cast<Inner*>(node);
      std::uint32_t at = rarelyChildFor(inner, value);
      if (isFull(inner.children[at], level)) {
        split(inner, at, level);
        if (inner.greatest[at] < value) ++at;
      }
      node = inner.children[at];
    }
  }

  /// After a change to the leaf for this value, which has given it another greatest or left it too small.
  [[gnu::noinline]] void repair(double value) {
    Node* node = root_;
    std::array<Link, kHeightLimit> path;
    for (int level = height_ - 1; level >= 0; --level) {
      auto& inner = *static_cast<Inner*>(node);
      path[level] = {&inner, rarelyChildFor(inner, value)};
      node = inner.children[path[level].at];
    }
    for (int level = 0; level < height_; ++level) {
      const auto [inner, at] = path[level];
      inner->greatest[at] = greatestOf(inner->children[at], level);
      if (inner->children[at]->size >= capacity(level) / 4) continue;
      finger_ = {};
      refill(*inner, at > 0 ? at - 1 : 0, level);
    }
    if (height_ > 0 && root_->size == 1) lowerRoot();
  }

  std::pair<const double*, bool> locate(std::size_t rank) {
    if (!finger_.covers(rank)) finger_ = fingerAt(rank);
    assert(finger_.leaf != nullptr);
    const std::size_t at = rank - finger_.start;
    return {finger_.leaf->values() + at, at + 1 == finger_.leaf->size};
  }

  [[gnu::noinline]] Finger fingerAt(std::size_t rank) const {
    Node* node = root_;
    std::size_t start = 0;
    for (int level = height_; level > 0; --level) {
      const auto& inner = *static_cast<const Inner*>(node);
      std::size_t at = 0;
      while (rank >= start + inner.counts[at]) start += inner.counts[at++];
      node = inner.children[at];
    }
    return {static_cast<Leaf*>(node), start};
  }

  /// Deals the elements of two neighbouring arrays again, so that the first has `keep`.
  template <class T>
  static void deal(T* left, T* right, const Node& leftNode, const Node& rightNode, std::uint32_t keep, T pad) {
    std::array<T, std::size_t{2} * kLeafCapacity> all;
    T* end = std::copy_n(right, rightNode.size, std::copy_n(left, leftNode.size, all.data()));
    std::fill_n(left, leftNode.size, pad);
    std::fill_n(right, rightNode.size, pad);
    std::copy_n(all.data(), keep, left);
    std::copy(all.data() + keep, end, right);
  }

  /// Leaves `keep` elements in the child at `at`, and the rest in the next child.
  static void share(Inner& parent, std::uint32_t at, int level, std::uint32_t keep) {
    Node& left = *parent.children[at];
    Node& right = *parent.children[at + 1];
    std::uint32_t leftCount = keep;
    if (level == 0) {
      deal(static_cast<Leaf&>(left).values(), static_cast<Leaf&>(right).values(), left, right, keep, kInfinity);
    } else {
      auto& a = static_cast<Inner&>(left);
      auto& b = static_cast<Inner&>(right);
      deal(a.greatest.data(), b.greatest.data(), a, b, keep, kInfinity);
      deal(a.counts.data(), b.counts.data(), a, b, keep, std::uint32_t{0});
      deal<Node*>(a.children.data(), b.children.data(), a, b, keep, nullptr);
      leftCount = 0;
      for (const std::uint32_t count : a.counts) leftCount += count;
    }
    right.size = left.size + right.size - keep;
    left.size = keep;
    parent.counts[at + 1] = parent.counts[at] + parent.counts[at + 1] - leftCount;
    parent.counts[at] = leftCount;
    parent.greatest[at] = greatestOf(&left, level);
    if (right.size > 0) parent.greatest[at + 1] = greatestOf(&right, level);
  }

  [[gnu::noinline]] static void split(Inner& parent, std::uint32_t at, int level) {
    Node* sibling = level == 0 ? static_cast<Node*>(new Leaf()) : new Inner();
    for (std::uint32_t i = parent.size++; i > at + 1; --i) parent.shift(i - 1, i);
    parent.children[at + 1] = sibling;
    parent.counts[at + 1] = 0;
    share(parent, at, level, capacity(level) / 2);
  }

  /// Merges the children at `at` and `at + 1`, or evens them out if the result would soon split again.
  [[gnu::noinline]] static void refill(Inner& parent, std::uint32_t at, int level) {
    const std::uint32_t total = parent.children[at]->size + parent.children[at + 1]->size;
    const bool merges = total <= capacity(level) / 4 * 3;
    share(parent, at, level, merges ? total : total / 2);
    if (!merges) return;
    destroy(parent.children[at + 1], level);
    --parent.size;
    for (std::uint32_t i = at + 1; i < parent.size; ++i) parent.shift(i + 1, i);
    parent.greatest[parent.size] = kInfinity;
    parent.counts[parent.size] = 0;
  }

  [[gnu::noinline]] void raiseRoot() {
    auto root = std::make_unique<Inner>();
    root->size = 1;
    root->children[0] = root_;
    root->counts[0] = static_cast<std::uint32_t>(size_);
    split(*root, 0, height_);
    root_ = root.release();
    ++height_;
  }

  [[gnu::noinline]] void lowerRoot() {
    const std::unique_ptr<Inner> old(static_cast<Inner*>(root_));
    root_ = old->children[0];
    --height_;
  }

  static void destroy(Node* node, int level) {
    if (level == 0) {
      delete static_cast<Leaf*>(node);
      return;
    }
    const std::unique_ptr<Inner> inner(static_cast<Inner*>(node));
    for (std::uint32_t i = 0; i < inner->size; ++i) destroy(inner->children[i], level - 1);
  }

  Node* root_ = nullptr;
  int height_ = 0;
  std::size_t size_ = 0;
  Finger finger_;
};

}  // namespace windrow
