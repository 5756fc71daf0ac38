#include "bindings/boundary.hpp"

#include <emscripten/em_js.h>

// clang-format off
EM_JS(void, windrowOnFailure, (int failure), { Module["onFailure"](failure); })
EM_JS(void, windrowOnBytes, (const std::byte* bytes, std::size_t count), { Module["onBytes"](bytes, count); })
// clang-format on

namespace windrow::bindings {

constinit Exchange exchange{};

void sendBytes(std::span<const std::byte> bytes, void* /*context*/) { windrowOnBytes(bytes.data(), bytes.size()); }

[[gnu::noinline]] void reportCurrentException() {
  enum Failure : std::uint8_t { kOutOfMemory = 1, kTooManyEvents, kBadSnapshot };
  try {
    throw;
  } catch (const engine::TooManyEvents&) {
    windrowOnFailure(kTooManyEvents);
  } catch (const engine::BadSnapshot&) {
    windrowOnFailure(kBadSnapshot);
  } catch (...) {
    windrowOnFailure(kOutOfMemory);
  }
}

}  // namespace windrow::bindings
