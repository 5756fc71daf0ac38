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
  bool mayMoveRows(double /*time*/) const override { return sessions_.size() > 1 || nextStepAt() <= shared_.now; }
  void expire() override;
  bool empty() const override { return sessions_.empty(); }
  double emptyAfter(double newest) const override { return newest + settings().gap + settings().grace; }
  double emptyAt() const override { return emptyAfter(sessions_.back().last); }
  void save(Writer& writer) override;
  void load(Reader& reader) override;

  /// These give the newest open session.
  double read(const Question& question, double* out) override;
  Span gather(const Question& question, Row& into) override;
  double nextStepAt() const override { return empty() ? kInfinity : emptyAfter(sessions_.front().last); }
  Span closeStep(double* out) override;

 private:
  struct Session {
    double first;
    double last;
    Row row;
  };

  const Settings& settings() const { return shared_.plan.settings; }

  Shared& shared_;
  std::vector<Session> sessions_;
};

}  // namespace windrow::engine
