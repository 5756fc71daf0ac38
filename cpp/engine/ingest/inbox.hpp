#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>

#include "engine/base/events.hpp"

namespace windrow::engine {

/// Events as the caller wrote them, in order of arrival. Times that the stream does not read may be any field.
struct Arrivals {
  double* fields;
  /// From one field to the next, in doubles.
  std::size_t stride;
  const double* times;
  /// Null without keys.
  const Slot* slots;
  std::size_t size;

  double* field(std::size_t index) const { return fields + index * stride; }
  Slot slotAt(std::size_t i) const { return slots != nullptr ? slots[i] : 0; }
  Arrivals slice(std::size_t from, std::size_t to) const {
    return {fields + from, stride, times + from, slots != nullptr ? slots + from : nullptr, to - from};
  }
};

/// Where the caller writes events without calling the engine: each field side by side, and then the times and the slots
/// if they are read. There is room for one field even if there are none.
class Inbox {
 public:
  Inbox(std::size_t fields, bool hasTimes, bool hasSlots)
      : fields_(std::max<std::size_t>(fields, 1)), hasTimes_(hasTimes), hasSlots_(hasSlots) {}

  /// Also the distance from one of an event's fields to the next.
  std::size_t capacity() const { return capacity_; }
  /// From its first field to its time, in doubles. It is 0 if times are not read.
  std::size_t timeOffset() const { return timeOffset_; }
  double* start() const { return data_.get(); }
  /// Null without keys.
  Slot* slots() const { return slots_; }

  /// Starts again from the beginning. Everything written must have been taken.
  void reopen(std::size_t capacity) {
    if (capacity != capacity_) {
      const std::size_t doubles = capacity * (fields_ + (hasTimes_ ? 1 : 0));
      data_.reset(new double[doubles + (hasSlots_ ? (capacity + 1) / 2 : 0)]);
      capacity_ = capacity;
      timeOffset_ = hasTimes_ ? capacity * fields_ : 0;
      slots_ = hasSlots_ ? reinterpret_cast<Slot*>(data_.get() + doubles) : nullptr;
    }
    next_ = data_.get();
  }

  /// The first event that has not been taken.
  const double* next() const { return next_; }
  Arrivals upTo(const double* end) const {
    return {next_, capacity_, next_ + timeOffset_, slots_ != nullptr ? slots_ + (next_ - start()) : nullptr,
            static_cast<std::size_t>(end - next_)};
  }
  void skip(std::size_t events) { next_ += events; }

 private:
  double* next_ = nullptr;
  std::size_t timeOffset_ = 0;
  std::size_t capacity_ = 0;
  Slot* slots_ = nullptr;
  std::unique_ptr<double[]> data_;
  std::size_t fields_;
  bool hasTimes_;
  bool hasSlots_;
};

}  // namespace windrow::engine
