// A stream as JavaScript holds it, but for the calls of events.cpp.
#include <emscripten/bind.h>
#include <algorithm>
#include <array>
#include <cmath>

#include "bindings/boundary.hpp"
#include "bindings/messages.hpp"
#include "engine/query/history_view.hpp"
#include "engine/statistics/catalog.hpp"
#include "engine/stream/stream.hpp"

namespace windrow::bindings {

namespace {

using engine::ByteWriter;
using engine::HistoryView;
using engine::Program;
using engine::Slot;
using engine::Stream;

std::span<const std::byte> bytesIn(const std::vector<std::uint8_t>& bytes) { return std::as_bytes(std::span(bytes)); }

Stream* makeStream(const SettingsMessage& settings) { return new Stream(settings.read(), engine::catalog(), news); }

double ampleRoomFor(Stream& stream, std::size_t events, bool ordered) { return stream.ampleRoomFor(events, ordered); }
void prove(Stream& stream, double bytes, std::size_t slots) { stream.prove(bytes, slots); }
bool advance(Stream& stream, double time) { return stream.advance(time); }
void clear(Stream& stream, std::size_t cursor) { stream.clear(doubleAt(cursor)); }
void rewind(Stream& stream) { stream.rewind(); }

bool replaceLast(Stream& stream, Slot slot, double value, bool isMissing) {
  // A caller's NaN could have the very bits of a missing value.
  return stream.replaceLast(slot, isMissing ? engine::missing() : std::isnan(value) ? kNaN : value);
}

void setTransitions(Stream& stream, const Numbers& pairs) {
  const std::vector<double> numbers = copyOf<double>(pairs);
  std::vector<TimeZone::Transition> transitions(numbers.size() / 2);
  for (std::size_t i = 0; i < transitions.size(); ++i) transitions[i] = {numbers[2 * i], numbers[2 * i + 1]};
  stream.shared().zone.transitions.swap(transitions);
}

// Each `send…` writes bytes.

bool sendAnswer(Stream& stream, const QuestionMessage& question, const Numbers& slots) {
  bool isExact = false;
  sending([&](ByteWriter& out) { isExact = stream.ask(question.read(), copyOf<Slot>(slots), out); });
  return isExact;
}

void sendPieces(Stream& stream, const QuestionMessage& question, const Numbers& slots, bool areWhole) {
  sending([&](ByteWriter& out) { stream.writePieces(question.read(), copyOf<Slot>(slots), areWhole, out); });
}

bool sendAnswerOfPieces(Stream& stream, const QuestionMessage& question, const Numbers& pieces) {
  bool isExact = false;
  sending([&](ByteWriter& out) {
    isExact = stream.askPieces(question.read(), bytesIn(copyOf<std::uint8_t>(pieces)), out);
  });
  return isExact;
}

/// Its from and to.
void sendRange(Stream& stream, const QuestionMessage& question) {
  const auto [from, to] = HistoryView(stream.shared(), question.now).rangeOf(question);
  sending([range = std::array{from, to}](ByteWriter& out) { out.f64s(range); });
}

/// The from, to and level of the drawer nearest to a time, and before when events may be lost.
void sendDrawer(Stream& stream, double now, double time) {
  const HistoryView view(stream.shared(), now);
  const auto drawer = view.drawerAt(time);
  sending([&](ByteWriter& out) {
    out.f64s(std::array<double, 4>{view.timeOf(drawer.from), view.timeOf(drawer.to), static_cast<double>(drawer.level),
                                   view.timeline().lostBefore()});
  });
}

void sendForgottenBy(Stream& stream, double time) {
  sending([&](ByteWriter& out) { stream.writeForgottenBy(time, out); });
}

void sendExtents(Stream& stream, const Numbers& slots, double time) {
  sending([&](ByteWriter& out) { stream.writeExtents(copyOf<Slot>(slots), time, out); });
}

void sendLongestIdle(Stream& stream, double time, std::size_t most) {
  sending([&](ByteWriter& out) {
    for (const Slot slot : stream.slots().longestIdle(time, most)) out.f64(slot);
  });
}

void sendItems(Stream& stream) {
  sending([&](ByteWriter& out) { stream.writeItems(out); });
}

void sendSlots(Stream& stream) {
  sending([&](ByteWriter& out) { stream.slots().forEachLive([&](Slot slot) { out.f64(slot); }); });
}

void sendInherited(Stream& stream) {
  sending([&](ByteWriter& out) { stream.shared().timeline->writeInherited(out); });
}

void sendState(Stream& stream) {
  sending([&](ByteWriter& out) { stream.save(out); });
}

double stateSize(Stream& stream) {
  double size = 0;
  ByteWriter counter(
      [](std::span<const std::byte> bytes, void* total) { *static_cast<double*>(total) += bytes.size(); }, &size);
  stream.save(counter);
  counter.flush();
  return size;
}

void load(Stream& stream, const Numbers& state, int version, std::size_t seriesCount) {
  const auto bytes = copyOf<std::uint8_t>(state);
  engine::ByteReader reader(bytesIn(bytes), version);
  stream.load(reader, seriesCount);
}

/// Makes sure of the memory, and unless it is a `trial`, moves on to `now` and merges. No step may be due by then.
void merge(Stream& stream, Stream& other, const Numbers& slotList, const Numbers& codeList, double now, bool trial) {
  const auto slots = copyOf<Slot>(slotList);
  const auto codes = copyOf<double>(codeList);
  stream.prove(stream.roomToMerge(other, slots), slots.empty() ? 1 : *std::ranges::max_element(slots) + 1);
  if (trial) return;
  stream.advance(now);
  stream.merge(other, slots, codes);
}

Program* makeProgram(const Numbers& code) {
  return new Program(engine::parseProgram(copyOf<double>(code), engine::kMaxColumns));
}

}  // namespace

EMSCRIPTEN_BINDINGS(streams) {
  const emscripten::return_value_policy::take_ownership owned;
  emscripten::function("makeStream(settings)", Guarded<makeStream>::call, owned);
  emscripten::function("makeProgram(code)", Guarded<makeProgram>::call, owned);

  // clang-format off
  emscripten::class_<Program>("Program")
      .function("address", +[](Program& program) { return addressOf(&program); });

  emscripten::class_<Stream>("Stream")
      .function("address", +[](Stream& s) { return addressOf(&s); })
      .function("eventsAtOnce", +[](Stream& s) { return engine::eventsAtOnce(s.plan()); })
      .function("takesTimes", +[](Stream& s) { return s.plan().takesTimes; })
      .function("neverLateWithin", &Stream::neverLateWithin)
      .function("now", +[](Stream& s) { return s.shared().now; })
      .function("late", +[](Stream& s) { return s.shared().late; })
      .function("setLate(late)", +[](Stream& s, double late) { s.shared().late = late; })
      .function("lateReadings", +[](Stream& s) { return s.shared().lateReadings; })
      .function("earliest", +[](Stream& s) { return s.shared().earliest; })
      .function("lowerEarliest(time)", &Stream::lowerEarliest)
      .function("setPaused(isPaused)", +[](Stream& s, bool isSo) { s.isPaused = isSo; })
      .function("setTiesGoByArrival(isSo)", +[](Stream& s, bool isSo) { s.shared().tiesGoByArrival = isSo; })
      .function("setTransitions(pairs)", Guarded<setTransitions>::call)
      .function("setInherited(index, time)", +[](Stream& s, int index, double time) { s.shared().timeline->setInherited(index, time); })
      .function("leavesAt(time)", +[](Stream& s, double time) { return s.slots().any().leavesAt(time); })
      .function("ampleRoomFor(events, ordered)", Guarded<ampleRoomFor>::call)
      .function("prove(bytes, slots)", Guarded<prove>::call)
      .function("advance(time)", Guarded<advance>::call)
      .function("pop(count)", &Stream::pop)
      .function("replaceLast(slot, value, isMissing)", Guarded<replaceLast>::call)
      .function("remove(slot)", &Stream::remove)
      .function("clear(cursor)", Guarded<clear>::call)
      .function("rewind", Guarded<rewind>::call)
      .function("merge(other, slots, codes, now, trial)", Guarded<merge>::call)
      .function("load(state, version, seriesCount)", Guarded<load>::call)
      .function("stateSize", Guarded<stateSize>::call)
      .function("sendState", Guarded<sendState>::call)
      .function("sendSlots", Guarded<sendSlots>::call)
      .function("sendItems", Guarded<sendItems>::call)
      .function("sendInherited", Guarded<sendInherited>::call)
      .function("sendForgottenBy(time)", Guarded<sendForgottenBy>::call)
      .function("sendExtents(slots, time)", Guarded<sendExtents>::call)
      .function("sendLongestIdle(time, most)", Guarded<sendLongestIdle>::call)
      .function("sendAnswer(question, slots)", Guarded<sendAnswer>::call)
      .function("sendPieces(question, slots, areWhole)", Guarded<sendPieces>::call)
      .function("sendAnswerOfPieces(question, pieces)", Guarded<sendAnswerOfPieces>::call)
      .function("sendRange(question)", Guarded<sendRange>::call)
      .function("sendDrawer(now, time)", Guarded<sendDrawer>::call);
  // clang-format on
}

}  // namespace windrow::bindings
