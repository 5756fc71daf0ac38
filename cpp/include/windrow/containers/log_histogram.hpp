#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "windrow/aggregation.hpp"
#include "windrow/logarithm.hpp"

namespace windrow {

/// Numbers buckets in the order of their values: 0 for zero, and the sign of the value otherwise.
class LogScale {
 public:
  /// From 0.0001 to 0.5. The buckets are a hair narrower than it asks, so that rounding cannot break the bound.
  explicit LogScale(double accuracy)
      : accuracy_(accuracy * (1 - 1e-6)), logWidth_(logarithm((1 + accuracy_) / (1 - accuracy_))) {}

  std::int32_t bucketOf(double x) const {
    if (x == 0) return 0;
    const std::int32_t magnitude =
        std::isfinite(x) ? kBucketOfOne + static_cast<std::int32_t>(std::ceil(logarithm(std::abs(x)) / logWidth_))
                         : kNotFinite;
    return x < 0 ? -magnitude : magnitude;
  }

  double valueOf(std::int32_t bucket) const {
    if (bucket == 0) return 0;
    const double magnitude = std::abs(static_cast<double>(bucket));
    const double middle = exponential((magnitude - kBucketOfOne) * logWidth_ + logarithm(1 - accuracy_));
    return std::copysign(magnitude == kNotFinite ? kInfinity : std::min(middle, std::numeric_limits<double>::max()),
                         bucket);
  }

  /// How many buckets it takes to cover every double.
  double bucketCount() const { return 2 * 1455 / logWidth_ + 5; }

 private:
  static constexpr std::int32_t kBucketOfOne = 1 << 29;
  static constexpr std::int32_t kNotFinite = 1 << 30;

  double accuracy_;
  double logWidth_;
};

/// Counts by bucket, sorted, with no room spent on empty buckets. Counts are whole numbers, so removal is exact.
class LogHistogram {
 public:
  struct Bucket {
    std::int32_t index;
    double count;
  };

  const std::vector<Bucket>& buckets() const { return buckets_; }
  double total() const { return total_; }
  /// In buckets.
  std::size_t size() const { return buckets_.size(); }

  template <class Visit>
  void forEach(const Visit& visit) const {
    for (const Bucket& bucket : buckets_) visit(bucket);
  }

  void add(std::int32_t index, double count = 1) {
    const auto at = find(index);
    if (at != buckets_.end() && at->index == index) {
      at->count += count;
    } else {
      buckets_.insert(at, {index, count});
    }
    total_ += count;
  }

  void remove(std::int32_t index) {
    const auto at = find(index);
    if (at == buckets_.end() || at->index != index) return;
    total_ -= 1;
    at->count -= 1;
    if (at->count == 0) buckets_.erase(at);
  }

  /// Takes a `PackedHistogram` too.
  template <class Histogram = LogHistogram>
  void merge(const Histogram& other) {
    if (other.size() == 0) return;
    std::vector<Bucket> merged;
    merged.reserve(size() + other.size());
    auto ours = buckets_.begin();
    other.forEach([&](Bucket theirs) {
      total_ += theirs.count;
      for (; ours != buckets_.end() && ours->index < theirs.index; ++ours) merged.push_back(*ours);
      if (ours != buckets_.end() && ours->index == theirs.index) theirs.count += (ours++)->count;
      merged.push_back(theirs);
    });
    for (; ours != buckets_.end(); ++ours) merged.push_back(*ours);
    buckets_.swap(merged);
  }

  /// The bucket of the value that has `rank` others below it.
  std::int32_t bucketAt(double rank) const {
    double through = 0;
    for (const Bucket& bucket : buckets_) {
      through += bucket.count;
      if (through > rank) return bucket.index;
    }
    return 0;
  }

 private:
  /// A binary search with no branch to mispredict.
  std::vector<Bucket>::iterator find(std::int32_t index) {
    if (buckets_.empty()) return buckets_.end();
    auto first = buckets_.begin();
    for (auto length = std::ssize(buckets_); length > 1; length -= length / 2) {
      first += (length / 2) & -static_cast<std::ptrdiff_t>(first[length / 2 - 1].index < index);
    }
    return first + (first->index < index ? 1 : 0);
  }

  std::vector<Bucket> buckets_;
  double total_ = 0;
};

}  // namespace windrow
