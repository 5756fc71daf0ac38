#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "engine/statistics/flat.hpp"
#include "engine/windows/event_window.hpp"
#include "windrow/aggregations/extremes.hpp"
#include "windrow/aggregations/sum.hpp"
#include "windrow/aggregations/variance.hpp"

namespace windrow::engine {

/// Takes staged values into a window and reads it, with a short cut for the commonest loop: a full window of a fixed
/// size, read after every push. Between two flips, such a step is an append and a combine for each accumulator, and
/// all bookkeeping can wait. While it glides the window is behind, so `commit` must come before any other use of it.
class Glider {
 public:
  void attach(EventWindow& window);

  void commit(std::size_t staged);

  [[gnu::always_inline]] double commitAndGet(std::size_t staged, std::size_t request) {
    return glide(staged) ? statistic(kinds_[request]) : getSlowly(staged, request);
  }

  [[gnu::always_inline]] void commitAndRead(std::size_t staged, double* out) {
    if (!glide(staged)) return readSlowly(staged, out);
    for (std::size_t i = 0; i < kindCount_; ++i) out[i] = statistic(kinds_[i]);
  }

 private:
  enum Kind : std::uint8_t { kCount, kSum, kMean, kMin, kMax, kVariance, kStd, kKinds };

  template <Aggregation A>
  struct Track {
    /// Null if no statistic needs it.
    StacksColumn<A>* column = nullptr;
    typename LazyTwoStacks<A>::Slide slide{};

    void step(double x) {
      if (column == nullptr) return;
      append(A{}, slide.back, x);
      ++slide.suffix;
    }
    typename A::Aggregate aggregate() const { return A::combine(*slide.suffix, slide.back); }
  };

  template <class Visit>
  [[gnu::always_inline]] void forEachTrack(const Visit& visit) {
    visit(sum_);
    visit(min_);
    visit(max_);
    visit(variance_);
  }

  [[gnu::always_inline]] bool glide(std::size_t staged) {
    if (staged != 1 || next_ == end_) [[unlikely]] {
      return staged == 0 && start_ != nullptr;
    }
    const double x = *next_++;
    forEachTrack([x](auto& track) { track.step(x); });
    return true;
  }

  [[gnu::always_inline]] double statistic(Kind kind) const {
    if (kind == kMax) return max_.aggregate();
    if (kind == kMin) return min_.aggregate();
    if (kind >= kVariance) {
      const double variance = Variance{ddof_}.finalize(variance_.aggregate());
      return kind == kStd ? std::sqrt(variance) : variance;
    }
    if (kind == kCount) return count_;
    const double sum = Sum::finalizeBoth(*sum_.slide.suffix, sum_.slide.back);
    return kind == kMean ? sum / count_ : sum;
  }

  double getSlowly(std::size_t staged, std::size_t request);
  void readSlowly(std::size_t staged, double* out);
  void takeOff();

  /// The staged values that it has passed, and may yet pass. All are null unless it is gliding.
  const double* start_ = nullptr;
  const double* next_ = nullptr;
  const double* end_ = nullptr;
  /// One for each wanted statistic, or none if any has no short cut.
  std::array<Kind, kKinds> kinds_{};
  std::size_t kindCount_ = 0;
  double count_ = 0;
  double ddof_ = 0;
  Track<Sum> sum_;
  Track<Min> min_;
  Track<Max> max_;
  Track<Variance> variance_;
  EventWindow* window_ = nullptr;
};

}  // namespace windrow::engine
