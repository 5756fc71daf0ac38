#pragma once

#include <algorithm>
#include <cstddef>

// AddressSanitizer's own interface, for which GCC has no header. Replacing operator new would blunt its checks.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void*, std::size_t),
                                                         void (*)(const volatile void*));
extern "C" std::size_t __sanitizer_get_allocated_size(const volatile void*);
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

 private:
  static int install() {
    static const int installed = __sanitizer_install_malloc_and_free_hooks(
        [](const volatile void* /*block*/, std::size_t bytes) {
          held_ += static_cast<double>(bytes);
          peak_ = std::max(peak_, held_);
        },
        [](const volatile void* block) { held_ -= static_cast<double>(__sanitizer_get_allocated_size(block)); });
    return installed;
  }

  static inline double held_ = 0;
  static inline double peak_ = 0;
};

}  // namespace windrow::test
