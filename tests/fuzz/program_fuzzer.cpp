// Any code is either refused or safe to run, and gives the same by columns as by rows.
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "engine/schema/program.hpp"

namespace {

/// Most bytes are small whole numbers, as code is made of; the rest are what a check might overlook.
double numberOf(std::uint8_t byte) {
  constexpr std::array<double, 10> kOdd{NAN, INFINITY, -INFINITY, -1, -0.0, 0.5, 4095, 4096, 4097, 1e300};
  return byte < 256 - kOdd.size() ? byte : kOdd[255 - byte];
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::vector<double> code(size);
  for (std::size_t i = 0; i < size; ++i) code[i] = numberOf(data[i]);
  const auto program = windrow::engine::Program::parse(code);
  if (!program) return 0;

  constexpr std::size_t kRows = 5;
  std::vector<std::vector<double>> inputs(program->inputs(), std::vector<double>(kRows));
  std::vector<std::vector<double>> outputs(program->outputs(), std::vector<double>(kRows));
  std::vector<const double*> in(inputs.size());
  std::vector<double*> out(outputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    for (std::size_t row = 0; row < kRows; ++row) inputs[i][row] = code[(i * kRows + row) % size];
    in[i] = inputs[i].data();
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) out[i] = outputs[i].data();
  program->run(in.data(), out.data(), kRows);

  std::vector<double> values(inputs.size());
  std::vector<double> results(outputs.size());
  for (std::size_t row = 0; row < kRows; ++row) {
    for (std::size_t i = 0; i < inputs.size(); ++i) values[i] = inputs[i][row];
    program->runRow(values.data(), results.data());
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (results[i] != outputs[i][row] && !(std::isnan(results[i]) && std::isnan(outputs[i][row]))) std::abort();
    }
    const int refused = program->refusedInput(values.data(), values.data());
    if (refused >= 0 && values.at(refused) == 0) std::abort();
  }
  return 0;
}
