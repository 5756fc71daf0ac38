#include "engine/state/missing_values.hpp"

namespace windrow::engine {

namespace {

class MissingValuesPart final : public Part {
 public:
  std::size_t bytes() const override { return sizeof(double); }
  void construct(void* at) const override { new (at) double(0); }
  void append(void* into, const Samples& samples) const override {
    *static_cast<double*>(into) += static_cast<double>(samples.countMissing());
  }
  void appendEach(std::byte* const* rows, std::size_t offset, const Samples& samples) const override {
    for (std::size_t i = 0; !samples.complete && i < samples.size; ++i) {
      if (isMissing(samples.values[i])) *reinterpret_cast<double*>(rows[i] + offset) += 1;
    }
  }
  void absorb(void* into, const void* newer) const override {
    *static_cast<double*>(into) += *static_cast<const double*>(newer);
  }
};

std::unique_ptr<Part> makeMissingValuesPart(const Settings& /*settings*/, Accumulator::Buckets /*buckets*/) {
  return std::make_unique<MissingValuesPart>();
}

void suffixesOfMissingValues(const Samples& samples, void* suffix, void* out) {
  double& count = *static_cast<double*>(suffix);
  for (std::size_t i = samples.size; i-- > 0;) {
    count += isMissing(samples.values[i]) ? 1 : 0;
    static_cast<double*>(out)[i] = count;
  }
}

}  // namespace

constinit const Accumulator kMissingValues{Accumulator::kFlat, &makeMissingValuesPart, nullptr,
                                           &suffixesOfMissingValues};

}  // namespace windrow::engine
