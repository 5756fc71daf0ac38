#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "engine/base/events.hpp"
#include "windrow/rolling/range_scan.hpp"

/// Two stacks over windows whose bounds are known, for any flat aggregation and any values.
namespace windrow::engine::kernels {

/// The loops that must know the aggregation. Aggregates pass as their doubles.
struct RangeLoops {
  std::size_t doubles;
  void (*reset)(double* aggregate);
  /// Sets out[i] to the rows [from + i, to), followed by what out[to - from] holds.
  void (*suffixes)(const Samples& rows, std::size_t from, std::size_t to, double* out);
  /// Sets out[i] to front[heads[i] - frontBegin], followed by `back` once that has grown from `backEnd` to tails[i].
  void (*windows)(const Samples& rows, rolling::Ranges ranges, const double* front, std::size_t frontBegin,
                  double* back, std::size_t backEnd, double* out);
};

template <Aggregation A, class Aggregate = typename A::Aggregate, class Value = typename A::Value>
inline constexpr RangeLoops overRanges{
    sizeof(Aggregate) / sizeof(double),
    [](double* aggregate) { *reinterpret_cast<Aggregate*>(aggregate) = A{}.empty(); },
    [](const Samples& events, std::size_t from, std::size_t to, double* out) {
      const Samples rows = events;
      auto* at = reinterpret_cast<Aggregate*>(out) + (to - from);
      Aggregate suffix = *at;
      while (to-- != from) {
        project<Value>(rows, to, [&](const Value& value) { prepend(A{}, value, suffix); });
        *--at = suffix;
      }
    },
    [](const Samples& events, rolling::Ranges ranges, const double* front, std::size_t frontBegin, double* back,
       std::size_t backEnd, double* out) {
      const Samples rows = events;
      Aggregate prefix = *reinterpret_cast<Aggregate*>(back);
      for (std::size_t i = 0; i < ranges.count; ++i) {
        for (; backEnd != ranges.tails[i]; ++backEnd) {
          project<Value>(rows, backEnd, [&](const Value& value) { append(A{}, prefix, value); });
        }
        reinterpret_cast<Aggregate*>(out)[i] =
            A{}.combine(reinterpret_cast<const Aggregate*>(front)[ranges.heads[i] - frontBegin], prefix);
      }
      *reinterpret_cast<Aggregate*>(back) = prefix;
    }};

/// Slides one aggregation along the rows. Of a long front it keeps the suffixes of the oldest block, and the suffix at
/// the end of each other block, from which that block's are made again when its turn comes.
///
/// Amortized O(1) for each row. Memory: O(w / 1024), and 1025 suffixes.
class RangeStacks {
 public:
  explicit RangeStacks(const RangeLoops& loops) : loops_(&loops), back_(loops.doubles) {}

  std::size_t doubles() const { return loops_->doubles; }
  /// Writes the aggregate of each window. They follow those of the last call, though not always at once.
  void run(const Samples& rows, const rolling::Ranges& ranges, double* out);

 private:
  static constexpr std::size_t kBlock = 1024;

  void flip(const Samples& rows, std::size_t head, std::size_t tail);
  void fillFront(const Samples& rows, std::size_t block, std::size_t from);

  const RangeLoops* loops_;
  std::vector<double> front_;
  /// For each block of the front, newest first: the aggregate of the rows from its end to the middle.
  std::vector<double> blockEnds_;
  std::vector<double> back_;
  std::size_t frontBegin_ = 0;
  std::size_t frontEnd_ = 0;
  std::size_t middle_ = 0;
  std::size_t backEnd_ = 0;
};

}  // namespace windrow::engine::kernels
