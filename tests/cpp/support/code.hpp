#pragma once

#include <cstddef>
#include <vector>

#include "engine/schema/program.hpp"

namespace windrow::test {

using Op = engine::Program::Op;

/// Writes the code of a `Program`. An operand is an input's index, or what `constant` or `apply` gave.
class Code {
 public:
  explicit Code(std::size_t inputs, const std::vector<double>& constants = {})
      : numbers_{static_cast<double>(inputs), static_cast<double>(constants.size()), 0} {
    numbers_.insert(numbers_.end(), constants.begin(), constants.end());
  }

  double constant(double index) const { return numbers_[0] + index; }

  double apply(Op op, double a, double b, double c = 0) {
    const double target = numbers_[2]++;
    numbers_.insert(numbers_.end(), {static_cast<double>(op), target, a, b, c});
    return numbers_[0] + numbers_[1] + target;
  }

  std::vector<double> withOutputs(const std::vector<double>& operands) const {
    std::vector<double> code = numbers_;
    for (const double it : operands) code.insert(code.end(), {static_cast<double>(Op::kOutput), 0, it, it, it});
    return code;
  }

 private:
  std::vector<double> numbers_;
};

}  // namespace windrow::test
