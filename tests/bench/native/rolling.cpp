// Usage: rolling STAT WINDOW COUNT. Reads COUNT doubles from standard input. Writes a result for each, and then the
// median nanoseconds that a value took.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "windrow/rolling/extremes.hpp"
#include "windrow/rolling/sum.hpp"
#include "windrow/rolling/variance.hpp"

namespace {

using windrow::rolling::Rows;
using Kernel = std::function<void(const Rows&)>;

double medianNanoseconds(const Kernel& kernel, const Rows& rows) {
  std::vector<double> samples(101);
  for (double& sample : samples) {
    const auto start = std::chrono::steady_clock::now();
    kernel(rows);
    sample = std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
  }
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, Kernel> kernels{
      {"mean", windrow::rolling::mean},
      {"max", windrow::rolling::max},
      {"std", [](const Rows& rows) { windrow::rolling::standardDeviation(rows); }},
  };
  if (argc != 4 || !kernels.contains(argv[1])) return 2;
  const std::size_t window = std::stoul(argv[2]);
  const std::size_t count = std::stoul(argv[3]);

  std::vector<double> values(count);
  if (std::fread(values.data(), sizeof(double), count, stdin) != count) return 1;
  std::vector<double> output(count + 1);
  std::vector<windrow::simd::F64x2> scratch(2 * window);
  const Rows rows{values.data(), output.data(), count, window, true, scratch.data()};
  output.back() = medianNanoseconds(kernels.at(argv[1]), rows) / static_cast<double>(count);
  return std::fwrite(output.data(), sizeof(double), output.size(), stdout) == output.size() ? 0 : 1;
}
