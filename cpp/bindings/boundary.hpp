#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "engine/base/bytes.hpp"
#include "engine/ingest/columns.hpp"

namespace windrow::bindings {

/// What a grant or a call of `take` leaves for JavaScript.
enum class Status : std::uint8_t { kCursor, kStride, kTimeOffset, kSlots, kSlotCount, kTaken, kCount };

enum class Failure : std::uint8_t {
  kOutOfMemory,
  kTooManyEvents,
  kTooManyColumns,
  kTooManyRows,
  kBadSnapshot,
  kInterleavedHolds,
  kInternal,
};

/// Where numbers cross for the plain exports. js/src/bridge is the other side.
struct Exchange {
  static constexpr std::size_t kMostResults = 256;

  /// Of a batch: each field side by side, and then the times.
  std::array<double, engine::kDoublesAtOnce> cells;
  std::array<engine::Slot, engine::kMostAtOnce> slots;
  std::array<double, kMostResults> results;
  std::array<double, static_cast<std::size_t>(Status::kCount)> status;

  void set(Status which, std::size_t value) { status[static_cast<std::size_t>(which)] = value; }
};

extern constinit Exchange exchange;  // NOLINT(bugprone-dynamic-static-initializers): it is constinit.

/// All streams write their news here, and JavaScript takes it after each call.
extern engine::ByteWriter news;  // NOLINT(bugprone-dynamic-static-initializers): the module has one thread.

void sendBytes(std::span<const std::byte> bytes, void* context);
/// Tells JavaScript of the exception in flight. It throws its own once the call has returned.
void reportCurrentException();

/// No exception may reach JavaScript. A call that fails gives zero or null.
template <class Call, class Result = std::invoke_result_t<Call>>
[[gnu::always_inline]] inline Result guarded(const Call& call) {
  struct SendNews {
    ~SendNews() {
      if (!news.isFlushed()) news.flush();
    }
  } const sendNews;
  try {
    return call();
  } catch (...) {
    reportCurrentException();
  }
  return Result();
}

template <auto kFunction>
struct Guarded;

/// A function as embind is to call it.
template <class Result, class... Arguments, Result (*kFunction)(Arguments...)>
struct Guarded<kFunction> {
  static Result call(Arguments... arguments) {
    return guarded([&] { return kFunction(std::forward<Arguments>(arguments)...); });
  }
};

/// Runs a call that writes bytes, and sends them on.
template <class Call>
void sending(const Call& call) {
  engine::ByteWriter writer(sendBytes);
  call(writer);
  writer.flush();
}

inline std::uintptr_t addressOf(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }
/// By its index in JavaScript's view of the memory.
inline const double* doubleAt(std::size_t index) { return reinterpret_cast<const double*>(index * sizeof(double)); }
inline std::size_t indexOf(const double* pointer) { return addressOf(pointer) / sizeof(double); }

}  // namespace windrow::bindings
