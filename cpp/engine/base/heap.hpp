#pragma once

#include <cstddef>

/// A call that changes state first proves that the most it could allocate is there. Running out of memory therefore
/// fails the call before it has done anything. The host's operator new and delete report here.
namespace windrow::engine::heap {

void noteAllocated(std::size_t bytes);
void noteFreed(std::size_t bytes);
std::size_t used();

/// Throws std::bad_alloc unless allocations that add up to `bytes` will now succeed.
void secure(double bytes);

}  // namespace windrow::engine::heap
