#include "engine/state/event_log.hpp"

#include <bit>
#include <memory>

namespace windrow::engine {

std::size_t EventLog::room() const {
  if (isRing()) return ring_ != nullptr ? cellMask_ + 1 - size() : 0;
  return static_cast<std::size_t>(begin_ + chunkCount_ * kChunk - tail_);
}

double EventLog::roomFor(std::size_t more) const {
  const auto eventBytes = static_cast<double>(doublesEach() * sizeof(double));
  const double wanted = static_cast<double>(size()) + static_cast<double>(more);
  if (isRing() && 2 * wanted <= kChunk) {
    return more + static_cast<std::size_t>(wanted) / 2 <= room() ? 0 : 6 * (wanted + 2) * eventBytes + 128;
  }
  return (static_cast<double>(more) + (isRing() ? 5.0 : 1.0) * kChunk) * eventBytes + 32 * (wanted / kChunk + 8);
}

void EventLog::openRun() {
  const std::size_t free = room();
  next_ = free > 0 ? cellAt(tail_) : nullptr;
  runEnd_ = next_ + std::min(free, runFrom(tail_));
}

void EventLog::push(const Events& events) {
  reserve(events.size);
  for (std::size_t done = 0, run = 0; done < events.size; done += run, tail_ += run) {
    run = std::min(events.size - done, runFrom(tail_));
    double* cell = cellAt(tail_);
    // A copy of memory is a call out of WebAssembly, which a few events do not repay.
    if (run < 16) {
      for (std::size_t i = 0; i < run; ++i) write(cell + i, events, done + i);
      continue;
    }
    for (std::size_t i = 0; i < columns_; ++i) std::copy_n(events.column(i) + done, run, cell + i * stride());
    if (hasTimes_) std::copy_n(events.times + done, run, cell + timeOffset_);
  }
  if (!events.complete && (events.size > 1 || hasMissing(events, 0))) completeFrom_ = tail_;
}

void EventLog::insert(Position position, const Events& one) {
  reserve(1);
  for (Position to = tail_++; to != position; --to) write(cellAt(to), at(to - 1), 0);
  write(cellAt(position), one, 0);
  if (completeFrom_ > position || hasMissing(one, 0)) completeFrom_ = tail_;
}

void EventLog::replaceNewest(double value) {
  *cellAt(tail_ - 1) = value;
  if (isMissing(value)) completeFrom_ = tail_;
}

void EventLog::trim() {
  for (; !isRing() && head_ >= begin_ + 2 * kChunk; begin_ += kChunk, --chunkCount_) delete[] chunkAt(begin_);
}

[[gnu::noinline]] Position EventLog::firstLaterThan(double time, Position from) const {
  Position stride = 1;
  for (; tail_ - from >= stride && timeAt(from + stride - 1) <= time; stride *= 2) from += stride;
  for (stride /= 2; stride > 0; stride /= 2) {
    if (tail_ - from >= stride && timeAt(from + stride - 1) <= time) from += stride;
  }
  return from;
}

void EventLog::reserve(std::size_t more) {
  next_ = runEnd_ = nullptr;
  // A ring that is nearly full would close its run every few events.
  const std::size_t spare = size() / 2;
  if (isRing() && more + spare > room()) growRing(size() + more + spare);
  while (room() < more) addChunk();
}

[[gnu::noinline]] void EventLog::growRing(std::size_t wanted) {
  EventLog grown(columns_, hasTimes_);
  const std::size_t capacity = std::bit_ceil(std::clamp<std::size_t>(wanted, 4, kChunk));
  grown.cellMask_ = capacity - 1;
  grown.timeOffset_ = hasTimes_ ? capacity * columns_ : 0;
  if (wanted <= kChunk) {
    grown.ring_ = new double[capacity * doublesEach()];
  } else {
    grown.head_ = head_;
    grown.begin_ = head_ / kChunk * kChunk;
    while (grown.begin_ + grown.chunkCount_ * kChunk <= tail_) grown.addChunk();
  }
  for (Position position = head_; position != tail_; ++position) grown.write(grown.cellAt(position), at(position), 0);
  std::swap(ring_, grown.ring_);
  if (!grown.isRing()) chunks_ = grown.chunks_;
  tableMask_ = std::exchange(grown.tableMask_, 0);
  cellMask_ = grown.cellMask_;
  timeOffset_ = grown.timeOffset_;
  begin_ = grown.begin_;
  chunkCount_ = grown.chunkCount_;
}

void EventLog::addChunk() {
  const Position end = begin_ + chunkCount_ * kChunk;
  if (chunkCount_ > 0 && head_ >= begin_ + kChunk) {
    chunkAt(end) = chunkAt(begin_);
    begin_ += kChunk;
    return;
  }
  if (isRing() || chunkCount_ == tableMask_ + 1) {
    const std::size_t half = isRing() ? 2 : tableMask_ + 1;
    auto** table = new double*[2 * half];
    if (!isRing()) {
      // In two copies of the table side by side, every chunk is where the longer mask looks for it.
      std::copy_n(chunks_, half, std::copy_n(chunks_, half, table));
      delete[] chunks_;
    }
    chunks_ = table;
    tableMask_ = 2 * half - 1;
  }
  chunkAt(end) = new double[kChunk * doublesEach()];
  ++chunkCount_;
}

void EventLog::freeChunks() {
  delete[] ring_;
  if (isRing()) return;
  for (std::size_t i = 0; i < chunkCount_; ++i) delete[] chunkAt(begin_ + i * kChunk);
  delete[] chunks_;
}

}  // namespace windrow::engine
