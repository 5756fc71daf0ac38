// Finds the series that a question is about, and hands them to its pipeline.
#include <algorithm>

#include "engine/query/history_answers.hpp"
#include "engine/query/partials.hpp"
#include "engine/stream/stream.hpp"

namespace windrow::engine {

template <class Kind, class Key>
std::vector<Key*> Stream::seriesOf(const Question& question, std::span<const Slot> keys) {
  const bool areGrouped =
      question.ends.empty() || (std::ranges::is_sorted(question.ends) && question.ends.back() == keys.size());
  const auto isKnown = [this](Slot slot) { return settings().keyed || slot == 0; };
  if (!areGrouped || !std::ranges::all_of(keys, isKnown)) throw BadMessage{};
  std::vector<Key*> series(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) series[i] = &static_cast<Kind&>(slots_[keys[i]]);
  return series;
}

bool Stream::ask(const Question& question, std::span<const Slot> keys, ByteWriter& out) {
  if (settings().isHistory()) return answerOfHistories(shared_, question, seriesOf<History>(question, keys), out);
  const auto windows = seriesOf<Window, WindowSource>(question, keys);
  answerOfWindows(shared_, question, {windows, keepsEvents_}, static_cast<Window&>(slots_.any()), out);
  return true;
}

void Stream::writePieces(const Question& question, std::span<const Slot> keys, bool areWhole, ByteWriter& out) {
  if (settings().isHistory()) return writeHistoryPieces(shared_, question, seriesOf<History>(question, keys), out);
  const auto windows = seriesOf<Window, WindowSource>(question, keys);
  writeWindowPieces(shared_, question, {windows, keepsEvents_}, areWhole, out);
}

bool Stream::askPieces(const Question& question, std::span<const std::byte> pieces, ByteWriter& out) {
  return answerOfPieces(shared_, question, pieces, slots_.any(), out);
}

void Stream::writeForgottenBy(double time, ByteWriter& out) {
  slots_.deadlines().forEachDue(time, [&](Slot slot) {
    if (slots_[slot].forgottenAt() <= time) out.f64(slot);
  });
}

void Stream::writeExtents(std::span<const Slot> keys, double time, ByteWriter& out) {
  for (const Slot slot : keys) {
    const Span extent = slots_[slot].hasEvents() ? slots_[slot].extentFrom(time) : Span{kInfinity, kInfinity};
    out.f64(extent.from);
    out.f64(std::min(extent.to, shared_.now));
  }
}

void Stream::writeItems(ByteWriter& out) {
  if (!keepsEvents_) return;
  slots_.forEachLive([&](Slot slot) {
    EventWindow& window = *eventWindow(slot);
    window.expire();
    window.forEachEvent([&](const Events& one) {
      for (std::size_t i = 0; i < plan().basics.size(); ++i) {
        if (plan().basics[i].hasExactItems) out.f64(*one.column(i));
      }
    });
  });
}

}  // namespace windrow::engine
