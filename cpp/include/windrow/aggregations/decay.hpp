#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <type_traits>
#include <utility>

#include "windrow/aggregations/covariance.hpp"
#include "windrow/logarithm.hpp"

/// Exponentially weighted moments, as pandas' `ewm` gives them, in constant memory. A spike fades and never leaves, so
/// a NaN or an infinity is taken as missing. Everything but the total weight is kept as a ratio to that weight: fading
/// is then one multiplication, and a long silence cannot round the moments away.
namespace windrow {

struct DecayRule {
  /// By event: the share of their weight that the older values lose at each event, in (0, 1].
  double alpha = 0;
  /// By time, in the unit of the times. 0 means by event.
  double halfLife = 0;
  /// If false, the first value stands in for all that came before it: the recurrence that traders call the EMA.
  bool adjust = true;
  /// Without `adjust`: the first so many values have equal weights, and together stand in for all before.
  double seed = 0;

  bool isByTime() const { return halfLife > 0; }
  /// By time: what is left of a weight after so long.
  double fadeOver(double elapsed) const {
    const double halvings = std::min(elapsed / halfLife, 2000.0);
    const double whole = std::floor(halvings);
    return std::ldexp(exponential((whole - halvings) * std::numbers::ln2), -static_cast<int>(whole));
  }
  /// By time: the steady rate that would build up this decayed count or sum, for each unit of time.
  double rateOf(double total) const { return total * (std::numbers::ln2 / halfLife); }
};

/// How two weights divide their total.
struct Shares {
  double older;
  double newer;

  static Shares of(double olderWeight, double newerWeight) {
    const double total = olderWeight + newerWeight;
    return {olderWeight / total, newerWeight / total};
  }

  /// The mean of both. It starts from the heavier, so a faded spike takes no digits with it.
  Centre centre(const Centre& a, const Centre& b) const {
    const double distance = a.distanceTo(b);
    if (!std::isfinite(distance)) return {older * a.pivot + newer * b.pivot, 0};
    const Centre moved = older >= newer ? a.moved(newer * distance) : b.moved(-older * distance);
    const double rounded = moved.mean();
    return {rounded, moved.offset - (rounded - moved.pivot)};
  }

  /// The mean product of deviations of both, from that of each and the distances between their means.
  double moment(double a, double b, double dx, double dy) const {
    return older * a + newer * b + older * dx * (newer * dy);
  }
};

/// A mean square that is too large for a double is kept as minus its root, so that any finite spike fades.
struct MeanSquare {
  static bool isRoot(double kept) { return kept < 0; }
  static double rootOf(double kept) { return isRoot(kept) ? -kept : std::min(kLargest, std::sqrt(kept)); }
  static double ofRoot(double root) { return root * root < kInfinity ? root * root : -root; }

  /// `Shares::moment` in roots. The squares of the parts add up to that of the root.
  struct Joined {
    double root = 0;
    /// Of the older, of the newer, and of the distance between their means. Each is a fraction of the root.
    std::array<double, 3> parts;

    [[gnu::cold]] Joined(const Shares& shares, double a, double b, const Centre& from, const Centre& to) {
      const double older = std::sqrt(shares.older);
      const double newer = std::sqrt(shares.newer);
      const double halfDistance = (to.pivot / 2 - from.pivot / 2) + (to.offset - from.offset) / 2;
      parts = {older * rootOf(a), newer * rootOf(b), 2 * older * newer * halfDistance};
      const double scale = std::max({parts[0], parts[1], std::abs(parts[2])});
      if (scale == 0) return;
      double total = 0;
      for (const double part : parts) total += (part / scale) * (part / scale);
      root = std::min(kLargest, scale * std::sqrt(total));
      for (double& part : parts) part /= root;
    }
  };

 private:
  static constexpr double kLargest = std::numeric_limits<double>::max();
};

/// What `DecayedMoments` and `DecayedPairs` share.
struct DecayedWeights {
  double total = 0;
  /// 1 - Σw² / (Σw)², which is (n - 1) / n for equal weights. It is built by additions alone.
  double spread = 0;
  /// By time: the moment at which the weights are as stated. With a seed: how many of its values have come, if any.
  double time = -kInfinity;

  /// The decayed count.
  double weight() const { return total; }
  /// Multiplies every weight so far.
  void fade(double factor) { total *= factor; }
  /// By time: lets time pass, as before reading `weight` or `sum`. The other results do not change with it.
  void fadeTo(const DecayRule& rule, double now) {
    if (!rule.isByTime() || !(now > time)) return;
    fade(rule.fadeOver(now - time));
    time = now;
  }

 protected:
  Shares join(const DecayedWeights& other) {
    const Shares shares = Shares::of(total, other.total);
    total += other.total;
    spread = shares.older * shares.older * spread + shares.newer * shares.newer * other.spread +
             2 * shares.older * shares.newer;
    return shares;
  }

  double corrected(double moment, double ddof) const {
    const double divisor = (1 - ddof) + ddof * spread;
    return divisor > 0 ? moment / divisor : kNaN;
  }
};

struct DecayedMoments : DecayedWeights {
  using Value = double;

  Centre centre{kNaN, 0};
  /// The weighted mean of the squared deviations, as a `MeanSquare`.
  double squares = kNaN;

  static bool takes(double x) { return std::isfinite(x); }

  void add(double x, double weight = 1) { absorb({{weight, 0, time}, {x, 0}, 0}); }

  /// Both must have been faded to the same moment.
  void absorb(const DecayedMoments& other) {
    if (other.total == 0) return;
    const Shares shares = join(other);
    if (shares.older == 0) {
      *this = other;
      return;
    }
    const double distance = centre.distanceTo(other.centre);
    const double joined = shares.moment(squares, other.squares, distance, distance);
    if (std::min(squares, other.squares) >= 0 && joined < kInfinity) [[likely]] {
      squares = joined;
    } else {
      squares = MeanSquare::ofRoot(MeanSquare::Joined(shares, squares, other.squares, centre, other.centre).root);
    }
    centre = shares.centre(centre, other.centre);
  }

  /// NaN of nothing, as is the variance.
  double mean() const { return centre.mean(); }
  /// The decayed sum.
  double sum() const { return total > 0 ? total * mean() : 0; }
  /// A `ddof` of 1 is pandas' `bias=False`, and 0 is `bias=True`.
  double variance(double ddof = 1) const { return corrected(MeanSquare::isRoot(squares) ? kInfinity : squares, ddof); }
  /// It is finite even where the variance overflows.
  double deviation(double ddof = 1) const {
    const double squared = variance(ddof);
    return squared == kInfinity ? MeanSquare::rootOf(squares) * std::sqrt(corrected(1, ddof)) : std::sqrt(squared);
  }
};

struct DecayedPairs : DecayedWeights {
  using Value = Pair;

  Centre x;
  Centre y;
  /// Weighted means of the products of deviations. The first two are each a `MeanSquare`, and while either is a root,
  /// `xy` is the correlation.
  double xx = kNaN;
  double yy = kNaN;
  double xy = kNaN;

  static bool takes(const Pair& pair) { return std::isfinite(pair.x) && std::isfinite(pair.y); }

  void add(const Pair& pair, double weight = 1) { absorb({{weight, 0, time}, {pair.x, 0}, {pair.y, 0}, 0, 0, 0}); }

  /// Both must have been faded to the same moment.
  void absorb(const DecayedPairs& other) {
    if (other.total == 0) return;
    const Shares shares = join(other);
    if (shares.older == 0) {
      *this = other;
      return;
    }
    const double dx = x.distanceTo(other.x);
    const double dy = y.distanceTo(other.y);
    const double joinedX = shares.moment(xx, other.xx, dx, dx);
    const double joinedY = shares.moment(yy, other.yy, dy, dy);
    if (!hasRoot() && !other.hasRoot() && joinedX + joinedY < kInfinity) [[likely]] {
      xx = joinedX;
      yy = joinedY;
      xy = shares.moment(xy, other.xy, dx, dy);
    } else {
      joinInRoots(shares, other);
    }
    x = shares.centre(x, other.x);
    y = shares.centre(y, other.y);
  }

  double covariance(double ddof = 1) const {
    return corrected(hasRoot() ? xy * MeanSquare::rootOf(xx) * MeanSquare::rootOf(yy) : xy, ddof);
  }
  double correlation() const {
    if (!hasRoot()) return Correlation::finalize({total, x, y, xx, yy, xy});
    return xx == 0 || yy == 0 ? kNaN : std::clamp(xy, -1.0, 1.0);
  }

 private:
  bool hasRoot() const { return MeanSquare::isRoot(xx) || MeanSquare::isRoot(yy); }

  [[gnu::cold]] void joinInRoots(const Shares& shares, const DecayedPairs& other) {
    const MeanSquare::Joined ofX(shares, xx, other.xx, x, other.x);
    const MeanSquare::Joined ofY(shares, yy, other.yy, y, other.y);
    const std::array<double, 3> correlations{correlation(), other.correlation(), 1};
    double joined = 0;
    for (std::size_t i = 0; i < correlations.size(); ++i) {
      // A constant side has no correlation, and adds nothing.
      if (!std::isnan(correlations[i])) joined += correlations[i] * ofX.parts[i] * ofY.parts[i];
    }
    xx = MeanSquare::ofRoot(ofX.root);
    yy = MeanSquare::ofRoot(ofY.root);
    xy = hasRoot() ? joined : joined * ofX.root * ofY.root;
  }
};

/// Applies one event to `DecayedMoments` or `DecayedPairs`. By event, `time` is not read, and a missing value still
/// ages the others (pandas' `ignore_na=False`). By time, events may come in any order.
template <class State>
void decay(const DecayRule& rule, State& state, const typename State::Value& value, double time = 0) {
  if (rule.seed > 0 && state.time < rule.seed) [[unlikely]] {
    if (!State::takes(value)) return;
    state.total = std::max(state.time, 0.0);
    state.add(value);
    state.time = std::exchange(state.total, 1);
    return;
  }
  if (!rule.isByTime()) state.fade(1 - rule.alpha);
  if (!State::takes(value)) return;
  state.fadeTo(rule, time);
  if (rule.isByTime()) {
    state.add(value, time < state.time ? rule.fadeOver(state.time - time) : 1);
  } else {
    state.add(value, rule.adjust ? 1 : rule.alpha);
    if (!rule.adjust) state.total = 1;
  }
}

/// Decay by time as an aggregation, for a decayed mean within a window or across shards. The aggregate has the rest.
struct HalfLifeMean {
  using Value = Timed;
  using Aggregate = DecayedMoments;
  using Output = double;
  static constexpr bool kCommutative = true;

  double halfLife = 1;

  static Aggregate empty() { return {}; }
  Aggregate unit(const Timed& event) const {
    Aggregate one;
    decay({0, halfLife}, one, event.value, event.time);
    return one;
  }
  Aggregate combine(Aggregate a, Aggregate b) const {
    a.fadeTo({0, halfLife}, b.time);
    b.fadeTo({0, halfLife}, a.time);
    a.absorb(b);
    return a;
  }
  static double finalize(const Aggregate& a) { return a.mean(); }
};

static_assert(std::is_trivially_copyable_v<DecayedMoments> && sizeof(DecayedMoments) == 6 * sizeof(double));
static_assert(std::is_trivially_copyable_v<DecayedPairs> && sizeof(DecayedPairs) == 10 * sizeof(double));

}  // namespace windrow
