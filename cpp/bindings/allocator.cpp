// Counts every allocation, for `memoryUsage` and for `heap::prove`.
#include <malloc.h>

#include <cstddef>
#include <cstdlib>
#include <new>

#include "engine/base/heap.hpp"

namespace {

/// That of a SIMD vector, the most that any type needs.
constexpr std::size_t kAlignment = 16;

/// With the allocator's header and footer, and the padding that it may add later to align the next block.
std::size_t bytesBehind(void* block) {
  return (malloc_usable_size(block) + 2 * sizeof(std::size_t) + kAlignment - 1) / kAlignment * kAlignment;
}

void* allocate(std::size_t bytes) {
  void* block = memalign(kAlignment, bytes);
  if (block == nullptr && windrow::engine::heap::relieve()) block = memalign(kAlignment, bytes);
  if (block == nullptr) throw std::bad_alloc();
  windrow::engine::heap::noteAllocated(bytesBehind(block));
  return block;
}

}  // namespace

// The array forms call these.
[[gnu::noinline]] void* operator new(std::size_t bytes) { return allocate(bytes); }

void* operator new(std::size_t bytes, std::align_val_t /*alignment*/) { return operator new(bytes); }

[[gnu::noinline]] void operator delete(void* block) noexcept {
  if (block == nullptr) return;
  windrow::engine::heap::noteFreed(bytesBehind(block));
  std::free(block);
}

void operator delete(void* block, std::size_t /*bytes*/) noexcept { operator delete(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { operator delete(block); }
