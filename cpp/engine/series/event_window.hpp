#pragma once

#include <cstddef>
#include <span>

#include "engine/series/series.hpp"
#include "engine/state/columns.hpp"

namespace windrow::engine {

/// A window that keeps its events: bounded by size, by duration, by both or by the caller.
class EventWindow final : public Window {
 public:
  explicit EventWindow(Shared& shared)
      : columns(shared.plan),
        shared_(shared),
        sizeLimit_(shared.plan.settings.size > 0 ? shared.plan.settings.size : SIZE_MAX) {}

  double roomFor(std::size_t events, bool ordered) const override;
  void push(const Events& events) override;
  void expire() override;
  bool empty() const override { return columns.length() == 0 && !columns.before.exists(); }
  double emptyAfter(double newest) const override;
  double newest() const override {
    return shared_.plan.storesTimes && columns.orderedLength() > 0 ? columns.log.times[columns.tail - 1] : -kInfinity;
  }
  void save(Writer& writer) override;
  void load(Reader& reader) override;
  double length() override { return static_cast<double>(columns.length()); }
  void read(std::span<const Request> requests, double* out) override {
    for (const Request& request : requests) *out++ = columns.read(request);
  }

  /// Whether `pushPlain` will do: the event comes in order, has a value, and fits in what is reserved.
  bool isPlain(const Event& event) const;
  /// Only eager columns can need memory for it.
  void pushPlain(const Event& event);

  /// Evicts the oldest `count` events, which must exist.
  void pop(std::size_t count);

  /// Visits the events, oldest first.
  template <class Visit>
  void forEachEvent(const Visit& visit) const {
    Position next = columns.log.head();
    const auto visitOrderedThrough = [&](double time) {
      for (; next != columns.tail && columns.log.at(next).time <= time; ++next) visit(columns.log.at(next));
    };
    if (columns.late) {
      columns.late->forEach([&](const Columns::LateEvents::Entry& entry) {
        visitOrderedThrough(entry.time);
        visit(entry.value);
      });
    }
    visitOrderedThrough(kInfinity);
  }

  /// Whether values may be written straight into the log, to be taken in later with no allocation.
  bool canStage() const { return columns.log.hasValuesOnly() && !shared_.plan.hasEagerColumns; }
  double roomForStage() const;
  /// Where the next values may be written. None may be missing.
  std::span<double> openStage();
  void commitStaged(std::size_t count) {
    columns.log.values.extend(count);
    columns.tail += count;
    const std::size_t length = columns.orderedLength();
    if (length <= sizeLimit_) return;
    if (columns.evictsSilently()) [[likely]] {
      columns.log.values.pop(length - sizeLimit_);
    } else {
      pop(length - sizeLimit_);
    }
  }

  Columns columns;

 private:
  double oldest() const;
  bool isTooOld(double time) const;
  void pushOrdered(const Events& events);
  void evictOverSize();

  Shared& shared_;
  std::size_t sizeLimit_;
};

}  // namespace windrow::engine
