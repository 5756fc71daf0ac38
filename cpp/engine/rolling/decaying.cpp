#include "engine/rolling/decaying.hpp"

#include <algorithm>
#include <span>

#include "engine/statistics/decayed.hpp"
#include "windrow/rolling/decay.hpp"

namespace windrow::engine {
namespace {

bool takesPairs(const Request& request) { return request.has(kTakesPairs); }

class Decaying final : public RowMethod {
 public:
  Decaying(const Plan& plan, const Table& table)
      : table_(table),
        settings_(plan.settings),
        wanted_(plan.requests),
        rule_(decayRuleOf(settings_)),
        group_(rule_),
        needsMoments_(!std::ranges::all_of(wanted_, takesPairs)) {}

  void roll(std::size_t from, std::size_t to, BatchResults results) override {
    const bool isMeanAlone =
        wanted_.size() == 1 && wanted_[0].statistic->ofDecay == decayed::mean && !rule_.isByTime() && rule_.seed == 0;
    table_.forEachRun(from, to, [&](const Table::Run& run) {
      if (run.from == run.groupBegin) group_ = Group(rule_);
      if (isMeanAlone)
        return rollMean(table_.rows.values + run.from, run.to - run.from, results[0] + (run.from - from));
      for (std::size_t row = run.from; row < run.to; ++row) {
        add(table_.rows[row]);
        for (std::size_t i = 0; i < wanted_.size(); ++i) results[i][row - from] = read(wanted_[i]);
      }
    });
  }

 private:
  struct Group : Decayed {
    explicit Group(const DecayRule& rule) : mean(rule) {}

    rolling::DecayedMean mean;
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

  void add(const Sample& event) {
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

  double read(const Request& request) const {
    const double count = takesPairs(request) ? group_.pairCount : group_.valueCount;
    return count < settings_.minCount ? kNaN : request.statistic->ofDecay(group_, settings_);
  }

  const Table& table_;
  const Settings& settings_;
  std::span<const Request> wanted_;
  DecayRule rule_;
  Group group_;
  bool needsMoments_;
};

}  // namespace

std::unique_ptr<RowMethod> makeDecaying(const Plan& plan, const Table& table) {
  return std::make_unique<Decaying>(plan, table);
}

}  // namespace windrow::engine
