#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "engine/state/event_log.hpp"
#include "windrow/algorithms/finger_tree.hpp"

namespace windrow::engine {

/// Keeps the newest value that has left a window, for the statistics in which it still holds.
struct ValueBefore {
  Timed last{kNaN, -kInfinity};

  bool exists() const { return last.time > -kInfinity; }
  void offer(const Timed& event) {
    if (event.time >= last.time && !isMissing(event.value)) last = event;
  }
};

/// The contents of a window, and a column for each accumulator. Others decide what comes and goes.
///
/// Events that came in order are the positions [log.head(), tail) of the log. Late ones are kept apart in a finger tree
/// and combined in at each read, so the others never pay for them. That is sound because every flat aggregation either
/// commutes or goes by time; on equal times the logged event is the earlier arrival, and stays on the left.
class Columns {
 public:
  using LateEvents = FingerTree<RowAggregation>;

  explicit Columns(const Plan& chosen);

  std::size_t orderedLength() const { return static_cast<std::size_t>(tail - log.head()); }
  std::size_t length() const { return orderedLength() + (late ? late->size() : 0); }
  Reading reading() const { return {static_cast<double>(length() - missing_), seconds_}; }
  /// The same, and quicker, while there are no late events.
  Reading orderedReading() const { return {static_cast<double>(orderedLength() - missing_), seconds_}; }

  double read(const Request& request) { return request.read(*this, request); }

  template <class C>
  C& column(const Request& request) const {
    return static_cast<C&>(*columns_[request.column]);
  }

  /// Reads any flat aggregate, under either algorithm, with the late events.
  static double readFlat(Columns& columns, const Request& request);

  double roomFor(std::size_t more, bool ordered) const;
  bool isReservedFor(std::size_t length) const { return length <= reservedLength_; }
  void reserve(std::size_t length) {
    if (!isReservedFor(length)) reserveColumns(length);
  }

  /// Takes the next `count` events of the log into the window.
  void admit(std::size_t count) {
    if (plan.hasEagerColumns || !log.isCompleteFrom(tail)) tellOfArrival(count);
    tail += count;
  }

  void evictOrdered(std::size_t count) {
    if (!evictsSilently() && count > 0) tellOfEviction(count);
    log.pop(count);
  }

  bool evictsSilently() const { return !plan.hasEagerColumns && missing_ == 0; }

  void insertLate(const Event& event);
  /// Evicts at most `count` late events, none of them later than `time`.
  void evictLate(std::size_t count, double time);

  const Plan& plan;
  EventLog log;
  Position tail = 0;
  /// Null while there are none.
  std::unique_ptr<LateEvents> late;
  ValueBefore before;
  /// The end of the window, for statistics that weigh by time.
  double now = -kInfinity;

 private:
  void reserveColumns(std::size_t length);
  void tellOfArrival(std::size_t count);
  void tellOfEviction(std::size_t count);
  void noteArrival(const Events& events, bool ordered);
  void noteEviction(const Events& events, bool ordered);

  std::vector<std::unique_ptr<Column>> columns_;
  std::size_t missing_ = 0;
  std::size_t reservedLength_ = 0;
  double seconds_;
};

}  // namespace windrow::engine
