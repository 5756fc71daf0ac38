#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "engine/statistics/tracker.hpp"
#include "windrow/aggregations/histogram.hpp"

namespace windrow::engine {

/// The counts lie in the row itself.
class BucketsPart final : public Part {
 public:
  explicit BucketsPart(Accumulator::Buckets edges) : edges_(edges) {}

  std::size_t bytes() const override { return (edges_.size() + 1) * sizeof(double); }
  void construct(void* at) const override { std::fill_n(static_cast<double*>(at), edges_.size() + 1, 0.0); }
  void append(void* into, const Samples& events) const override {
    for (std::size_t i = 0; i < events.size; ++i) count(into, events.values[i], 1);
  }
  void appendEach(std::byte* const* rows, std::size_t offset, const Samples& events) const override {
    for (std::size_t i = 0; i < events.size; ++i) count(rows[i] + offset, events.values[i], 1);
  }
  void absorb(void* into, const void* newer) const override {
    for (std::size_t i = 0; i <= edges_.size(); ++i)
      static_cast<double*>(into)[i] += static_cast<const double*>(newer)[i];
  }

  void count(void* counts, double x, double change) const {
    if (!std::isnan(x)) static_cast<double*>(counts)[Histogram::bucketOf(edges_, x)] += change;
  }

  void writeList(const void* from, double /*parameter*/, ByteWriter& writer) const override {
    writer.f64(static_cast<double>(edges_.size() + 1));
    save(from, writer);
  }

 private:
  std::span<const double> edges_;
};

/// Counts are whole, so they can be taken out again.
class BucketsFollower final : public Tracker<BucketsFollower> {
 public:
  explicit BucketsFollower(Accumulator::Buckets edges) : part_(edges), counts_(edges.size() + 1) {}

  void add(double x) { part_.count(counts_.data(), x, 1); }
  void remove(double x) { part_.count(counts_.data(), x, -1); }
  const void* asPart() const override { return counts_.data(); }

 private:
  BucketsPart part_;
  std::vector<double> counts_;
};

inline constexpr Accumulator kBuckets{Accumulator::kSmall, &make<Part, BucketsPart>, &make<Follower, BucketsFollower>};

constexpr Statistic histogram(const char* name) {
  return {name, kMerges | kHasBuckets | kIsList, &kBuckets,
          [](const void*, const Request&, const ReadContext& context) { return context.count; }};
}

}  // namespace windrow::engine
