// Counts every allocation, for `memoryUsage` and for `heap::prove`.
#include <malloc.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>

#include "engine/base/heap.hpp"

namespace {

/// With the allocator's header and footer. To align a vector or an exception it may later pad the block before, so both
/// ends are rounded up as it would: a block then counts the same when it is freed.
std::size_t bytesBehind(void* block) {
  const auto padded = [](std::uintptr_t address) { return (address + 15) / 16 * 16; };
  const auto start = reinterpret_cast<std::uintptr_t>(block);
  return padded(start + malloc_usable_size(block) + 2 * sizeof(std::size_t)) - padded(start);
}

void* allocate(std::size_t alignment, std::size_t bytes) {
  void* block = memalign(alignment, bytes);
  if (block == nullptr && windrow::engine::heap::freeReserve()) block = memalign(alignment, bytes);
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
