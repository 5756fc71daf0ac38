#include "engine/rolling/decaying.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "windrow/rolling/decay.hpp"

namespace windrow::engine {
namespace {

enum Result : std::uint8_t { kMean, kVariance, kStd, kRate, kSumRate, kCovariance, kCorrelation, kResultCount };

Result resultFor(const Request& request) {
  static constexpr std::array<std::string_view, kResultCount> kNames{"mean",    "variance",   "std",        "rate",
                                                                     "sumRate", "covariance", "correlation"};
  return static_cast<Result>(std::find(kNames.begin(), kNames.end() - 1, request.statistic->name) - kNames.begin());
}

class Decaying final : public RowMethod {
 public:
  Decaying(const Plan& plan, const Table& table)
      : table_(table),
        settings_(plan.settings),
        rule_{settings_.alpha, settings_.halfLife, settings_.adjust},
        group_(rule_) {
    for (const Request& request : plan.wanted()) {
      const Result result = resultFor(request);
      wanted_[wantedCount_++] = result;
      needsMoments_ |= result < kCovariance;
    }
  }

  void roll(std::size_t from, std::size_t to, BatchResults results) override {
    const bool isMeanAlone = wantedCount_ == 1 && wanted_[0] == kMean && !rule_.isByTime();
    table_.forEachRun(from, to, [&](const Table::Run& run) {
      if (run.from == run.groupBegin) group_ = Group(rule_);
      if (isMeanAlone)
        return rollMean(table_.rows.values + run.from, run.to - run.from, results[0] + (run.from - from));
      for (std::size_t row = run.from; row < run.to; ++row) {
        add(table_.rows[row]);
        for (std::size_t i = 0; i < wantedCount_; ++i) results[i][row - from] = read(wanted_[i]);
      }
    });
  }

 private:
  struct Group {
    explicit Group(const DecayRule& rule) : mean(rule) {}

    rolling::DecayedMean mean;
    DecayedMoments moments;
    DecayedPairs pairs;
    /// For `minCount`.
    double valueCount = 0;
    double pairCount = 0;
  };

  void rollMean(const double* values, std::size_t count, double* results) {
    group_.mean.run(values, count, results);
    for (std::size_t i = 0; i < count && group_.valueCount < settings_.minCount; ++i) {
      group_.valueCount += DecayedMoments::takes(values[i]) ? 1 : 0;
      if (group_.valueCount < settings_.minCount) results[i] = kNaN;
    }
  }

  void add(const Event& event) {
    if (needsMoments_) {
      // A rate falls through a missing value too.
      group_.moments.fadeTo(rule_, event.time);
      decay(rule_, group_.moments, event.value, event.time);
      group_.valueCount += DecayedMoments::takes(event.value) ? 1 : 0;
    }
    if (table_.rows.ys == nullptr) return;
    const Pair pair{event.value, event.y};
    decay(rule_, group_.pairs, pair, event.time);
    group_.pairCount += DecayedPairs::takes(pair) ? 1 : 0;
  }

  double read(Result result) const {
    if ((result < kCovariance ? group_.valueCount : group_.pairCount) < settings_.minCount) return kNaN;
    switch (result) {
      case kMean:
        return group_.moments.mean();
      case kVariance:
        return group_.moments.variance(settings_.ddof);
      case kStd:
        return std::sqrt(group_.moments.variance(settings_.ddof));
      case kRate:
        return 1000 * rule_.rateOf(group_.moments.weight());
      case kSumRate:
        return 1000 * rule_.rateOf(group_.moments.sum());
      case kCovariance:
        return group_.pairs.covariance(settings_.ddof);
      default:
        return group_.pairs.correlation();
    }
  }

  const Table& table_;
  const Settings& settings_;
  DecayRule rule_;
  Group group_;
  std::array<Result, kMaxStatistics> wanted_{};
  std::size_t wantedCount_ = 0;
  bool needsMoments_ = false;
};

}  // namespace

std::unique_ptr<RowMethod> makeDecaying(const Plan& plan, const Table& table) {
  return std::make_unique<Decaying>(plan, table);
}

}  // namespace windrow::engine
