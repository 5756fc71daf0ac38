#include "bindings/boundary.hpp"

#include <emscripten/em_js.h>

// clang-format off
EM_JS(void, windrowOnFailure, (int failure), { Module["onFailure"](failure); })
EM_JS(void, windrowOnBytes, (const std::byte* bytes, std::size_t count), { Module["onBytes"](bytes, count); })
// clang-format on

namespace windrow::bindings {

constinit Exchange exchange{};

engine::Groups groupsAt(std::uintptr_t address) {
  const auto* words = reinterpret_cast<const std::uint32_t*>(address);
  return {{words + 2, words[0]}, {words + 2 + words[0], words[1]}};
}

std::vector<engine::Request> chosenRequests(const engine::Stream& stream, std::size_t count) {
  std::vector<engine::Settings::Wanted> chosen(count);
  for (std::size_t i = 0; i < count; ++i) chosen[i] = {static_cast<std::size_t>(exchange.values[i]), exchange.ys[i]};
  return stream.plan().requestsFor(chosen);
}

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
