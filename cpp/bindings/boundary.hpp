#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>
#include <vector>

#include "engine/base/missing.hpp"
#include "engine/stream/groups.hpp"
#include "engine/stream/stream.hpp"

/// What crosses to and from JavaScript other than arguments. js/src/engine/module.ts is the other side.
namespace windrow::bindings {

struct Exchange {
  static constexpr std::size_t kBatch = engine::Stream::kMostAtOnce;

  std::array<double, kBatch> values;
  std::array<double, kBatch> times;
  std::array<double, kBatch> ys;
  std::array<engine::Slot, kBatch> slots;
  std::array<double, engine::kMaxResults> results;
  engine::Span step;

  engine::Events events(const engine::Plan& plan, std::size_t count) {
    const bool skipsNaN = plan.settings.skipsNaN;
    if (skipsNaN && plan.has(engine::kTakesPairs)) engine::markMissing(ys.data(), count, true);
    return {values.data(), times.data(), ys.data(), count, engine::markMissing(values.data(), count, skipsNaN)};
  }
};

extern constinit Exchange exchange;  // NOLINT(bugprone-dynamic-static-initializers): it is constinit.

inline constexpr engine::Slot kNoSlot = UINT32_MAX;

/// Memory for an argument that is too long for the exchange.
struct Buffer {
  std::vector<std::byte> bytes;

  template <class T>
  std::span<const T> as() const {
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
};

/// From words: how many slots and how many ends of groups there are, and then those.
engine::Groups groupsAt(std::uintptr_t address);
/// For the statistics whose indexes and quantiles are the first `count` values and ys of the exchange.
std::vector<engine::Request> chosenRequests(const engine::Stream& stream, std::size_t count);

void sendBytes(std::span<const std::byte> bytes, void* context);
/// Tells JavaScript of the exception in flight. It throws its own once the call has returned.
void reportCurrentException();

/// No exception may reach JavaScript. A call that fails gives NaN, zero or null.
template <class Call, class Result = std::invoke_result_t<Call>>
[[gnu::always_inline]] inline Result guarded(const Call& call) {
  try {
    return call();
  } catch (...) {
    reportCurrentException();
  }
  if constexpr (std::is_same_v<Result, double>) {
    return kNaN;
  } else {
    return Result();
  }
}

/// Runs a call that writes a list, and sends the list on.
template <class Call>
void sending(const Call& call) {
  guarded([&] {
    engine::Writer writer(sendBytes);
    call(writer);
    writer.flush();
  });
}

inline std::uintptr_t addressOf(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

/// By its index in JavaScript's view of the memory.
inline const double* doubleAt(std::size_t index) { return reinterpret_cast<const double*>(index * sizeof(double)); }

}  // namespace windrow::bindings
