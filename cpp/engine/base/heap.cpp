#include "engine/base/heap.hpp"

#include <algorithm>
#include <cstdint>
#include <new>

namespace windrow::engine::heap {
namespace {

std::size_t usedBytes = 0;
/// What is left of the last free block that was proved to exist.
std::size_t provedBytes = 0;

bool prove(std::size_t bytes) {
  try {
    // Volatile, or the compiler would drop an allocation that nothing uses.
    void* volatile block = ::operator new(bytes);
    ::operator delete(block);
  } catch (const std::bad_alloc&) {
    return false;
  }
  provedBytes = bytes;
  return true;
}

}  // namespace

void noteAllocated(std::size_t bytes) {
  usedBytes += bytes;
  provedBytes -= std::min(provedBytes, bytes);
}

void noteFreed(std::size_t bytes) { usedBytes -= bytes; }

std::size_t used() { return usedBytes; }

void secure(double bytes) {
  if (bytes <= static_cast<double>(provedBytes)) return;
  constexpr std::size_t kAhead = 65536;
  if (bytes > INT32_MAX - kAhead) throw std::bad_alloc();
  const auto wanted = static_cast<std::size_t>(bytes);
  if (!prove(wanted + kAhead) && !prove(wanted)) throw std::bad_alloc();
}

}  // namespace windrow::engine::heap
