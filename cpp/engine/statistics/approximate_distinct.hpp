#pragma once

#include <cstdint>

#include "engine/statistics/sketch_part.hpp"
#include "engine/statistics/tracker.hpp"
#include "windrow/algorithms/sliding_distinct.hpp"

namespace windrow::engine {

class HyperLogLogPart final : public SketchPart<HyperLogLog<double>> {
 public:
  explicit HyperLogLogPart(const Settings& settings) : SketchPart({settings.precision}) {}

  void save(const void* from, ByteWriter& writer) const override {
    std::size_t used = 0;
    of(from).forEach([&](Registers::Mark /*mark*/) { ++used; });
    writer.u32(used);
    of(from).forEach([&](Registers::Mark mark) { writer.u32(mark.packed); });
  }

  void load(void* into, ByteReader& reader) const override {
    std::uint32_t next = 0;
    for (std::size_t left = reader.length(sizeof(std::uint32_t)); left > 0; --left) {
      const Registers::Mark mark(reader.u32());
      ByteReader::expect(mark.index() >= next && mark.index() < sketch.registerCount());
      ByteReader::expect(mark.rank() > 0 && mark.rank() <= sketch.highestRank());
      of(into).raise(mark, sketch.registerCount());
      next = mark.index() + 1;
    }
  }

  static double finalize(const void* part, const Request& request, const ReadContext& /*context*/) {
    return static_cast<const HyperLogLogPart*>(request.field->part)->sketch.finalize(of(part));
  }
};

class SlidingDistinctFollower final : public Tracker<SlidingDistinctFollower> {
 public:
  explicit SlidingDistinctFollower(const Settings& settings) : distinct_({settings.precision}) {}

  void add(double x) { distinct_.insert(x); }
  void remove(double x) { distinct_.erase(x); }
  double roomFor(std::size_t more) const override { return distinct_.roomFor(more); }
  double read(const Request& /*request*/, const ReadContext& /*context*/) override { return distinct_.estimate(); }

 private:
  SlidingDistinct<double> distinct_;
};

inline constexpr Accumulator kHyperLogLog{Accumulator::kLarge, &make<Part, HyperLogLogPart>,
                                          &make<Follower, SlidingDistinctFollower>};

constexpr Statistic approximateDistinct(const char* name) {
  return {name, kMerges | kTakesItems, &kHyperLogLog, &HyperLogLogPart::finalize};
}

}  // namespace windrow::engine
