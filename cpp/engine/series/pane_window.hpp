#pragma once

#include <memory>
#include <optional>

#include "engine/series/series.hpp"
#include "windrow/algorithms/finger_tree.hpp"

namespace windrow::engine {

/// A hopping or tumbling window: one row for each pane that has events, keyed by the pane's number. Step p is the
/// window that ends with pane p, and closes when `now` reaches that pane's end plus the grace.
///
/// The newest pane is kept apart from the tree of the others, so its events leave the tree's aggregates alone, and a
/// tumbling window needs no tree.
class PaneWindow final : public Window {
 public:
  using Window::Window;

  /// When the next step of a stream closes, whichever keys have events in it.
  static double horizon(const Shared& shared);

  double roomFor(std::size_t events, bool ordered) const override;
  bool add(const Events& one) override;
  Cell cellFor(double time) override;
  bool mayMoveRows() const override { return isOverdue(); }
  void expire() override;
  bool hasEvents() const override { return newest_.has_value(); }
  double leavesAt(double time) const override { return lastClosingOf(shared_.grid.cellOf(time)); }
  double newestTime() const override { return shared_.grid.edge(newestPane_); }
  Span extentFrom(double time) const override;

  double roomToAbsorb(const Series& other) const override;
  void absorb(const Series& other, const Import& import) override;

  Contents read(const WindowQuery& query, double* out) override;
  Span gather(const WindowQuery& query, Row& into) override;
  double nextStepAt() const override;
  Step nextStep() override;
  void closeStep() override;

 private:
  using Panes = FingerTree<OfAggregates<RowAggregation>>;

  /// Panes by number, both included.
  struct Range {
    double first;
    double last;
  };

  void saveEvents(ByteWriter& writer) override;
  void loadEvents(ByteReader& reader) override;
  Span heldInCell(const Field& field, double time) const override;

  std::size_t size() const { return (older_ ? older_->size() : 0) + (newest_ ? 1 : 0); }
  double oldestPane() const { return older_ && !older_->empty() ? older_->oldest().time : newestPane_; }
  double panesIn(double duration) const;
  double lastClosingOf(double pane) const;
  double firstOpenStep() const;
  /// Steps that are reported are closed by the stream, in order.
  bool isOverdue() const { return !settings().reportsSteps && nextStepAt() <= now(); }
  /// Null if every step that has the pane is closed.
  Row* openRowOf(double pane);
  Row& rowOf(double pane);
  void evictBefore(double step);
  /// The first step from this one on that has events, or a share of a stretch.
  double firstFilledStep(double step) const;
  void spreadRise(std::size_t index, const Sample& rise, bool isTaken);

  Range rangeOf(const WindowQuery& query) const;
  Span spanOf(Range range, double now) const;
  /// Whether the newest pane's row is the whole answer.
  bool isNewestAlone(Range range) const;
  void gather(Range range, Row& into) const;
  void settle(Range range, Span span, Row& row) const;

  template <class Visit>
  void forEachPane(const Visit& visit) const {
    if (older_) older_->forEach([&](const Panes::Entry& entry) { visit(entry.time, entry.value); });
    if (newest_) visit(newestPane_, *newest_);
  }

  std::optional<Row> newest_;
  std::unique_ptr<Panes> older_;
  double newestPane_ = -kInfinity;
  /// The first step that has not been closed, and has something in it.
  double nextStep_ = kInfinity;
};

}  // namespace windrow::engine
