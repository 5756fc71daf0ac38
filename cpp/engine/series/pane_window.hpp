#pragma once

#include <cstddef>
#include <optional>

#include "engine/series/series.hpp"
#include "windrow/algorithms/finger_tree.hpp"

namespace windrow::engine {

/// A hopping or tumbling window: one row for each pane that has events, keyed by the pane's number. Step p is the
/// window that ends with pane p, and closes when `now` reaches that pane's end plus the grace.
class PaneWindow final : public Window {
 public:
  explicit PaneWindow(Shared& shared) : shared_(shared), panes_({RowAggregation{&shared.plan.rows}}) {}

  double roomFor(std::size_t events, bool ordered) const override;
  void push(const Events& events) override;
  void expire() override;
  bool empty() const override { return panes_.empty(); }
  double emptyAfter(double newest) const override {
    return closingTime(shared_.grid.cellOf(newest) + panesPerWindow() - 1);
  }
  double newest() const override { return shared_.grid.edge(panes_.newest().time); }
  double deadline() const override;
  void save(Writer& writer) override;
  void load(Reader& reader) override;
  double length() override;
  void read(std::span<const Request> requests, double* out) override;

  struct Span {
    double from;
    double to;
  };
  /// Reads the step that `deadline` is for, and moves on to the next that has events.
  Span closeStep(double* out);

 private:
  using Panes = FingerTree<OfAggregates<RowAggregation>>;

  double panesPerWindow() const;
  double closingTime(double step) const { return shared_.grid.edge(step + 1) + shared_.plan.settings.grace; }
  double firstOpenStep() const;
  void evictBefore(double step);
  /// The result may live in `spare`.
  const Row& aggregateOf(double step, std::optional<Row>& spare);
  void readStep(double step, std::span<const Request> requests, double* out);

  Shared& shared_;
  Panes panes_;
  /// The first step that is still open and has events.
  double nextStep_ = kInfinity;
};

}  // namespace windrow::engine
