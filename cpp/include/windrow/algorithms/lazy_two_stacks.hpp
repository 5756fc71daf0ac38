#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <memory>
#include <utility>

#include "windrow/algorithms/two_stacks.hpp"
#include "windrow/containers/chunked_queue.hpp"

namespace windrow {

/// Two stacks over values that are stored elsewhere, so that many aggregations can share them. It is told nothing of
/// pushes and pops: each query names the range, and neither end may ever move back. Values that come and go between
/// two queries cost nothing.
///
/// A long window keeps suffixes for its oldest block alone, and a second two-stack window over whole blocks.
///
/// query: amortized O(1) for each new value. Memory: O(n / 1024), and at most 4096 suffixes.
///
/// A source has `append(a, into, position)`, `appendAll(a, into, from, to)` and `suffixes(a, from, to, out)`, which
/// sets out[i] to the aggregate of [from + i, to).
template <Aggregation A>
class LazyTwoStacks {
 public:
  using Aggregate = typename A::Aggregate;
  static constexpr std::size_t kBlock = 1024;
  static constexpr std::size_t kShortWindow = 4 * kBlock;

  explicit LazyTwoStacks(A aggregation = {}) : a_(aggregation), back_(a_.empty()), blocks_({std::move(aggregation)}) {}

  template <class Source>
  [[gnu::always_inline]] Aggregate aggregate(const Source& source, Position head, Position tail) {
    if (head >= frontEnd_ || tail - backEnd_ > 1) [[unlikely]] {
      catchUp(source, head, tail);
      if (head == frontEnd_) return back_;
    } else if (tail != backEnd_) {
      source.append(a_, back_, backEnd_++);
    }
    return a_.combine(front_[static_cast<std::size_t>(head - frontBegin_)], back_);
  }

  /// After a query, a caller may slide the range on by itself: a step appends a value to `back` and moves to the next
  /// suffix. It must `resume` before the next query.
  struct Slide {
    const Aggregate* suffix;
    Aggregate back;
  };
  std::size_t stepsBeforeFlip(Position head) const {
    return head < frontEnd_ ? static_cast<std::size_t>(frontEnd_ - head) - 1 : 0;
  }
  Slide slideFrom(Position head) const { return {&front_[static_cast<std::size_t>(head - frontBegin_)], back_}; }
  void resume(const Slide& slide, std::size_t steps) {
    back_ = slide.back;
    backEnd_ += steps;
  }

  /// Takes now the memory for the suffixes of a window of this length.
  void reserve(std::size_t length) {
    const std::size_t capacity = std::bit_ceil(std::min(length, kShortWindow));
    if (capacity <= capacity_) return;
    std::unique_ptr<Aggregate[]> grown(new Aggregate[capacity]);
    std::move(front_.get(), front_.get() + capacity_, grown.get());
    front_ = std::move(grown);
    capacity_ = capacity;
  }

 private:
  template <class Source>
  [[gnu::noinline]] void catchUp(const Source& source, Position head, Position tail) {
    if (head > frontEnd_) rebuild(source, head, tail);
    if (tail != backEnd_) source.appendAll(a_, back_, backEnd_, tail);
    backEnd_ = tail;
  }

  template <class Source>
  void rebuild(const Source& source, Position head, Position tail) {
    const bool isLong = tail - head > kShortWindow;
    // When the whole window has turned over since the last query, suffixes would likely go unread too.
    const Position frontEnd = isLong ? (head / kBlock + 1) * kBlock : (head >= backEnd_ ? head : tail);
    if (frontEnd - head > capacity_) reserve(static_cast<std::size_t>(frontEnd - head));
    if (isLong) slideBlocks(source, frontEnd, tail / kBlock * kBlock);
    source.suffixes(a_, head, frontEnd, front_.get());
    back_ = isLong ? blocks_.aggregate() : a_.empty();
    frontBegin_ = head;
    frontEnd_ = frontEnd;
    backEnd_ = isLong ? blocksEnd_ : frontEnd;
  }

  template <class Source>
  void slideBlocks(const Source& source, Position from, Position to) {
    if (blocksEnd_ <= from) {
      blocks_.clear();
      blocksEnd_ = from;
    }
    while (blocks_.size() * kBlock > blocksEnd_ - from) blocks_.pop();
    for (; blocksEnd_ < to; blocksEnd_ += kBlock) {
      Aggregate block = a_.empty();
      source.appendAll(a_, block, blocksEnd_, blocksEnd_ + kBlock);
      blocks_.push(std::move(block));
    }
  }

  [[no_unique_address]] A a_;
  std::unique_ptr<Aggregate[]> front_;
  std::size_t capacity_ = 0;
  Position frontBegin_ = 0;
  Position frontEnd_ = 0;
  Position backEnd_ = 0;
  Aggregate back_;
  TwoStacks<OfAggregates<A>> blocks_;
  Position blocksEnd_ = 0;
};

}  // namespace windrow
