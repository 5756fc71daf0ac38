#pragma once

#include <cstddef>
#include <memory>

#include "engine/series/series.hpp"
#include "windrow/algorithms/tilted_frame.hpp"

namespace windrow::engine {

/// The drawers of a stream at its present `now`, or at its origin if it has seen no time yet.
TiltedLayout layoutNow(const Shared& shared);

inline Partition partitionOf(const Shared& shared, double time) {
  return static_cast<Partition>(shared.grid.cellOf(time));
}

inline double startOf(const Shared& shared, Partition partition) {
  return shared.grid.edge(static_cast<double>(partition));
}

class History final : public Series {
 public:
  using Frame = TiltedFrame<RowAggregation>;

  explicit History(Shared& shared);

  const Frame& frame() const { return frame_; }

  double roomFor(std::size_t events, bool ordered) const override;
  void push(const Events& events) override;
  void expire() override;
  bool empty() const override { return frame_.empty(); }
  double emptyAfter(double newest) const override {
    return startOf(shared_, frame_.layout().discardedAt(partitionOf(shared_, newest)));
  }
  double newest() const override { return startOf(shared_, frame_.newest()); }
  void save(Writer& writer) override;
  void load(Reader& reader) override;

  /// The other may belong to another stream with the same settings.
  std::unique_ptr<History> mergedWith(const History& other) const;

 private:
  Shared& shared_;
  Frame frame_;
};

}  // namespace windrow::engine
