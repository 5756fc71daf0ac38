#include "engine/state/daba_column.hpp"

#include <algorithm>
#include <array>

#include "windrow/algorithms/daba_lite.hpp"

namespace windrow::engine {
namespace {

/// A part whose aggregate fits in so many doubles, as an aggregation. A few sizes then serve all accumulators.
template <std::size_t kDoubles>
struct OfPart {
  using Value = Event;
  using Aggregate = std::array<double, kDoubles>;
  using Output = Aggregate;

  const Part* part;

  Aggregate empty() const {
    Aggregate aggregate{};
    part->construct(aggregate.data());
    return aggregate;
  }
  Aggregate unit(const Event& event) const {
    Aggregate aggregate = empty();
    part->append(aggregate.data(), Events::of(event));
    return aggregate;
  }
  Aggregate combine(Aggregate older, const Aggregate& newer) const {
    absorb(older, newer);
    return older;
  }
  void absorb(Aggregate& into, const Aggregate& newer) const { part->absorb(into.data(), newer.data()); }
  static Aggregate finalize(const Aggregate& aggregate) { return aggregate; }
};

template <std::size_t kDoubles>
class DabaColumn final : public Column {
 public:
  explicit DabaColumn(const Part& part) : part_(part), daba_({&part}) {}

  void aggregate(const EventLog& log, Position head, Position tail, void* out) override {
    while (daba_.size() > 0 && end_ - daba_.size() < head) daba_.pop();
    for (end_ = std::max(end_, head); end_ < tail; ++end_) daba_.push(log.at(end_));
    if (out == nullptr) return;
    part_.construct(out);
    part_.absorb(out, daba_.aggregate().data());
  }
  double roomFor(std::size_t more) const override { return daba_.roomFor(more); }

 private:
  const Part& part_;
  DabaLite<OfPart<kDoubles>> daba_;
  Position end_ = 0;
};

}  // namespace

std::unique_ptr<Column> makeDabaColumn(const Part& part) {
  if (part.bytes() <= 2 * sizeof(double)) return std::make_unique<DabaColumn<2>>(part);
  return std::make_unique<DabaColumn<kLargestFlatAggregate>>(part);
}

}  // namespace windrow::engine
