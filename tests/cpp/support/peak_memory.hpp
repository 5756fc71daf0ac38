#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "engine/base/heap.hpp"

// AddressSanitizer's own interface, for which GCC has no header. Replacing operator new would blunt its checks.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void*, std::size_t),
                                                         void (*)(const volatile void*));
extern "C" std::size_t __sanitizer_get_allocated_size(const volatile void*);
extern "C" std::size_t __sanitizer_get_current_allocated_bytes();
// NOLINTEND(bugprone-reserved-identifier)

namespace windrow::test {

class PeakMemory {
 public:
  /// How far the bytes in use rise, at their highest, above where they stood before `call`.
  template <class Call>
  static double of(const Call& call) {
    install();
    held_ = peak_ = 0;
    call();
    return peak_;
  }

  /// From here on the engine hears of every allocation, as it does from the module's allocator. A keyed stream's grants
  /// rest on that, so call it before making one.
  static void install() {
    static bool isInstalled = false;
    if (std::exchange(isInstalled, true)) return;
    engine::heap::noteAllocated(__sanitizer_get_current_allocated_bytes());
    __sanitizer_install_malloc_and_free_hooks(&onAllocated, &onFreed);
  }

 private:
  static void onAllocated(const volatile void* /*block*/, std::size_t bytes) {
    engine::heap::noteAllocated(bytes);
    held_ += static_cast<double>(bytes);
    peak_ = std::max(peak_, held_);
  }

  static void onFreed(const volatile void* block) {
    const std::size_t bytes = __sanitizer_get_allocated_size(block);
    engine::heap::noteFreed(bytes);
    held_ -= static_cast<double>(bytes);
  }

  static inline double held_ = 0;
  static inline double peak_ = 0;
};

}  // namespace windrow::test
