#include "engine/kernels/over_ranges.hpp"

#include <algorithm>

namespace windrow::engine::kernels {
namespace {

[[gnu::noinline]] double* roomIn(std::vector<double>& scratch, std::size_t doubles) {
  // What it held is not needed again.
  if (scratch.size() < doubles) scratch = std::vector<double>(doubles);
  return scratch.data();
}

}  // namespace

[[gnu::noinline]] void RangeStacks::run(const Samples& rows, const rolling::Ranges& ranges, double* out) {
  for (std::size_t i = 0; i < ranges.count;) {
    const std::size_t head = ranges.heads[i];
    if (head > middle_ || front_.empty()) flip(rows, head, ranges.tails[i]);
    if (head > frontEnd_) fillFront(rows, (middle_ - head) / kBlock, head);
    const std::size_t end = ranges.firstFrom(frontEnd_ + 1, i);
    loops_->windows(rows, {ranges.heads + i, ranges.tails + i, end - i}, front_.data(), frontBegin_, back_.data(),
                    backEnd_, out + i * doubles());
    backEnd_ = ranges.tails[end - 1];
    i = end;
  }
}

void RangeStacks::flip(const Samples& rows, std::size_t head, std::size_t tail) {
  middle_ = backEnd_ = tail;
  loops_->reset(back_.data());
  const std::size_t fullBlocks = (tail - head) / kBlock;
  roomIn(front_, (std::min(tail - head, kBlock) + 1) * doubles());
  loops_->reset(roomIn(blockEnds_, (fullBlocks + 1) * doubles()));
  for (std::size_t block = 0; block < fullBlocks; ++block) {
    fillFront(rows, block, tail - (block + 1) * kBlock);
    std::copy_n(front_.data(), doubles(), &blockEnds_[(block + 1) * doubles()]);
  }
  fillFront(rows, fullBlocks, head);
}

void RangeStacks::fillFront(const Samples& rows, std::size_t block, std::size_t from) {
  frontBegin_ = from;
  frontEnd_ = middle_ - block * kBlock;
  std::copy_n(&blockEnds_[block * doubles()], doubles(), &front_[(frontEnd_ - from) * doubles()]);
  loops_->suffixes(rows, from, frontEnd_, front_.data());
}

}  // namespace windrow::engine::kernels
