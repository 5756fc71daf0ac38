#include "engine/state/daba_follower.hpp"

#include <algorithm>
#include <array>

#include "windrow/algorithms/daba_lite.hpp"

namespace windrow::engine {
namespace {

/// A part whose aggregate fits in so many doubles, as an aggregation. A few sizes then serve all accumulators.
template <std::size_t kDoubles>
struct OfPart {
  using Value = Sample;
  using Aggregate = std::array<double, kDoubles>;
  using Output = Aggregate;

  const Part* part;

  Aggregate empty() const {
    Aggregate aggregate{};
    part->construct(aggregate.data());
    return aggregate;
  }
  Aggregate unit(const Sample& event) const {
    Aggregate aggregate = empty();
    part->append(aggregate.data(), Samples::of(event));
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
class DabaFollower final : public Follower {
 public:
  explicit DabaFollower(const Field& field) : part_(*field.part), inputs_(field.inputs), daba_({field.part}) {}

  void aggregate(const EventLog& log, Position head, Position tail, void* out) override {
    while (daba_.size() > 0 && end_ - daba_.size() < head) daba_.pop();
    for (end_ = std::max(end_, head); end_ < tail; ++end_) daba_.push(log.at(end_).samples(inputs_)[0]);
    if (out == nullptr) return;
    part_.construct(out);
    part_.absorb(out, daba_.aggregate().data());
  }
  double roomFor(std::size_t more) const override { return daba_.roomFor(more); }

 private:
  const Part& part_;
  Inputs inputs_;
  DabaLite<OfPart<kDoubles>> daba_;
  Position end_ = 0;
};

}  // namespace

std::unique_ptr<Follower> makeDabaFollower(const Field& field) {
  if (field.part->bytes() <= 2 * sizeof(double)) return std::make_unique<DabaFollower<2>>(field);
  return std::make_unique<DabaFollower<kLargestFlatAggregate>>(field);
}

}  // namespace windrow::engine
