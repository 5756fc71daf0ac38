// Counts every allocation, for `memoryUsage` and for `heap::prove`.
#include <malloc.h>

#include <cstddef>
#include <cstdlib>
#include <new>

#include "engine/base/heap.hpp"

namespace {

/// The allocator's own header counts too.
std::size_t bytesBehind(void* block) { return malloc_usable_size(block) + sizeof(std::size_t); }

void* allocate(std::size_t alignment, std::size_t bytes) {
  void* block = memalign(alignment, bytes);
  if (block == nullptr && windrow::engine::heap::relieve()) block = memalign(alignment, bytes);
  if (block == nullptr) throw std::bad_alloc();
  windrow::engine::heap::noteAllocated(bytesBehind(block));
  return block;
}

}  // namespace

// The array forms call these.
[[gnu::noinline]] void* operator new(std::size_t bytes) { return allocate(alignof(std::max_align_t), bytes); }

void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return allocate(static_cast<std::size_t>(alignment), bytes);
}

[[gnu::noinline]] void operator delete(void* block) noexcept {
  if (block == nullptr) return;
  windrow::engine::heap::noteFreed(bytesBehind(block));
  std::free(block);
}

void operator delete(void* block, std::size_t /*bytes*/) noexcept { operator delete(block); }
void operator delete(void* block, std::align_val_t /*alignment*/) noexcept { operator delete(block); }
