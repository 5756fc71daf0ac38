#pragma once

#include <vector>

#include "engine/series/series.hpp"
#include "engine/statistics/decayed.hpp"

namespace windrow::engine {

/// Every event so far, with a weight that shrinks. The newest is kept apart and joins the others at each read, so its
/// value can be replaced without a trace.
class DecayWindow final : public Window {
 public:
  explicit DecayWindow(Shared& shared);

  static double bytesFor(const Plan& plan);

  double roomFor(std::size_t /*events*/, bool /*ordered*/) const override { return 0; }
  bool add(const Events& one) override;
  bool replaceLast(double value) override;
  void expire() override;
  bool hasEvents() const override { return events_ > 0; }
  double leavesAt(double time) const override;
  double newestTime() const override { return newest_.time(); }
  Span extentFrom(double /*time*/) const override { return {-kInfinity, newest_.time()}; }
  Contents read(const WindowQuery& query, double* out) override;

 private:
  void saveEvents(ByteWriter& writer) override;
  void loadEvents(ByteReader& reader) override;
  void apply(const Events& one);

  /// One for each of the plan's `decayed`, in its order.
  std::vector<DecayedMoments> moments_;
  std::vector<DecayedPairs> pairs_;
  double events_ = 0;
  OwnedEvent newest_;
};

}  // namespace windrow::engine
