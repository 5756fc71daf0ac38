#pragma once

#include <cstddef>
#include <memory>

#include "engine/base/events.hpp"

namespace windrow::engine {

/// Events as the caller wrote them, in order of arrival. A column that the stream does not read may be any other.
struct Arrivals {
  double* values;
  const double* times;
  double* ys;
  const Slot* slots;
  std::size_t size;
};

/// Where the caller writes events without calling the engine: the values, then the times, ys and slots if they are
/// read.
class Inbox {
 public:
  Inbox(bool hasTimes, bool hasYs, bool hasSlots) : hasTimes_(hasTimes), hasYs_(hasYs), hasSlots_(hasSlots) {}

  std::size_t capacity() const { return capacity_; }
  /// From an event's value to its other fields, in doubles. It is 0 for a field that is not kept.
  std::size_t timeOffset() const { return timeOffset_; }
  std::size_t yOffset() const { return yOffset_; }
  double* values() const { return data_.get(); }
  /// Null without keys.
  Slot* slots() const { return slots_; }

  /// Starts again from the beginning. Everything written must have been taken.
  void reopen(std::size_t capacity) {
    if (capacity != capacity_) {
      data_.reset(new double[capacity * fields() + (hasSlots_ ? (capacity + 1) / 2 : 0)]);
      capacity_ = capacity;
      timeOffset_ = hasTimes_ ? capacity : 0;
      yOffset_ = hasYs_ ? capacity * (fields() - 1) : 0;
      slots_ = hasSlots_ ? reinterpret_cast<Slot*>(data_.get() + capacity * fields()) : nullptr;
    }
    next_ = data_.get();
  }

  /// The first value that has not been taken.
  const double* next() const { return next_; }
  Event peek() const { return {*next_, next_[timeOffset_], next_[yOffset_]}; }
  Slot peekSlot() const { return slots_[next_ - values()]; }
  void skip() { ++next_; }

  Arrivals takeUpTo(const double* end) {
    const Arrivals arrivals{next_, next_ + timeOffset_, next_ + yOffset_,
                            hasSlots_ ? slots_ + (next_ - values()) : nullptr, static_cast<std::size_t>(end - next_)};
    next_ += arrivals.size;
    return arrivals;
  }

 private:
  std::size_t fields() const { return 1 + (hasTimes_ ? 1 : 0) + (hasYs_ ? 1 : 0); }

  double* next_ = nullptr;
  std::size_t timeOffset_ = 0;
  std::size_t yOffset_ = 0;
  Slot* slots_ = nullptr;
  std::unique_ptr<double[]> data_;
  std::size_t capacity_ = 0;
  bool hasTimes_;
  bool hasYs_;
  bool hasSlots_;
};

}  // namespace windrow::engine
