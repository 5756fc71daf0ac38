#pragma once

#include <cstddef>
#include <vector>

#include "engine/series/series.hpp"

namespace windrow::engine {

/// The open sessions of one key, oldest first. Events less than the gap apart are one session, which ends a gap after
/// its last event and closes a grace after that.
class SessionWindow final : public Window {
 public:
  explicit SessionWindow(Shared& shared) : shared_(shared) {}

  double roomFor(std::size_t events, bool ordered) const override;
  Cell cellFor(double time) override;
  bool mayMoveRows(double /*time*/) const override {
    return sessions_.size() > closed_ + 1 || nextStepAt() <= shared_.now;
  }
  void expire() override;
  bool empty() const override { return sessions_.empty(); }
  double emptyAfter(double newest) const override { return newest + settings().gap + settings().grace; }
  double emptyAt() const override { return emptyAfter(sessions_.back().last); }
  void save(Writer& writer) override;
  void load(Reader& reader) override;

  /// These give the newest open session.
  double read(const Question& question, double* out) override;
  Span gather(const Question& question, Row& into) override;
  double nextStepAt() const override { return empty() ? kInfinity : emptyAfter(sessions_[closed_].last); }
  Span closeStep(double* out) override;

 private:
  struct Session {
    double first;
    double last;
    Row row;
  };

  const Settings& settings() const { return shared_.plan.settings; }
  auto oldest() { return sessions_.begin() + static_cast<std::ptrdiff_t>(closed_); }
  void closeOldest();

  Shared& shared_;
  std::vector<Session> sessions_;
  /// So many at the front have closed. They go once they are half of all, so that closing one moves few.
  std::size_t closed_ = 0;
};

}  // namespace windrow::engine
