#include "engine/series/glider.hpp"

#include <algorithm>
#include <string_view>

namespace windrow::engine {
namespace {

SortedColumn* onlyEagerColumn(const Columns& columns) {
  SortedColumn* sorted = nullptr;
  for (const Request& request : columns.plan.requests) {
    const Accumulator* accumulator = request.statistic->accumulator;
    if (accumulator == &kColumnOnly<SortedColumn>) {
      sorted = &columns.column<SortedColumn>(request);
    } else if (accumulator != nullptr && (!accumulator->isFlat || columns.plan.settings.daba)) {
      return nullptr;
    }
  }
  return sorted;
}

}  // namespace

void Glider::attach(EventWindow& window) {
  *this = {};
  window_ = &window;
  const Settings& settings = window.columns.plan.settings;
  count_ = static_cast<double>(settings.size);
  perValue_ = 1 / std::max(count_, 1.0);
  perDegree_ = count_ > settings.ddof ? 1 / (count_ - settings.ddof) : kNaN;
  if (settings.size > 0 && window.columns.log.hasValuesOnly()) sorted_ = onlyEagerColumn(window.columns);
  if (window.canStage() && settings.size > 0) findTracks();
}

void Glider::findTracks() {
  static constexpr std::array<std::string_view, kKinds> kNames{"count", "sum", "mean", "min", "max", "variance", "std"};
  const Columns& columns = window_->columns;
  const auto wanted = columns.plan.wanted();
  if (wanted.size() > kKinds) return;
  places_.fill(static_cast<std::uint8_t>(wanted.size()));
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    const Request& request = wanted[i];
    const auto kind = static_cast<Kind>(std::ranges::find(kNames, request.statistic->name) - kNames.begin());
    if (kind == kKinds) return;
    kinds_[i] = kind;
    places_[kind] = static_cast<std::uint8_t>(i);
    const auto follow = [&]<class A>(Track<A>& track, Kind bit) {
      if (request.statistic->accumulator != &kFlatAccumulator<A>) return;
      track.column = &columns.column<StacksColumn<A>>(request);
      tracks_ |= 1U << bit;
    };
    follow(sum_, kSum);
    follow(min_, kMin);
    follow(max_, kMax);
    follow(variance_, kVariance);
  }
  kindCount_ = wanted.size();
  if (kindCount_ == 1) lone_ = kinds_[0];
}

std::span<double> Glider::openStage() {
  const std::span<double> stage = window_->openStage();
  next_ = stage.data();
  return stage;
}

void Glider::close(const double* staged) {
  commit(staged);
  next_ = nullptr;
}

[[gnu::noinline]] bool Glider::commit(const double* staged) {
  const bool isOne = staged - next_ == 1;
  if (start_ != nullptr) {
    const auto steps = static_cast<std::size_t>(next_ - start_);
    forEachTrack([steps](auto& track) { track.column->stacks().resume(track.slide, steps); });
    next_ = start_;
    start_ = end_ = nullptr;
  }
  window_->commitStaged(static_cast<std::size_t>(staged - next_));
  next_ = staged;
  return isOne;
}

double Glider::commitAndGet(const double* staged, std::size_t request) {
  // A result that really is NaN brings the caller here, and need not end the glide.
  if (isGlidingAt(staged)) return statistic(kinds_[request]);
  const bool isOne = staged != nullptr && commit(staged);
  if (foldTinyWindow()) return statistic(kinds_[request]);
  const double result = window_->columns.read(window_->columns.plan.requests[request]);
  if (isOne && canGlide()) takeOff();
  return result;
}

void Glider::commitAndRead(const double* staged, double* out) {
  const bool isOne = staged != nullptr && commit(staged);
  if (foldTinyWindow()) {
    for (std::size_t i = 0; i < kindCount_; ++i) out[i] = statistic(kinds_[i]);
    return;
  }
  window_->read(window_->columns.plan.wanted(), out);
  if (isOne && canGlide()) takeOff();
}

/// Sets the tracks to the whole window, if it is tiny, full and in one piece.
[[gnu::always_inline]] inline bool Glider::foldTinyWindow() {
  if (kindCount_ == 0 || count_ > kTinyWindow) return false;
  const ChunkedQueue<double>& log = window_->columns.log.values;
  if (window_->columns.orderedReading().count != count_ || log.runFrom(log.head()) < log.size()) return false;
  const std::span<const double> values(&log[log.head()], log.size());
  forEachTrack([&]<class A>(Track<A>& track) {
    static constexpr typename A::Aggregate kNothing = A::empty();
    typename A::Aggregate all = A::unit(values[0]);
    for (const double x : values.subspan(1)) append(A{}, all, x);
    track.slide = {&kNothing, all};
  });
  return true;
}

[[gnu::noinline]] void Glider::takeOff() {
  const Columns& columns = window_->columns;
  if (columns.orderedReading().count != count_) return;
  const Position head = columns.log.head();
  std::size_t steps = columns.log.values.runFrom(columns.tail - 1) - 1;
  // The read before this may have brought only one column up to date.
  forEachTrack([&](auto& track) {
    std::array<double, kLargestFlatAggregate> unused;
    static_cast<Column*>(track.column)->aggregate(columns, unused.data());
    steps = std::min(steps, track.column->stacks().stepsBeforeFlip(head));
    if (steps > 0) track.slide = track.column->stacks().slideFrom(head);
  });
  if (steps == 0) return;
  start_ = next_;
  end_ = start_ + steps;
}

bool Glider::slideSorted(double x) {
  Columns& columns = window_->columns;
  ChunkedQueue<double>& values = columns.log.values;
  if (columns.orderedReading().count != count_ || values.room() == 0) return false;
  sorted_->replace(values[values.head()], x);
  values.pushIntoRoom(x);
  values.pop();
  ++columns.tail;
  return true;
}

}  // namespace windrow::engine
