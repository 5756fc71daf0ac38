#pragma once

namespace windrow::engine {

// Running out of memory is std::bad_alloc.

struct TooManyEvents {};
struct BadSnapshot {};

}  // namespace windrow::engine
