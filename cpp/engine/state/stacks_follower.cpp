#include "engine/state/stacks_follower.hpp"

#include <algorithm>
#include <bit>

namespace windrow::engine {
namespace {

/// A copy of memory is a call out of WebAssembly, which a few doubles do not repay.
void copyDoubles(const double* from, std::size_t count, volatile double* to) {
  for (std::size_t i = 0; i < count; ++i) to[i] = from[i];
}

}  // namespace

void StacksFollower::aggregate(const EventLog& log, Position head, Position tail, void* out) {
  const bool hasFront = catchUp(log, head, tail);
  const double* older = hasFront ? &front_[static_cast<std::size_t>(head - frontBegin_) * doubles_] : back_.data();
  copyDoubles(older, doubles_, static_cast<double*>(out));
  if (hasFront) part_.absorb(out, back_.data());
}

void StacksFollower::appendRange(const EventLog& log, Position from, Position to, double* into) const {
  log.forEachRun(from, to, [&](const Events& run) { part_.append(into, run.samples(field_.inputs)); });
}

[[gnu::noinline]] bool StacksFollower::catchUp(const EventLog& log, Position head, Position tail) {
  if (head > frontEnd_) rebuild(log, head, tail);
  appendRange(log, backEnd_, tail, back_.data());
  backEnd_ = tail;
  return head < frontEnd_;
}

/// If it throws, it can be called again.
void StacksFollower::rebuild(const EventLog& log, Position head, Position tail) {
  const bool isLong = tail - head > kShortWindow;
  // When most of the window has turned over since the last read, suffixes would likely go unread too.
  const bool isFresh = head >= backEnd_ || (tail - backEnd_ > kBlock / 16 && tail - backEnd_ > (tail - head) / 3);
  const Position frontEnd = isLong ? (head / kBlock + 1) * kBlock : (isFresh ? head : tail);
  const auto suffixes = static_cast<std::size_t>(frontEnd - head);
  if (suffixes > frontCapacity_) {
    front_.reset(new double[std::bit_ceil(suffixes) * doubles_]);
    frontCapacity_ = std::bit_ceil(suffixes);
  }
  if (isLong) slideBlocks(log, frontEnd, tail / kBlock * kBlock);

  part_.construct(back_.data());
  log.forEachRunBackwards(head, frontEnd, [this](const Events& run, std::size_t offset) {
    field_.accumulator->suffixes(run.samples(field_.inputs), back_.data(), &front_[offset * doubles_]);
  });
  part_.construct(back_.data());
  if (isLong && frontEnd < suffixesEnd_) part_.absorb(back_.data(), blockAt(frontEnd));
  if (isLong) part_.absorb(back_.data(), &blocks_[blockCapacity_ * doubles_]);
  frontBegin_ = head;
  frontEnd_ = frontEnd;
  backEnd_ = isLong ? blocksEnd_ : frontEnd;
}

double* StacksFollower::blockAt(Position position) const {
  return &blocks_[(static_cast<std::size_t>(position / kBlock) & (blockCapacity_ - 1)) * doubles_];
}

void StacksFollower::slideBlocks(const EventLog& log, Position from, Position to) {
  const auto count = static_cast<std::size_t>((to - from) / kBlock);
  if (count > blockCapacity_) {
    // The blocks are then made again, which doubling pays for.
    blocks_.reset(new double[(std::bit_ceil(count) + 1) * doubles_]);
    blockCapacity_ = std::bit_ceil(count);
    suffixesEnd_ = blocksEnd_ = 0;
  }
  double* newer = &blocks_[blockCapacity_ * doubles_];
  for (blocksEnd_ = std::max(blocksEnd_, from); blocksEnd_ < to; blocksEnd_ += kBlock) {
    part_.construct(blockAt(blocksEnd_));
    appendRange(log, blocksEnd_, blocksEnd_ + kBlock, blockAt(blocksEnd_));
    if (from <= suffixesEnd_) part_.absorb(newer, blockAt(blocksEnd_));
  }
  if (from <= suffixesEnd_) return;
  for (Position block = to - kBlock; block > from; block -= kBlock)
    part_.absorb(blockAt(block - kBlock), blockAt(block));
  suffixesEnd_ = to;
  part_.construct(newer);
}

}  // namespace windrow::engine
