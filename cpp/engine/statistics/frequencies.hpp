#pragma once

#include <bit>
#include <cstdint>

#include "engine/statistics/tracker.hpp"
#include "windrow/containers/count_table.hpp"
#include "windrow/containers/order_statistics.hpp"

namespace windrow::engine {

/// Writes how many follow, times `lengthEach`, then value and count for the `k` most frequent and all that tie with the
/// last of them, in no order. Only the caller knows the text behind a value, which breaks the ties.
inline void writeMostFrequent(const CountTable& counts, std::size_t k, double lengthEach, ByteWriter& writer) {
  OrderStatistics largest;
  counts.forEach([&](std::uint64_t /*key*/, std::int64_t count) {
    const bool isFull = largest.size() == k;
    if (isFull && static_cast<double>(count) <= largest.select(0)) return;
    if (isFull) largest.erase(largest.select(0));
    largest.insert(static_cast<double>(count));
  });
  const auto least = static_cast<std::int64_t>(largest.size() > 0 ? largest.select(0) : 0);
  double listed = 0;
  counts.forEach([&](std::uint64_t /*key*/, std::int64_t count) { listed += count >= least ? 1 : 0; });
  writer.f64(listed * lengthEach);
  counts.forEach([&](std::uint64_t key, std::int64_t count) {
    if (count < least) return;
    writer.f64(std::bit_cast<double>(key));
    writer.f64(static_cast<double>(count));
  });
}

class FrequencyPart final : public OwningPart<CountTable> {
 public:
  void append(void* into, const Samples& events) const override {
    forEachPresent<double>(events, [&](double x) { of(into).adjust(identityOf(x), 1); });
  }
  void absorb(void* into, const void* newer) const override {
    of(newer).forEach([&](std::uint64_t key, std::int64_t count) { of(into).adjust(key, count); });
  }
  void save(const void* from, ByteWriter& writer) const override { writeMostFrequent(of(from), SIZE_MAX, 1, writer); }
  void load(void* into, ByteReader& reader) const override {
    for (auto left = static_cast<std::int64_t>(reader.wholeNumber()); left > 0; --left) {
      const std::uint64_t key = identityOf(reader.f64());
      of(into).adjust(key, static_cast<std::int64_t>(reader.wholeNumber(1)));
    }
  }
  void writeList(const void* from, double k, ByteWriter& writer) const override {
    writeMostFrequent(of(from), static_cast<std::size_t>(k), 2, writer);
  }

  static double finalize(const void* part, const Request& /*request*/, const ReadContext& /*context*/) {
    return static_cast<double>(of(part).size());
  }
};

class FrequencyFollower final : public Tracker<FrequencyFollower> {
 public:
  void add(double x) { counts_.adjust(identityOf(x), 1); }
  void remove(double x) { counts_.adjust(identityOf(x), -1); }
  double roomFor(std::size_t more) const override { return counts_.roomFor(more); }
  double read(const Request& /*request*/, const ReadContext& /*context*/) override {
    return static_cast<double>(counts_.size());
  }
  const void* asPart() const override { return &counts_; }

 private:
  CountTable counts_;
};

inline constexpr Accumulator kFrequencies{Accumulator::kLarge, &make<Part, FrequencyPart>,
                                          &make<Follower, FrequencyFollower>};

constexpr Statistic frequencies(const char* name, unsigned traits = 0) {
  return {name, kTakesItems | kTellsItemsApart | traits, &kFrequencies, &FrequencyPart::finalize};
}

}  // namespace windrow::engine
