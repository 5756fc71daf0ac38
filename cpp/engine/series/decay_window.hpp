#pragma once

#include <cstddef>
#include <memory>

#include "engine/series/series.hpp"
#include "engine/statistics/decayed.hpp"

namespace windrow::engine {

/// Every event so far, with a weight that shrinks. The newest is kept apart and joins the others at each read, so its
/// value can be replaced without a trace.
class DecayWindow final : public Window {
 public:
  explicit DecayWindow(Shared& shared);

  double roomFor(std::size_t /*events*/, bool /*ordered*/) const override { return 0; }
  bool add(const Event& given) override;
  bool replaceLast(double value) override;
  void expire() override;
  bool empty() const override { return events_ == 0; }
  double emptyAfter(double newest) const override;
  double emptyAt() const override { return emptyAfter(newest_.time); }
  void save(Writer& writer) override;
  void load(Reader& reader) override;
  double read(const Question& question, double* out) override;

 private:
  const Settings& settings() const { return shared_.plan.settings; }
  void apply(const Event& event, DecayedMoments* moments, DecayedPairs* pairs) const;

  Shared& shared_;
  /// Each is null unless a statistic needs it.
  std::unique_ptr<DecayedMoments> moments_;
  std::unique_ptr<DecayedPairs> pairs_;
  double events_ = 0;
  Event newest_{};
};

}  // namespace windrow::engine
