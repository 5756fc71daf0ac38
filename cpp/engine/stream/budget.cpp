// How a Stream makes sure of memory before it accepts events.
#include <algorithm>
#include <bit>
#include <new>

#include "engine/ingest/columns.hpp"
#include "engine/stream/stream.hpp"

namespace windrow::engine {
namespace {

constexpr std::size_t kFirstInbox = 4;
/// An inbox may always grow to this, and beyond it in step with what the stream holds.
constexpr double kSmallInbox = 32;
/// A small stream earns a larger one by using up grant after grant.
constexpr double kBusyInbox = 512;
constexpr std::size_t kGrantsToBeBusy = 64;
constexpr double kLargestInbox = 2048;
constexpr double kHeldBytesPerEvent = 32;
/// A history is chosen for its small size, which its inbox must not spoil.
constexpr double kBusyHistoryInbox = 128;
constexpr double kHistoryBytesPerEvent = 256;
constexpr double kSmallGrant = 64 << 10;
/// Any grant may be as large as what is left of this, which all streams share.
constexpr double kCommonGrants = 4 << 20;
constexpr double kLargestGrant = 32 << 20;

}  // namespace

/// What merging sketches takes and gives back. Their buckets grow in number as they narrow.
double Stream::passingBytes() const {
  const double sketches = settings().keepsRows() ? std::ceil(static_cast<double>(plan().rows.sketches) / 2) : 0;
  return sketches * (512 << 10) * std::max(1.0, 0.001 / settings().accuracy);
}

/// A large stream is refused while there is still room for reads, and for small streams to go on.
double Stream::headroomBytes() const { return std::min<double>(usage_.held / 8, 4 << 20); }

double Stream::roomFor(Slot slot, std::size_t events, bool ordered) {
  Series& series = slots_[slot];
  if (keepsEvents_) series.expire();
  return (slots_.has(slot) ? 0 : slots_.roomForSeries()) + series.roomFor(events, ordered);
}

void Stream::prove(double bytes, std::size_t slots) {
  revoke();
  bytes += slots_.roomForCount(slots);
  if (bytes == 0) return;
  heap::prove(bytes + headroomBytes() + passingBytes());
  const heap::Usage::Scope scope(usage_);
  slots_.reserve(slots);
}

/// Whichever keys they have. Each event may start a key, or give one its followers, or make each of a key's containers
/// grow, and a container grows to at most three times its size.
double Stream::roomForAnyEvents(std::size_t events, bool ordered) {
  const auto count = static_cast<double>(events);
  if (keepsEvents_ && settings().size == 0) {
    const double mostHeld =
        settings().keyed ? usage_.held / sizeof(double) : static_cast<double>(eventWindow(0)->length());
    if (mostHeld + count + EventWindow::kFew >= static_cast<double>(settings().eventLimit)) return kInfinity;
  }
  if (!settings().keyed) return roomFor(0, events, ordered);
  const std::size_t forNewKey = keepsEvents_ && plan().hasEagerFollowers ? EventWindow::kFew + 1 : 1;
  const auto containers = static_cast<double>(plan().rows.fields.size() - plan().flatRows.fields.size() + 1);
  return count * roomFor(UINT32_MAX, forNewKey, ordered) +
         3 * std::min(count * containers * usage_.largestBlock, usage_.held);
}

double Stream::grantBudget() const {
  const double common = grants_ == kGrantsToBeBusy ? kCommonGrants - static_cast<double>(heap::promised()) : 0;
  return std::min(std::max(kSmallGrant, common) + 8 * usage_.held, kLargestGrant);
}

double Stream::ampleRoomFor(std::size_t events, bool ordered) {
  revoke();
  const double bytes = roomForAnyEvents(events, ordered);
  return bytes <= grantBudget() && heap::has(bytes + headroomBytes() + passingBytes()) ? bytes : kInfinity;
}

std::size_t Stream::grant(Slot slot, bool ordered) {
  revoke();
  std::size_t capacity = std::max(inbox_.capacity(), kFirstInbox);
  const bool wasFull = static_cast<std::size_t>(inbox_.next() - inbox_.start()) == capacity;
  const bool isBusy = grants_ == kGrantsToBeBusy;
  if (!isBusy) ++grants_;
  const bool isHistory = settings().isHistory();
  const double earned = isHistory ? kBusyHistoryInbox : kBusyInbox;
  const double width = std::max(1.0, static_cast<double>(settings().fields) / 2);
  const double most = std::clamp(usage_.held / (isHistory ? kHistoryBytesPerEvent : kHeldBytesPerEvent) / width,
                                 isBusy ? earned : kSmallInbox, kLargestInbox);
  if (wasFull && 2.0 * static_cast<double>(capacity) <= most && capacity * settings().fields <= kDoublesAtOnce)
    capacity *= 2;
  try {
    inbox_.reopen(capacity);
  } catch (const std::bad_alloc&) {
    inbox_.reopen(std::max(inbox_.capacity(), kFirstInbox));
  }
  if (slot >= slots_.count()) prove(0, slot + 1);

  const double budget = grantBudget();
  for (std::size_t events = settings().daba ? 1 : inbox_.capacity(); events > 1; events /= 2) {
    const double bytes = roomForAnyEvents(events, ordered);
    if (bytes > budget) continue;
    if (!reservation_.hold(bytes + 1, passingBytes())) continue;
    if (heap::has(headroomBytes())) return events;
    break;
  }
  prove(roomFor(slot, 1, ordered), 0);
  return 1;
}

}  // namespace windrow::engine
