// Questions to a history, each at the `now` that it is given. js/src/history/calls.ts is the other side.
#include <cstring>

#include "bindings/boundary.hpp"
#include "bindings/expose.hpp"
#include "engine/series/history_series.hpp"
#include "engine/stream/history_answers.hpp"

namespace windrow::bindings {
namespace {

using engine::historiesOf;
using engine::HistoryView;
using engine::Slot;
using engine::Stream;
using engine::Writer;

void addTier(engine::Settings& settings, double unit, double keep, int weekStart) {
  settings.tiers.add(unit, keep);
  settings.tiers.weekStart = weekStart;
}

/// Gives the address where JavaScript is to write them.
std::uintptr_t resizeTransitions(Stream& stream, std::size_t count) {
  return guarded([&] {
    auto& transitions = stream.shared().zone.transitions;
    transitions = std::vector<TimeZone::Transition>(count);
    return addressOf(transitions.data());
  });
}

void sendQueries(Stream& stream, std::uintptr_t groups, std::size_t chosen, double now, double from, double to) {
  sending([&](Writer& writer) {
    writeQueries(stream, groupsAt(groups), chosenRequests(stream, chosen), now, {from, to}, writer);
  });
}

/// Takes its options from the results. This and the next give false if the rows are too many.
bool sendSeries(Stream& stream, std::uintptr_t group, std::size_t chosen, double now) {
  bool fits = true;
  sending([&](Writer& writer) {
    engine::SeriesOptions options;
    std::memcpy(static_cast<void*>(&options), exchange.results.data(), sizeof options);
    const auto requests = chosenRequests(stream, chosen);
    HistoryView view(stream.shared(), now);
    view.narrowTo(requests);
    fits = writeSeries(view, historiesOf(stream, groupsAt(group).slots), options, requests, writer);
  });
  return fits;
}

bool sendLayout(Stream& stream, Slot slot, double now) {
  bool fits = true;
  sending([&](Writer& writer) {
    fits = HistoryView(stream.shared(), now).layout(historiesOf(stream, {&slot, 1}), stream.plan().wanted(), writer);
  });
  return fits;
}

/// Leaves its from and to in the results.
void findPeriod(Stream& stream, double now, double unit, double origin, double ago) {
  const Calendar calendar(engine::calendarUnit(unit, origin), stream.shared().zone);
  const TimeSpan cell = calendar.cellBefore(calendar.cellOf(now), ago);
  exchange.results[0] = cell.from;
  exchange.results[1] = cell.to;
}

/// Leaves in the results the from, to and level of the drawer nearest to a time, and before when events may be lost.
void findDrawer(Stream& stream, double now, double time) {
  guarded([&] {
    const HistoryView view(stream.shared(), now);
    const auto drawer = view.drawerAt(time);
    exchange.results[0] = view.timeOf(drawer.from);
    exchange.results[1] = view.timeOf(drawer.to);
    exchange.results[2] = drawer.level;
    exchange.results[3] = view.timeline().lostBefore();
  });
}

}  // namespace

EMSCRIPTEN_BINDINGS(history) {
  // clang-format off
  expose<&addTier>("addTier");
  expose<&resizeTransitions>("resizeTransitions");
  expose<&sendQueries>("sendQueries");
  expose<&sendSeries>("sendSeries");
  expose<&sendLayout>("sendLayout");
  expose<&findPeriod>("findPeriod");
  expose<&findDrawer>("findDrawer");
  expose<+[](Stream& s) { return s.shared().earliest; }>("earliest");
  expose<+[](Stream& s) { sending([&](Writer& w) { s.shared().timeline.writeInherited(w); }); }>("sendInherited");
  expose<+[](Stream& s, int index, double time) { s.shared().timeline.setInherited(index, time); }>("setInherited");
  // clang-format on
}

}  // namespace windrow::bindings
