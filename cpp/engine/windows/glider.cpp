#include "engine/windows/glider.hpp"

#include <algorithm>
#include <string_view>

namespace windrow::engine {

void Glider::attach(EventWindow& window) {
  *this = {};
  window_ = &window;
  const Plan& plan = window.columns.plan;
  // In a shorter window, flips come too often for it to pay.
  constexpr std::size_t kShortestWindow = 4;
  if (!window.canStage() || plan.settings.size < kShortestWindow || plan.wanted().size() > kKinds) return;
  static constexpr std::array<std::string_view, kKinds> kNames{"count", "sum", "mean", "min", "max", "variance", "std"};
  std::size_t count = 0;
  for (const Request& request : plan.wanted()) {
    const auto kind = static_cast<Kind>(std::ranges::find(kNames, request.statistic->name) - kNames.begin());
    if (kind == kKinds) return;
    kinds_[count++] = kind;
    forEachTrack([&]<class A>(Track<A>& track) {
      if (request.statistic->accumulator != &kFlatAccumulator<A>) return;
      track.column = &window.columns.column<StacksColumn<A>>(request);
    });
  }
  kindCount_ = count;
  count_ = static_cast<double>(plan.settings.size);
  ddof_ = plan.settings.ddof;
}

void Glider::commit(std::size_t staged) {
  if (start_ != nullptr) {
    const auto steps = static_cast<std::size_t>(next_ - start_);
    forEachTrack([steps](auto& track) {
      if (track.column != nullptr) track.column->stacks().resume(track.slide, steps);
    });
    staged += steps;
    start_ = next_ = end_ = nullptr;
  }
  window_->commitStaged(staged);
}

[[gnu::noinline]] double Glider::getSlowly(std::size_t staged, std::size_t request) {
  commit(staged);
  const double result = window_->columns.read(window_->columns.plan.requests[request]);
  if (staged == 1 && kindCount_ > 0) takeOff();
  return result;
}

[[gnu::noinline]] void Glider::readSlowly(std::size_t staged, double* out) {
  commit(staged);
  window_->read(window_->columns.plan.wanted(), out);
  if (staged == 1 && kindCount_ > 0) takeOff();
}

[[gnu::noinline]] void Glider::takeOff() {
  const Columns& columns = window_->columns;
  if (columns.orderedReading().count != count_) return;
  const Position head = columns.log.head();
  std::size_t steps = columns.log.values.runFrom(columns.tail - 1) - 1;
  forEachTrack([&](auto& track) {
    if (track.column == nullptr) return;
    std::array<double, kLargestFlatAggregate> unused;
    track.column->aggregate(columns, unused.data());
    steps = std::min(steps, track.column->stacks().stepsBeforeFlip(head));
    if (steps > 0) track.slide = track.column->stacks().slideFrom(head);
  });
  if (steps == 0) return;
  start_ = next_ = &columns.log.values[columns.tail];
  end_ = start_ + steps;
}

}  // namespace windrow::engine
