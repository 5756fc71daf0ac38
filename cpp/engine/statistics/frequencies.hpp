#pragma once

#include <bit>
#include <cstdint>

#include "engine/statistics/tracker.hpp"
#include "windrow/containers/count_table.hpp"
#include "windrow/containers/order_statistics.hpp"

namespace windrow::engine {

class FrequencyColumn final : public Tracker<FrequencyColumn> {
 public:
  void add(double x) { counts_.adjust(identityOf(x), 1); }
  void remove(double x) { counts_.adjust(identityOf(x), -1); }
  double roomFor(std::size_t /*length*/, std::size_t more) const override { return counts_.roomFor(more); }
  double read(const Columns& /*columns*/, const Request& /*request*/) const {
    return static_cast<double>(counts_.size());
  }

  /// Writes value and count for the `k` most frequent, and all that tie with the last of them, in no order.
  /// Only the caller knows the text behind a value, which breaks the ties.
  void writeMostFrequent(std::size_t k, Writer& writer) const {
    OrderStatistics largest;
    counts_.forEach([&](std::uint64_t /*key*/, std::int64_t count) {
      const bool isFull = largest.size() == k;
      if (isFull && static_cast<double>(count) <= largest.select(0)) return;
      if (isFull) largest.erase(largest.select(0));
      largest.insert(static_cast<double>(count));
    });
    const double least = largest.size() > 0 ? largest.select(0) : 0;
    counts_.forEach([&](std::uint64_t key, std::int64_t count) {
      if (static_cast<double>(count) < least) return;
      writer.f64(std::bit_cast<double>(key));
      writer.f64(static_cast<double>(count));
    });
  }

 private:
  CountTable counts_;
};

constexpr Statistic frequencies(const char* name, unsigned traits = 0) {
  return {name, kTakesItems | kTellsItemsApart | traits, &kColumnOnly<FrequencyColumn>, &readColumn<FrequencyColumn>};
}

}  // namespace windrow::engine
