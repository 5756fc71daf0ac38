#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace windrow::engine {

/// Each use of `std::sort` would add 3 KB to the module.
template <class T, class Less>
void mergeSort(std::vector<T>& items, const Less& less) {
  std::vector<T> merged(items.size());
  for (std::size_t run = 1; run < items.size(); run *= 2, items.swap(merged)) {
    for (std::size_t from = 0; from < items.size(); from += 2 * run) {
      const auto at = [&](std::size_t i) { return items.data() + std::min(from + i, items.size()); };
      std::merge(at(0), at(run), at(run), at(2 * run), merged.data() + from, less);
    }
  }
}

}  // namespace windrow::engine
