#include "engine/base/heap.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <new>

namespace windrow::engine::heap {
namespace {

constexpr std::size_t kSlack = 65536;

std::size_t usedBytes = 0;
std::size_t largestBytes = 0;
/// What is left of the last free block that was proved to exist.
std::size_t provedBytes = 0;

void* reserve = nullptr;
std::size_t reserveBytes = 0;
std::size_t promisedBytes = 0;
std::size_t passingBytes = 0;
bool mayDrawOnReserve = false;
/// Failing to grow the memory is slow, so the reserve does not try again while this much is in use.
std::size_t exhaustedAt = SIZE_MAX;

std::size_t owed() { return promisedBytes > 0 ? promisedBytes + passingBytes : 0; }

bool resizeReserve(std::size_t bytes) {
  std::free(reserve);
  reserve = bytes > 0 ? std::malloc(bytes) : nullptr;
  reserveBytes = reserve != nullptr ? bytes : 0;
  provedBytes = 0;
  return reserveBytes == bytes;
}

bool canAllocate(std::size_t bytes) {
  // Volatile, or the compiler would drop an allocation that nothing uses.
  void* volatile block = std::malloc(bytes);
  if (block == nullptr) return false;
  std::free(block);
  provedBytes = bytes;
  return true;
}

}  // namespace

void noteAllocated(std::size_t bytes) {
  usedBytes += bytes;
  largestBytes = std::max(largestBytes, bytes);
  provedBytes -= std::min(provedBytes, bytes);
}

void noteFreed(std::size_t bytes) { usedBytes -= bytes; }

std::size_t used() { return usedBytes; }

std::size_t promised() { return promisedBytes; }

bool has(double bytes) {
  if (bytes <= static_cast<double>(provedBytes)) return true;
  if (bytes > INT32_MAX - kSlack) return false;
  const auto wanted = static_cast<std::size_t>(bytes);
  if (canAllocate(wanted + kSlack)) return true;
  freeReserve();
  return canAllocate(wanted);
}

void prove(double bytes) {
  if (!has(bytes)) throw std::bad_alloc();
}

bool freeReserve() {
  const std::size_t kept = mayDrawOnReserve ? 0 : owed();
  exhaustedAt = usedBytes;
  if (reserveBytes <= kept) return false;
  resizeReserve(kept);
  return true;
}

bool Reservation::hold(double bytes, double passing) {
  release();
  const std::size_t owedBefore = owed();
  const std::size_t mostPassing = std::max(promisedBytes > 0 ? passingBytes : 0, static_cast<std::size_t>(passing));
  const std::size_t needed = promisedBytes + static_cast<std::size_t>(bytes) + mostPassing;
  if (needed > reserveBytes) {
    if (usedBytes > exhaustedAt - exhaustedAt / 8) return false;
    if (!resizeReserve(needed + needed / 4 + kSlack)) {
      exhaustedAt = usedBytes;
      resizeReserve(owedBefore);
      return false;
    }
  }
  bytes_ = static_cast<std::size_t>(bytes);
  promisedBytes += bytes_;
  passingBytes = mostPassing;
  return true;
}

void Reservation::release() {
  promisedBytes -= bytes_;
  bytes_ = 0;
}

Usage::Scope::Scope(Usage& usage, Reservation* reservation)
    : usage_(usage), reservation_(reservation), usedBefore_(usedBytes) {
  largestBytes = 0;
  mayDrawOnReserve = reservation != nullptr && reservation->bytes() > 0;
}

Usage::Scope::~Scope() {
  const double growth = static_cast<double>(usedBytes) - static_cast<double>(usedBefore_);
  usage_.held = std::max(usage_.held + growth, 0.0);
  if (reservation_ == nullptr) return;
  usage_.largestBlock = std::max(usage_.largestBlock, static_cast<double>(largestBytes));
  if (mayDrawOnReserve && growth > 0) {
    const std::size_t spent = std::min(reservation_->bytes_ - 1, static_cast<std::size_t>(growth));
    reservation_->bytes_ -= spent;
    promisedBytes -= spent;
  }
  mayDrawOnReserve = false;
  // What is left of a reserve that was given up is taken back, as far as it lies in one piece.
  for (std::size_t bytes = owed(); reserve == nullptr && bytes > 0; bytes -= bytes / 8 + 1) resizeReserve(bytes);
}

}  // namespace windrow::engine::heap
