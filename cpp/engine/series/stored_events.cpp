#include "engine/series/stored_events.hpp"

#include <cmath>

namespace windrow::engine {

void saveEventsHeader(const Plan& plan, const ValueBefore& before, std::size_t length, Writer& writer) {
  if (plan.has(kHoldsLastValue)) {
    writer.f64(before.last.value);
    writer.f64(before.last.time);
  }
  writer.u32(length);
}

void saveEvent(const Plan& plan, const Event& event, Writer& writer) {
  writer.f64(event.value);
  if (plan.storesTimes) writer.f64(event.time);
  if (plan.has(kTakesPairs)) writer.f64(event.y);
}

void loadEvents(const Shared& shared, Reader& reader, ValueBefore& before, Series& window) {
  const Plan& plan = shared.plan;
  const Settings& settings = plan.settings;
  if (plan.has(kHoldsLastValue)) {
    before.last = {reader.f64(), reader.f64()};
    Reader::expect(before.last.time <= shared.now);
  }
  const std::size_t length = reader.length(sizeof(double));
  Reader::expect(length <= (settings.size > 0 ? settings.size : settings.eventLimit));
  double previous = -kInfinity;
  for (std::size_t i = 0; i < length; ++i) {
    const Event event{reader.f64(), plan.storesTimes ? reader.f64() : 0, plan.has(kTakesPairs) ? reader.f64() : 0};
    Reader::expect(std::isfinite(event.time));
    if (settings.duration > 0) {
      Reader::expect(event.time >= previous && event.time <= shared.now && event.time > settings.startFor(shared.now));
    }
    previous = event.time;
    window.push(Events::of(event));
  }
}

}  // namespace windrow::engine
