#pragma once

#include <optional>

#include "engine/series/series.hpp"
#include "windrow/algorithms/tilted_store.hpp"

namespace windrow::engine {

/// One key's drawers, on the timeline of its stream. Only `cellFor` and `absorb` ever merge or free a row.
class History final : public Series {
 public:
  struct Rows : RowAggregation {
    static constexpr bool kMovesAsBytes = true;

    const History* owner;

    static void shrink(Row& row) { row.shrink(); }
    void discard(const Row& row) const {
      if (owner->state_) owner->state_->noteDeparture(owner->plan(), row);
    }
  };
  using Store = TiltedStore<Rows, 256>;

  using Series::Series;

  const Store& store() const { return store_; }

  Cell cellFor(double time) override;
  bool mayMoveRows() const override { return store_.isDue() || plan().rows.sketches > 0; }
  double roomToAbsorb(const Series& other) const override;
  /// The other may be this one. If not, this timeline must have inherited from the other's.
  void absorb(const Series& other, const Import& import) override;

  double roomFor(std::size_t events, bool ordered) const override;
  void noteDiscarded() override;
  void expire() override { shared_.timeline->reach(shared_.now); }
  bool hasEvents() const override { return store_.hasAnyFrom(shared_.timeline->oldest()); }
  double leavesAt(double time) const override { return shared_.timeline->discardedAt(time); }
  double newestTime() const override { return shared_.timeline->timeOf(store_.newest()); }
  Span extentFrom(double time) const override;

 private:
  void saveEvents(ByteWriter& writer) override;
  void loadEvents(ByteReader& reader) override;
  Span heldInCell(const Field& field, double time) const override;

  /// From the first to the last value of a held field.
  Span heldIn(const Field& field, const Timeline::Drawer& drawer) const;
  /// Visits those that have events, on this timeline or one whose drawers are made of this one's.
  template <class Visit>
  void forEachDrawer(const Timeline& timeline, const Visit& visit) const;
  /// Of a drawer that has events. Several pieces are put together in `spare`.
  const Row& rowOf(const Timeline::Drawer& drawer, std::optional<Row>& spare) const;

  Rows rows() const { return {{&plan().rows}, this}; }

  Store store_;
};

}  // namespace windrow::engine
