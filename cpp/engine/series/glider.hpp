#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "engine/series/event_window.hpp"
#include "engine/statistics/flat.hpp"
#include "engine/statistics/quantiles.hpp"
#include "windrow/aggregations/extremes.hpp"
#include "windrow/aggregations/sum.hpp"
#include "windrow/aggregations/variance.hpp"

namespace windrow::engine {

/// Takes staged values into a window and reads it, with short cuts for the commonest loop: a full window of a fixed
/// size, read after every push. Between two flips, such a step is an append and a combine for each accumulator, and
/// all bookkeeping can wait. While it glides the window is behind, so `close` must come before any other use of it.
///
/// `staged` is the end of the values written so far, or null if no stage is open.
class Glider {
 public:
  void attach(EventWindow& window);
  bool canGlide() const { return kindCount_ > 0 && count_ > kTinyWindow; }
  bool canSlideSorted() const { return sorted_ != nullptr; }

  std::span<double> openStage();
  void close(const double* staged);

  /// The short cuts, which call nothing. NaN or false means that the long way must follow.
  [[gnu::always_inline]] double tryGet(const double* staged, std::size_t request) {
    // Every branch taken counts here, so a lone statistic gets a straight line.
    if (isOneStep(staged)) [[likely]] {
      if (lone_ == kMean) return totalOf(sum_.step(*next_++)) / count_;
      if (lone_ == kMin) return min_.step(*next_++).aggregate();
    }
    return glide(staged) ? statistic(kinds_[request]) : kNaN;
  }

  /// `tryGet`, if the maximum is all that is wanted. It is so little work that even choosing it would show.
  [[gnu::always_inline]] double tryGetMax(const double* staged) {
    return isOneStep(staged) ? max_.step(*next_++).aggregate() : kNaN;
  }

  [[gnu::always_inline]] bool tryRead(const double* staged, double* out) {
    if (!glide(staged)) return false;
    out[places_[kCount]] = count_;
    if (has(kSum)) {
      const double total = totalOf(sum_);
      out[places_[kSum]] = total;
      out[places_[kMean]] = total / count_;
    }
    if (has(kMin)) out[places_[kMin]] = min_.aggregate();
    if (has(kMax)) out[places_[kMax]] = max_.aggregate();
    if (has(kVariance)) {
      const double squared = variance();
      out[places_[kVariance]] = squared;
      out[places_[kStd]] = std::sqrt(squared);
    }
    return true;
  }

  double commitAndGet(const double* staged, std::size_t request);
  void commitAndRead(const double* staged, double* out);

  /// Quantiles may need memory for any value, so theirs cannot be staged. This pushes one into a full window, unless it
  /// gives false or throws, and then nothing has changed.
  bool slideSorted(double x);

 private:
  /// Up to this size flips come too often for a glide to pay, and each read folds the values afresh.
  static constexpr double kTinyWindow = 5;

  enum Kind : std::uint8_t { kCount, kSum, kMean, kMin, kMax, kVariance, kStd, kKinds };

  template <Aggregation A>
  struct Track {
    StacksColumn<A>* column = nullptr;
    typename LazyTwoStacks<A>::Slide slide{};

    [[gnu::always_inline]] Track& step(double x) {
      ++slide.suffix;
      if constexpr (std::is_same_v<A, Sum>) {
        slide.back.addLoosely(x);
        // The suffix's address counts the steps.
        const std::uintptr_t steps = reinterpret_cast<std::uintptr_t>(slide.suffix) / sizeof(Sum::Aggregate);
        if (steps % Sum::Aggregate::kLooseRun == 0) [[unlikely]] {
          slide.back.foldError();
        }
      } else if (!isBeaten(x)) {
        append(A{}, slide.back, x);
      }
      return *this;
    }
    /// Most values leave an extreme as it is.
    bool isBeaten(double x) const {
      if constexpr (std::is_same_v<A, Max>) return x < slide.back;
      if constexpr (std::is_same_v<A, Min>) return x > slide.back;
      return false;
    }
    typename A::Aggregate aggregate() const { return A::combine(*slide.suffix, slide.back); }
  };

  bool has(Kind track) const { return (tracks_ & (1U << track)) != 0; }

  template <class Visit>
  [[gnu::always_inline]] void forEachTrack(const Visit& visit) {
    if (has(kSum)) visit(sum_);
    if (has(kMin)) visit(min_);
    if (has(kMax)) visit(max_);
    if (has(kVariance)) visit(variance_);
  }

  bool isGlidingAt(const double* staged) const { return staged == next_ && end_ != nullptr; }
  bool isOneStep(const double* staged) const { return next_ < end_ && staged == next_ + 1; }

  [[gnu::always_inline]] bool glide(const double* staged) {
    if (!isOneStep(staged)) [[unlikely]] {
      return isGlidingAt(staged);
    }
    const double x = *next_++;
    forEachTrack([x](auto& track) { track.step(x); });
    return true;
  }

  static double totalOf(const Track<Sum>& track) { return Sum::finalizeBoth(*track.slide.suffix, track.slide.back); }
  double variance() const {
    return Variance::squaresOfBoth(*variance_.slide.suffix, variance_.slide.back, perValue_) * perDegree_;
  }

  [[gnu::always_inline]] double statistic(Kind kind) const {
    if (kind >= kVariance) {
      const double squared = variance();
      return kind == kStd ? std::sqrt(squared) : squared;
    }
    if (kind >= kMin) return kind == kMax ? max_.aggregate() : min_.aggregate();
    return kind == kCount ? count_ : totalOf(sum_) / (kind == kMean ? count_ : 1);
  }

  void findTracks();
  /// Gives whether that was one value, as in the loop that can glide.
  bool commit(const double* staged);
  void takeOff();
  bool foldTinyWindow();

  /// The first staged value that has not been taken in or glided over.
  const double* next_ = nullptr;
  /// Where this glide began, and how far it may go. They are null unless it is gliding.
  const double* start_ = nullptr;
  const double* end_ = nullptr;
  unsigned tracks_ = 0;
  /// `kKinds` unless just one statistic is wanted.
  Kind lone_ = kKinds;
  /// One for each wanted statistic, or none if any has no short cut.
  std::array<Kind, kKinds> kinds_{};
  std::size_t kindCount_ = 0;
  /// Where each kind goes among the results: past the last, if it is not wanted.
  std::array<std::uint8_t, kKinds> places_{};
  double count_ = 0;
  double perValue_ = 0;
  double perDegree_ = 0;
  Track<Sum> sum_;
  Track<Min> min_;
  Track<Max> max_;
  Track<Variance> variance_;
  /// Null unless it is the one column that follows each value.
  SortedColumn* sorted_ = nullptr;
  EventWindow* window_ = nullptr;
};

}  // namespace windrow::engine
