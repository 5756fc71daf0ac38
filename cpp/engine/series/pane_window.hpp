#pragma once

#include <cstddef>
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
  explicit PaneWindow(Shared& shared) : shared_(shared) {}

  /// When the next step of a stream closes, whichever keys have events in it.
  static double horizon(const Shared& shared);

  double roomFor(std::size_t events, bool ordered) const override;
  Cell cellFor(double time) override;
  bool mayMoveRows(double /*time*/) const override { return isOverdue(); }
  void expire() override;
  bool empty() const override { return !newest_; }
  double emptyAfter(double newest) const override { return lastClosingOf(shared_.grid.cellOf(newest)); }
  double emptyAt() const override { return lastClosingOf(newestPane_); }
  void save(Writer& writer) override;
  void load(Reader& reader) override;
  double roomToAbsorb(const Series& other) const override;
  void absorb(const Series& other, std::span<const double> recode) override;

  double read(const Question& question, double* out) override;
  Span gather(const Question& question, Row& into) override;
  double nextStepAt() const override;
  Span closeStep(double* out) override;

 private:
  using Panes = FingerTree<OfAggregates<RowAggregation>>;

  /// Panes by number, both included.
  struct Range {
    double first;
    double last;
  };

  const Settings& settings() const { return shared_.plan.settings; }
  std::size_t size() const { return (older_ ? older_->size() : 0) + (newest_ ? 1 : 0); }
  double panesIn(double duration) const;
  double lastClosingOf(double pane) const;
  /// Steps that are reported are closed by the stream, in order.
  bool isOverdue() const { return !settings().reportsSteps && nextStepAt() <= shared_.now; }
  /// Null if every step that has the pane is closed.
  Row* rowOf(double pane);
  void evictBefore(double step);
  Range rangeOf(const Question& question) const;
  void gather(Range range, Row& into);
  double read(Range range, std::span<const Request> requests, double seconds, double* out);

  template <class Visit>
  void forEachPane(const Visit& visit) const {
    if (older_) older_->forEach([&](const Panes::Entry& entry) { visit(entry.time, entry.value); });
    if (newest_) visit(newestPane_, *newest_);
  }

  Shared& shared_;
  std::optional<Row> newest_;
  std::unique_ptr<Panes> older_;
  double newestPane_ = -kInfinity;
  /// The first step that is still open and has events.
  double nextStep_ = kInfinity;
};

}  // namespace windrow::engine
