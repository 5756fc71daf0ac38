#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "engine/statistics/tracker.hpp"
#include "windrow/containers/order_statistics.hpp"
#include "windrow/quantile.hpp"

/// Exact quantiles and the rank, which need every value.
namespace windrow::engine {

inline QuantileRank rankFor(const Request& request, std::size_t count) {
  return {request.parameter, count, static_cast<Interpolation>(request.settings->interpolation)};
}

/// From 1, with ties averaged.
inline double averageRank(std::size_t below, std::size_t upTo) { return static_cast<double>(below + 1 + upTo) / 2; }

struct Values {
  /// In no order, so a read may rearrange them.
  mutable std::vector<double> numbers;
  bool hasNaN = false;

  void add(double x) {
    hasNaN |= std::isnan(x);
    numbers.push_back(x + 0);
  }
};

class ValuesPart final : public OwningPart<Values> {
 public:
  void append(void* into, const Samples& events) const override {
    forEachPresent<double>(events, [&](double x) { of(into).add(x); });
  }
  void absorb(void* into, const void* newer) const override {
    for (const double x : of(newer).numbers) of(into).add(x);
  }
  void save(const void* from, ByteWriter& writer) const override {
    writer.u32(of(from).numbers.size());
    for (const double x : of(from).numbers) writer.f64(x);
  }
  void load(void* into, ByteReader& reader) const override {
    for (std::size_t left = reader.length(sizeof(double)); left > 0; --left) of(into).add(reader.f64());
  }

  static double quantile(const void* part, const Request& request, const ReadContext& /*context*/) {
    std::vector<double>& numbers = of(part).numbers;
    if (of(part).hasNaN || numbers.empty()) return kNaN;
    const QuantileRank at = rankFor(request, numbers.size());
    const auto low = numbers.begin() + static_cast<std::ptrdiff_t>(at.rank);
    std::nth_element(numbers.begin(), low, numbers.end());
    return at.fraction == 0 ? *low : at.between(*low, *std::min_element(low + 1, numbers.end()));
  }

  static double rank(const void* part, const Request& /*request*/, const ReadContext& context) {
    if (of(part).hasNaN || std::isnan(context.newest)) return kNaN;
    std::size_t below = 0;
    std::size_t upTo = 0;
    for (const double x : of(part).numbers) {
      below += x < context.newest ? 1 : 0;
      upTo += x <= context.newest ? 1 : 0;
    }
    return averageRank(below, upTo);
  }
};

class SortedFollower final : public Tracker<SortedFollower> {
 public:
  void add(double x) {
    if (std::isnan(x)) {
      ++nans_;
    } else {
      sorted_.insert(x);
    }
  }

  void remove(double x) {
    if (std::isnan(x)) {
      --nans_;
    } else {
      sorted_.erase(x);
    }
  }

  void slide(const Sample& coming, const Sample& leaving) override {
    if (std::isunordered(leaving.value, coming.value)) return Follower::slide(coming, leaving);
    sorted_.replace(leaving.value, coming.value);
  }

  double roomFor(std::size_t more) const override { return sorted_.roomFor(more); }

  double read(const Request& request, const ReadContext& context) override {
    if (nans_ > 0 || sorted_.size() == 0) return kNaN;
    if (!request.has(kIsPercentile)) return rankOf(context.newest);
    const QuantileRank at = rankFor(request, sorted_.size());
    if (at.fraction == 0) return sorted_.select(at.rank);
    const auto [low, high] = sorted_.selectTwo(at.rank);
    return at.between(low, high);
  }

 private:
  double rankOf(double x) {
    if (std::isnan(x)) return kNaN;
    return averageRank(countBelow(x), x == kInfinity ? sorted_.size() : countBelow(std::nextafter(x, kInfinity)));
  }

  std::size_t countBelow(double x) {
    std::size_t count = 0;
    for (std::size_t stride = std::bit_floor(sorted_.size()); stride > 0; stride /= 2) {
      if (count + stride <= sorted_.size() && sorted_.select(count + stride - 1) < x) count += stride;
    }
    return count;
  }

  OrderStatistics sorted_;
  std::size_t nans_ = 0;
};

inline constexpr Accumulator kSorted{Accumulator::kLarge, &make<Part, ValuesPart>, &make<Follower, SortedFollower>};

constexpr Statistic exactQuantile(const char* prefix) {
  return {prefix, kIsPercentile, &kSorted, &ValuesPart::quantile};
}
constexpr Statistic rank(const char* name) { return {name, kOfOneSeries, &kSorted, &ValuesPart::rank}; }

}  // namespace windrow::engine
