#include "engine/series/session_window.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace windrow::engine {

double SessionWindow::roomFor(std::size_t events, bool /*ordered*/) const {
  const RowLayout& rows = shared_.plan.rows;
  // Open sessions are at least a gap apart, and all ended within the grace.
  const double more = std::min(static_cast<double>(events), settings().grace / settings().gap + 3);
  const double total = static_cast<double>(sessions_.size()) + more;
  const double forList = total > static_cast<double>(sessions_.capacity()) ? 4 * total * sizeof(Session) + 32 : 0;
  return forList + more * rows.allocatedBytes() + rows.sketchRoomFor(events, more);
}

Series::Cell SessionWindow::cellFor(double time) {
  expire();
  const double gap = settings().gap;
  auto at = std::partition_point(oldest(), sessions_.end(),
                                 [&](const Session& session) { return session.last + gap <= time; });
  const auto reaches = [&](auto session) { return session != sessions_.end() && session->first < time + gap; };
  if (!reaches(at)) {
    if (emptyAfter(time) <= shared_.now) return {nullptr, time, time};
    at = sessions_.insert(at, {time, time, Row(shared_.plan.rows)});
  } else if (reaches(at + 1)) {
    at->row.absorb(at[1].row);
    at->last = at[1].last;
    sessions_.erase(at + 1);
  }
  at->first = std::min(at->first, time);
  at->last = std::max(at->last, time);
  // Any other time may move the session's ends, so the cell holds none.
  return {&at->row, time, time};
}

void SessionWindow::expire() {
  while (!settings().reportsSteps && !empty() && nextStepAt() <= shared_.now) closeOldest();
}

void SessionWindow::closeOldest() {
  const Row released = std::move(sessions_[closed_++].row);
  if (2 * closed_ < sessions_.size()) return;
  sessions_.erase(sessions_.begin(), oldest());
  closed_ = 0;
}

Span SessionWindow::gather(const Question& question, Row& into) {
  if (empty() || emptyAt() <= question.now) return {kInfinity, -kInfinity};
  const Session& newest = sessions_.back();
  into.absorb(newest.row);
  return {newest.first, std::min(newest.last + settings().gap, question.now)};
}

double SessionWindow::read(const Question& question, double* out) {
  Row row(shared_.plan.rows);
  const Span span = gather(question, row);
  readRow(row, question.requests, secondsOf(shared_, question, span), out);
  return row.tally().events;
}

Span SessionWindow::closeStep(double* out) {
  const Session& session = *oldest();
  const Span span{session.first, session.last + settings().gap};
  readRow(session.row, shared_.plan.wanted(), (span.to - span.from) / 1000, out);
  closeOldest();
  return span;
}

void SessionWindow::save(Writer& writer) {
  writer.u32(sessions_.size() - closed_);
  for (const Session& session : std::span(sessions_).subspan(closed_)) {
    writer.f64(session.first);
    writer.f64(session.last);
    session.row.save(writer);
  }
}

void SessionWindow::load(Reader& reader) {
  for (std::size_t left = reader.length(2 * sizeof(double) + sizeof(Tally)); left > 0; --left) {
    const double earliest = empty() ? -kInfinity : sessions_.back().last;
    Session session{reader.f64(), reader.f64(), Row(shared_.plan.rows)};
    Reader::expect(earliest < session.first && session.first <= session.last && session.last <= shared_.now);
    Reader::expect(emptyAfter(session.last) > shared_.now);
    session.row.load(reader);
    sessions_.push_back(std::move(session));
  }
}

}  // namespace windrow::engine
