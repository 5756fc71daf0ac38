#pragma once

#include <set>

#include "engine/series/series.hpp"

namespace windrow::engine {

/// The open sessions of one key, oldest first. Events less than the gap apart are one session, which ends a gap after
/// its last event and closes a grace after that.
class SessionWindow final : public Window {
 public:
  using Window::Window;

  double roomFor(std::size_t events, bool ordered) const override;
  Cell cellFor(double time) override;
  bool mayMoveRows() const override { return sessions_.size() > 1 || nextStepAt() <= now(); }
  void expire() override;
  bool hasEvents() const override { return !sessions_.empty(); }
  double leavesAt(double time) const override { return time + settings().gap + settings().grace; }
  double newestTime() const override { return sessions_.rbegin()->last; }
  Span extentFrom(double /*time*/) const override { return {-kInfinity, sessions_.rbegin()->last}; }

  /// Gives the newest open session.
  Span gather(const WindowQuery& query, Row& into) override;
  double nextStepAt() const override { return hasEvents() ? leavesAt(sessions_.begin()->last) : kInfinity; }
  Step nextStep() override;
  void closeStep() override { sessions_.erase(sessions_.begin()); }

 private:
  /// It can be changed in place, since sessions never pass each other.
  struct Session {
    mutable double first;
    mutable double last;
    mutable Row row;
  };

  /// Is after the sessions that end by its time.
  struct Event {
    double time;
    double gap;
  };

  struct Order {
    using is_transparent = void;
    bool operator()(const Session& a, const Session& b) const { return a.first < b.first; }
    bool operator()(const Session& session, const Event& event) const { return session.last + event.gap <= event.time; }
  };

  void saveEvents(ByteWriter& writer) override;
  void loadEvents(ByteReader& reader) override;

  std::set<Session, Order> sessions_;
};

}  // namespace windrow::engine
