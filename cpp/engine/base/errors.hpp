#pragma once

namespace windrow::engine {

// Running out of memory is std::bad_alloc.

struct TooManyEvents {};
struct TooManyColumns {};
struct TooManyRows {};
struct BadSnapshot {};
/// Two series to be merged have values that held in turns within one cell.
struct InterleavedHolds {};
/// A fault of the caller's code, which no input should cause.
struct BadMessage {};

}  // namespace windrow::engine
