#pragma once

#include <algorithm>
#include <cstdint>

#include "engine/statistics/sketch_part.hpp"
#include "engine/statistics/tracker.hpp"
#include "windrow/aggregations/quantile_sketch.hpp"
#include "windrow/containers/packed_histogram.hpp"

namespace windrow::engine {

/// A sketch whose buckets can be packed. Values that come later are counted beside those, so none is ever unpacked.
struct PackableSketch : QuantileSketch {
  struct Aggregate : QuantileSketch::Aggregate {
    PackedHistogram packed;

    LogHistogram allBuckets() const {
      LogHistogram all = histogram;
      all.merge(packed);
      return all;
    }
  };

  static Aggregate empty() { return {}; }
  Aggregate unit(double x) const { return {QuantileSketch::unit(x), {}}; }
  static Aggregate combine(const Aggregate& a, const Aggregate& b) {
    Aggregate both;
    absorb(both, a);
    absorb(both, b);
    return both;
  }
  double finalize(const Aggregate& a) const {
    return a.packed.empty() ? QuantileSketch::finalize(a) : estimate(a.allBuckets(), a.min, a.max);
  }

  static void absorb(Aggregate& into, const Aggregate& other) {
    into.histogram.merge(other.packed);
    QuantileSketch::absorb(into, other);
  }
};

class QuantileSketchPart final : public SketchPart<PackableSketch> {
 public:
  explicit QuantileSketchPart(const Settings& settings) : SketchPart(PackableSketch{{LogScale(settings.accuracy)}}) {}

  void shrink(void* part) const override {
    Aggregate& aggregate = of(part);
    if (aggregate.histogram.size() == 0) return;
    const LogHistogram all = aggregate.allBuckets();
    if (all.total() > PackedHistogram::kMostValues) return;
    aggregate.packed = PackedHistogram(all);
    aggregate.histogram = {};
  }

  void save(const void* from, ByteWriter& writer) const override {
    const LogHistogram all = of(from).allBuckets();
    writer.f64(of(from).min);
    writer.f64(of(from).max);
    writer.u32(all.size());
    for (const auto& bucket : all.buckets()) {
      writer.u32(static_cast<std::uint32_t>(bucket.index));
      writer.f64(bucket.count);
    }
  }

  void load(void* into, ByteReader& reader) const override {
    of(into).min = reader.f64();
    of(into).max = reader.f64();
    std::int64_t previous = INT64_MIN;
    for (std::size_t left = reader.length(sizeof(std::int32_t) + sizeof(double)); left > 0; --left) {
      const auto index = static_cast<std::int32_t>(reader.u32());
      ByteReader::expect(index > previous);
      of(into).histogram.add(index, reader.wholeNumber(1));
      previous = index;
    }
  }

  static double finalize(const void* part, const Request& request, const ReadContext& /*context*/) {
    return PackableSketch{
        {static_cast<const QuantileSketchPart*>(request.field->part)->sketch.scale, request.parameter}}
        .finalize(of(part));
  }
};

/// A window that keeps its events needs just one sketch, since the counts in it are whole and can be taken out again.
class QuantileSketchFollower final : public Tracker<QuantileSketchFollower> {
 public:
  explicit QuantileSketchFollower(const Settings& settings) : scale_(settings.accuracy) {}

  void add(double x) { histogram_.add(scale_.bucketOf(x)); }
  void remove(double x) { histogram_.remove(scale_.bucketOf(x)); }

  double roomFor(std::size_t more) const override {
    const auto& buckets = histogram_.buckets();
    const double most = std::min(static_cast<double>(buckets.size() + more), scale_.bucketCount());
    return most <= static_cast<double>(buckets.capacity()) ? 0 : 4 * most * sizeof(LogHistogram::Bucket) + 64;
  }

  double read(const Request& request, const ReadContext& context) override {
    return QuantileSketch{scale_, request.parameter}.estimate(histogram_, context.min, context.max);
  }

 private:
  LogScale scale_;
  LogHistogram histogram_;
};

inline constexpr Accumulator kQuantileSketch{Accumulator::kSmall, &make<Part, QuantileSketchPart>,
                                             &make<Follower, QuantileSketchFollower>};

constexpr Statistic approximateQuantile(const char* prefix) {
  return {prefix, kMerges | kIsPercentile | kIsClampedToExtremes, &kQuantileSketch, &QuantileSketchPart::finalize};
}

}  // namespace windrow::engine
