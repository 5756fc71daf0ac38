#pragma once

#include <cstddef>

#include "engine/series/series.hpp"
#include "windrow/algorithms/tilted_store.hpp"

namespace windrow::engine {

/// One key's drawers, on the timeline of its stream. Only `cellFor` and `absorb` ever merge or free a row.
class History final : public Series {
 public:
  struct Rows : RowAggregation {
    static constexpr bool kMovesAsBytes = true;

    void shrink(Row& row) const {
      if (layout->hasSketches) row.shrink();
    }
  };
  using Store = TiltedStore<Rows, 256>;

  explicit History(Shared& shared) : shared_(shared) {}

  const Store& store() const { return store_; }

  Cell cellFor(double time) override;
  bool mayMoveRows(double /*time*/) const override { return store_.isDue() || shared_.plan.rows.hasSketches; }
  double roomToAbsorb(const Series& other) const override {
    return roomFor(static_cast<const History&>(other).store_.size(), false);
  }
  /// The other may be this one. If not, this timeline must have inherited from the other's.
  void absorb(const Series& other, std::span<const double> recode) override;

  double roomFor(std::size_t events, bool ordered) const override;
  void expire() override { shared_.timeline.reach(shared_.now); }
  bool empty() const override { return !store_.hasAnyFrom(shared_.timeline.oldest()); }
  double emptyAfter(double newest) const override { return shared_.timeline.discardedAt(newest); }
  double emptyAt() const override { return emptyAfter(shared_.timeline.timeOf(store_.newest())); }
  void save(Writer& writer) override;
  void load(Reader& reader) override;

 private:
  Rows rows() const { return {{&shared_.plan.rows}}; }

  Shared& shared_;
  Store store_;
};

}  // namespace windrow::engine
