#include "engine/series/session_window.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace windrow::engine {

double SessionWindow::roomFor(std::size_t events, bool /*ordered*/) const {
  const RowLayout& rows = plan().rows;
  // Open sessions are at least a gap apart, and all ended within the grace.
  const double more = std::min(static_cast<double>(events), settings().grace / settings().gap + 3);
  constexpr double kNodeBytes = sizeof(Session) + 64;
  return more * (kNodeBytes + rows.allocatedBytes()) + rows.sketchRoomFor(events, more);
}

Series::Cell SessionWindow::cellFor(double time) {
  expire();
  const double gap = settings().gap;
  auto at = sessions_.lower_bound(Event{time, gap});
  const auto reaches = [&](auto session) { return session != sessions_.end() && session->first < time + gap; };
  if (!reaches(at)) {
    if (leavesAt(time) <= now()) return {nullptr, time, time};
    at = sessions_.insert(at, {time, time, Row(plan().rows)});
  } else if (const auto next = std::next(at); reaches(next)) {
    at->row.absorb(next->row);
    at->last = next->last;
    sessions_.erase(next);
  }
  at->first = std::min(at->first, time);
  at->last = std::max(at->last, time);
  // Any other time may move the session's ends, so the cell holds none.
  return {&at->row, time, time};
}

void SessionWindow::expire() {
  while (!settings().reportsSteps && nextStepAt() <= now()) closeStep();
}

Span SessionWindow::gather(const WindowQuery& query, Row& into) {
  if (!hasEvents() || emptiesAt() <= nowOf(query)) return {kInfinity, -kInfinity};
  const Session& newest = *sessions_.rbegin();
  into.absorb(newest.row);
  return {newest.first, std::min(newest.last + settings().gap, nowOf(query))};
}

Window::Step SessionWindow::nextStep() {
  const Session& session = *sessions_.begin();
  const Span span{session.first, session.last + settings().gap};
  return {span, shared_.secondsOf(span, 0), &session.row};
}

void SessionWindow::saveEvents(ByteWriter& writer) {
  writer.u32(sessions_.size());
  for (const Session& session : sessions_) {
    writer.f64(session.first);
    writer.f64(session.last);
    session.row.save(writer);
  }
}

void SessionWindow::loadEvents(ByteReader& reader) {
  for (std::size_t left = reader.length(3 * sizeof(double)); left > 0; --left) {
    const double earliest = hasEvents() ? sessions_.rbegin()->last : -kInfinity;
    Session session{reader.f64(), reader.f64(), Row(plan().rows)};
    ByteReader::expect(earliest < session.first && session.first <= session.last && session.last <= now());
    // A snapshot from a listener may have one that closes just now.
    ByteReader::expect(leavesAt(session.last) >= now());
    session.row.load(reader);
    sessions_.insert(sessions_.end(), std::move(session));
  }
}

}  // namespace windrow::engine
