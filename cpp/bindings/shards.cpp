// What a shard needs beyond the questions that any object takes. js/src/nats is the other side.
#include <algorithm>

#include "bindings/boundary.hpp"
#include "bindings/expose.hpp"
#include "engine/stream/history_extracts.hpp"

namespace windrow::bindings {
namespace {

void sendExtracts(engine::Stream& stream, std::uintptr_t groups, double now, double from, double to, bool eachDrawer) {
  sending([&](engine::Writer& writer) {
    writeExtracts(stream, groupsAt(groups), now, {from, to}, eachDrawer, writer);
  });
}

/// Tells a stream that another shard has had an event at this time, unless it is infinite. Gives the earliest it knows.
double lowerEarliest(engine::Stream& stream, double time) {
  engine::Shared& shared = stream.shared();
  if (!stream.settings().isHistory()) return shared.firstEvent = std::min(shared.firstEvent, time);
  if (time < shared.earliest) shared.earliest = shared.timeline.finestCellOf(time).from;
  return shared.earliest;
}

}  // namespace

EMSCRIPTEN_BINDINGS(shards) {
  expose<&sendExtracts>("sendExtracts");
  expose<&lowerEarliest>("lowerEarliest");
}

}  // namespace windrow::bindings
