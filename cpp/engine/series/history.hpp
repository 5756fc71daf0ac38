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

  /// The row for the times [from, to), while they are kept. It is null if they are too old.
  struct Cell {
    Row* row;
    double from;
    double to;
  };

  explicit History(Shared& shared) : shared_(shared) {}

  const Store& store() const { return store_; }

  /// For a time that the shared `now` has reached. The next call may move the `Row`, but not its data.
  Cell cellFor(double time);
  /// Whether that call could merge, pack or free a row.
  bool mayMoveRows(double /*time*/) const { return store_.isDue() || shared_.plan.rows.hasSketches; }
  /// The other may be this one, or belong to a stream that `Shared::takeIn` was given. It takes `roomFor` as many
  /// events as the other's store has pieces, and room for a copy of the other's sketches.
  void absorb(const History& other);

  double roomFor(std::size_t events, bool ordered) const override;
  void push(const Events& events) override;
  void expire() override { shared_.timeline.reach(shared_.now); }
  bool empty() const override { return !store_.hasAnyFrom(shared_.timeline.oldest()); }
  double emptyAfter(double newest) const override { return shared_.timeline.discardedAt(newest); }
  double newest() const override { return shared_.timeline.timeOf(store_.newest()); }
  void save(Writer& writer) override;
  void load(Reader& reader) override;

 private:
  Rows rows() const { return {{&shared_.plan.rows}}; }

  Shared& shared_;
  Store store_;
};

}  // namespace windrow::engine
