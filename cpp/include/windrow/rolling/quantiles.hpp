#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "windrow/aggregation.hpp"
#include "windrow/quantile.hpp"
#include "windrow/rolling/sorted_blocks.hpp"

namespace windrow::rolling {

/// Any quantile of each window, after Suomela's "Median Filtering is Equivalent to Sorting". Two neighbouring blocks
/// are sorted lists. Values leave the older and enter the newer, and a cut through both moves a step or two a row.
///
/// O(1) for each row, once the blocks are sorted.
class QuantileFilter {
 public:
  explicit QuantileFilter(std::size_t window) : nodes_(new Node[2 * (window + 2)]), places_(new Node*[2 * window]) {}

  void run(const Rows& rows, const SortedBlocks& sorted, double quantile, Interpolation interpolation) {
    const std::size_t window = rows.window;
    List older{nodes_.get(), places_.get()};
    List newer{older.nodes + window + 2, older.places + window};
    older.link(nullptr, 0);
    Cut cut{older.nodes + 1, nullptr, 0};
    std::size_t firstFreeOfNaN = 0;
    QuantileRank at(quantile, 1, interpolation);
    for (std::size_t first = 0; first < rows.count; first += window) {
      const std::size_t length = std::min(window, rows.count - first);
      newer.link(sorted.block(first), length);
      // Nodes go back in the reverse of the order in which they were taken out, so their own links still hold.
      for (std::size_t i = length; i-- > 0;) newer.places[i]->unlink();
      cut.newer = newer.nodes + length + 1;
      for (std::size_t i = 0; i < length; ++i) {
        const std::size_t row = first + i;
        if (first > 0) {
          cut.remove(older.places[i]);
        } else {
          at = QuantileRank(quantile, row + 1, interpolation);
        }
        cut.restore(newer.places[i]);
        cut.moveTo(at.rank);
        if (std::isnan(rows.values[row])) firstFreeOfNaN = row + window;
        if (first > 0 || rows.isStart) rows.results[row] = row < firstFreeOfNaN ? kNaN : cut.read(at);
      }
      cut.older = cut.newer;
      std::swap(older, newer);
    }
  }

 private:
  using Key = SortedBlocks::Key;

  /// Nodes lie in sorted order, so their addresses compare as their ranks do.
  struct Node {
    Key key;
    Node* previous;
    Node* next;

    void unlink() const {
      previous->next = next;
      next->previous = previous;
    }
  };

  struct List {
    Node* nodes;
    /// The node of each row.
    Node** places;

    /// Between two ends whose keys no value has.
    void link(const SortedBlocks::Entry* entries, std::size_t count) const {
      Node* node = nodes;
      *node = {0, nullptr, node + 1};
      for (std::size_t i = 0; i < count; ++i) {
        places[entries[i].row] = ++node;
        *node = {entries[i].key, node - 1, node + 1};
      }
      node[1] = {~Key{0}, node, node + 1};
    }
  };

  /// The first node of each list that is not among the `below` smallest. On equal keys, the older comes first.
  struct Cut {
    Node* older;
    Node* newer;
    std::size_t below;

    void remove(const Node* node) {
      node->unlink();
      below -= node < older ? 1 : 0;
      older = node == older ? node->next : older;
    }

    void restore(Node* node) {
      node->previous->next = node->next->previous = node;
      const bool isBefore = node < newer;
      const bool isSmall = node->key < older->key;
      below += isBefore && isSmall ? 1 : 0;
      newer = isBefore && !isSmall ? node : newer;
    }

    void moveTo(std::size_t rank) {
      for (; below < rank; ++below) stepUp();
      for (; below > rank; --below) {
        const bool inOlder = older->previous->key > newer->previous->key;
        older = inOlder ? older->previous : older;
        newer = inOlder ? newer : newer->previous;
      }
    }

    void stepUp() {
      const bool inOlder = older->key <= newer->key;
      older = inOlder ? older->next : older;
      newer = inOlder ? newer : newer->next;
    }

    double value() const { return SortedBlocks::valueOf(std::min(older->key, newer->key)); }

    double read(const QuantileRank& at) const {
      if (at.fraction == 0) return value();
      Cut above = *this;
      above.stepUp();
      return at.between(value(), above.value());
    }
  };

  std::unique_ptr<Node[]> nodes_;
  std::unique_ptr<Node*[]> places_;
};

}  // namespace windrow::rolling
