#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

namespace windrow {

/// Counts the elements ever pushed, so an element keeps its position while older ones leave.
using Position = std::uint64_t;

/// A queue that never moves more than one chunk's worth of elements to grow. It starts as one small ring, and from
/// `kChunk` elements on is a ring of chunks.
template <class T>
class ChunkedQueue {
 public:
  static constexpr std::size_t kChunk = 1024;

  ChunkedQueue() = default;
  ChunkedQueue(ChunkedQueue&& other) noexcept { swap(other); }
  ChunkedQueue& operator=(ChunkedQueue&& other) noexcept {
    swap(other);
    return *this;
  }
  [[gnu::noinline]] ~ChunkedQueue() {
    if (!isRing()) {
      for (Position at = begin_; at != end_; at += kChunk) delete[] chunkAt(at);
    } else if (chunks_) {
      delete[] chunks_[0];
    }
  }

  Position head() const { return head_; }
  Position tail() const { return tail_; }
  std::size_t size() const { return static_cast<std::size_t>(tail_ - head_); }
  bool empty() const { return head_ == tail_; }

  T& operator[](Position at) const {
    const auto low = static_cast<std::size_t>(at);
    return chunks_[(low / kChunk) & tableMask_][low & slotMask_];
  }

  /// How many positions lie side by side in memory from `at` on, and up to but not including `at`.
  std::size_t runFrom(Position at) const { return slotMask_ + 1 - (static_cast<std::size_t>(at) & slotMask_); }
  std::size_t runUpTo(Position at) const { return (static_cast<std::size_t>(at - 1) & slotMask_) + 1; }

  /// How many more elements fit in the memory that it has.
  std::size_t room() const { return isRing() ? ringCapacity() - size() : static_cast<std::size_t>(end_ - tail_); }

  void reserve(std::size_t more) {
    if (more > room()) grow(more);
  }

  /// The most memory that `reserve(more)` can take, in bytes.
  double roomFor(std::size_t more) const {
    if (more <= room()) return 0;
    const auto wanted = static_cast<double>(size() + more);
    if (wanted <= kChunk && isRing()) return 4 * wanted * sizeof(T) + 64;
    return (static_cast<double>(more) + 4.0 * kChunk) * sizeof(T) + 64 * (wanted / kChunk + 4);
  }

  void push(T element) {
    reserve(1);
    pushIntoRoom(std::move(element));
  }

  void pushIntoRoom(T element) { (*this)[tail_++] = std::move(element); }

  /// Takes in elements that were written straight into reserved room.
  void extend(std::size_t count) { tail_ += count; }

  /// Memory is kept for reuse until `trim`.
  void pop(std::size_t count = 1) {
    if constexpr (!std::is_trivially_destructible_v<T>) {
      for (std::size_t i = 0; i < count; ++i) (*this)[head_ + i] = T();
    }
    head_ += count;
  }

  /// Frees the emptied chunks, but for one that the next pushes would need again.
  void trim() {
    for (; !isRing() && head_ >= begin_ + 2 * kChunk; begin_ += kChunk) delete[] chunkAt(begin_);
  }

 private:
  bool isRing() const { return tableMask_ == 0; }
  std::size_t ringCapacity() const { return chunks_ ? slotMask_ + 1 : 0; }
  T*& chunkAt(Position at) { return chunks_[(static_cast<std::size_t>(at) / kChunk) & tableMask_]; }

  void swap(ChunkedQueue& other) noexcept {
    std::swap(chunks_, other.chunks_);
    std::swap(tableMask_, other.tableMask_);
    std::swap(slotMask_, other.slotMask_);
    std::swap(head_, other.head_);
    std::swap(tail_, other.tail_);
    std::swap(begin_, other.begin_);
    std::swap(end_, other.end_);
  }

  [[gnu::noinline]] void grow(std::size_t more) {
    if (!isRing()) {
      while (room() < more) addChunk();
      return;
    }
    ChunkedQueue grown;
    grown.head_ = head_;
    grown.tail_ = tail_;
    if (size() + more <= kChunk) {
      grown.slotMask_ = std::bit_ceil(std::max<std::size_t>(size() + more, 4)) - 1;
      grown.chunks_ = std::make_unique<T*[]>(1);
      grown.chunks_[0] = new T[grown.slotMask_ + 1];
    } else {
      grown.slotMask_ = kChunk - 1;
      grown.begin_ = grown.end_ = head_ / kChunk * kChunk;
      while (grown.end_ < tail_ + more) grown.addChunk();
    }
    for (Position at = head_; at != tail_; ++at) grown[at] = std::move((*this)[at]);
    swap(grown);
  }

  void addChunk() {
    if (head_ >= begin_ + kChunk && begin_ != end_) {
      chunkAt(end_) = chunkAt(begin_);
      begin_ += kChunk;
    } else {
      if (isRing() || end_ - begin_ == (tableMask_ + 1) * kChunk) growTable();
      chunkAt(end_) = new T[kChunk];
    }
    end_ += kChunk;
  }

  /// In two copies of the table side by side, every chunk is where the longer mask looks for it.
  void growTable() {
    const std::size_t half = isRing() ? 2 : tableMask_ + 1;
    std::unique_ptr<T*[]> table(new T*[2 * half]);
    if (!isRing()) std::copy_n(chunks_.get(), half, std::copy_n(chunks_.get(), half, table.get()));
    chunks_ = std::move(table);
    tableMask_ = 2 * half - 1;
  }

  /// Plain pointers, so that the table grows at the speed of a copy. Those outside [begin_, end_) mean nothing.
  std::unique_ptr<T*[]> chunks_;
  std::size_t tableMask_ = 0;
  std::size_t slotMask_ = 0;
  Position head_ = 0;
  Position tail_ = 0;
  /// The positions that have a chunk, once it is no longer one ring.
  Position begin_ = 0;
  Position end_ = 0;
};

}  // namespace windrow
