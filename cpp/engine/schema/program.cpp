#include "engine/schema/program.hpp"

#include <algorithm>
#include <bitset>
#include <cmath>
#include <limits>

#include "windrow/simd.hpp"

namespace windrow::engine {
namespace formulas {
namespace {

using Op = Program::Op;
using simd::F64x2;

constexpr double kNoValue = std::numeric_limits<double>::quiet_NaN();
constexpr std::size_t kHeaderLength = 3;
constexpr std::size_t kInstructionLength = 5;
constexpr std::size_t kMostOperands = std::size_t{1} << 24;
constexpr std::size_t kLongestBlock = 256;

/// Room for two rows of the largest program.
alignas(F64x2) std::array<double, 2 * Program::kMostRegisters> scratch;

bool isIndex(double x, std::size_t end) { return x >= 0 && x < static_cast<double>(end) && x == std::floor(x); }

bool isTrue(double x) { return std::abs(x) > 0; }

double comparison(bool holds, double a, double b) {
  return std::isunordered(a, b) ? kNoValue : static_cast<double>(holds);
}

/// JavaScript's: a half goes up.
double roundHalfUp(double x) {
  const double above = std::ceil(x);
  return above - 0.5 > x ? above - 1 : above;
}

double apply(Op op, double a, double b, double c) {
  switch (op) {
    case Op::kOutput:
      return a;
    case Op::kAdd:
      return a + b;
    case Op::kSubtract:
      return a - b;
    case Op::kMultiply:
      return a * b;
    case Op::kDivide:
      return b == 0 ? kNoValue : a / b;
    case Op::kLess:
      return comparison(a < b, a, b);
    case Op::kLessOrEqual:
      return comparison(a <= b, a, b);
    case Op::kEqual:
      return comparison(a == b, a, b);
    case Op::kNotEqual:
      return comparison(a != b, a, b);
    case Op::kChoose:
      return isTrue(a) ? b : c;
    case Op::kCoalesce:
      return std::isnan(a) ? b : a;
    case Op::kIsMissing:
      return static_cast<double>(std::isnan(a));
    case Op::kRemainder:
      return std::fmod(a, b);
    case Op::kPower:
      // pow makes 1 of NaN ** 0 and 1 ** NaN, and a negative power of 0 is a division by it.
      return std::isunordered(a, b) || (a == 0 && b < 0) ? kNoValue : std::pow(a, b);
    case Op::kLeast:
      return simd::minimum(a, b);
    case Op::kGreatest:
      return simd::maximum(a, b);
    case Op::kAtan2:
      return std::atan2(a, b);
    case Op::kNegate:
      return -a;
    case Op::kAbs:
      return std::abs(a);
    case Op::kSqrt:
      return std::sqrt(a);
    case Op::kLog:
      return std::log(a);
    case Op::kExp:
      return std::exp(a);
    case Op::kFloor:
      return std::floor(a);
    case Op::kCeil:
      return std::ceil(a);
    case Op::kRound:
      return roundHalfUp(a);
    case Op::kSin:
      return std::sin(a);
    case Op::kCos:
      return std::cos(a);
  }
  return kNoValue;
}

/// A column, or with a mask of 0 a constant.
struct Operand {
  const double* values;
  std::size_t mask;

  F64x2 operator[](std::size_t row) const { return simd::load(values + (row & mask)); }
};

F64x2 comparison(simd::Mask holds, F64x2 a, F64x2 b) {
  return simd::fromBits((holds & simd::bits(simd::both(1))) |
                        ((simd::isNaN(a) | simd::isNaN(b)) & simd::bits(simd::both(kNoValue))));
}

/// `rows` is even.
void applyToPairs(Op op, Operand a, Operand b, Operand c, double* to, std::size_t rows) {
  const auto each = [&](auto pairAt) {
    for (std::size_t i = 0; i < rows; i += 2) simd::store(to + i, pairAt(i));
  };
  switch (op) {
    case Op::kOutput:
      return each([&](std::size_t i) { return a[i]; });
    case Op::kAdd:
      return each([&](std::size_t i) { return a[i] + b[i]; });
    case Op::kSubtract:
      return each([&](std::size_t i) { return a[i] - b[i]; });
    case Op::kMultiply:
      return each([&](std::size_t i) { return a[i] * b[i]; });
    case Op::kDivide:
      return each([&](std::size_t i) { return simd::select(b[i] == F64x2{}, simd::both(kNoValue), a[i] / b[i]); });
    case Op::kLess:
      return each([&](std::size_t i) { return comparison(a[i] < b[i], a[i], b[i]); });
    case Op::kLessOrEqual:
      return each([&](std::size_t i) { return comparison(a[i] <= b[i], a[i], b[i]); });
    case Op::kEqual:
      return each([&](std::size_t i) { return comparison(a[i] == b[i], a[i], b[i]); });
    case Op::kChoose:
      return each([&](std::size_t i) { return simd::select(simd::abs(a[i]) > F64x2{}, b[i], c[i]); });
    case Op::kCoalesce:
      return each([&](std::size_t i) { return simd::select(simd::isNaN(a[i]), b[i], a[i]); });
    default:
      for (std::size_t i = 0; i < rows; ++i) to[i] = apply(op, a.values[i & a.mask], b.values[i & b.mask], 0);
  }
}

}  // namespace
}  // namespace formulas

std::optional<Program> Program::parse(std::span<const double> code) {
  using formulas::isIndex;
  using formulas::kHeaderLength;
  using formulas::kInstructionLength;
  if (code.size() < kHeaderLength || code.size() > formulas::kMostOperands ||
      !isIndex(code[0], formulas::kMostOperands) || !isIndex(code[1], code.size() - kHeaderLength + 1) ||
      !isIndex(code[2], kMostRegisters + 1)) {
    return std::nullopt;
  }
  Program program;
  const auto constants = static_cast<std::uint32_t>(code[1]);
  program.inputs_ = static_cast<std::uint32_t>(code[0]);
  program.firstRegister_ = program.inputs_ + constants;
  program.registers_ = static_cast<std::uint32_t>(code[2]);
  for (const double constant : code.subspan(kHeaderLength, constants)) {
    for (int lane = 0; lane < 2; ++lane) program.constants_.push_back(constant);
  }

  std::bitset<kMostRegisters> written;
  for (code = code.subspan(kHeaderLength + constants); !code.empty(); code = code.subspan(kInstructionLength)) {
    if (code.size() < kInstructionLength || !isIndex(code[0], static_cast<std::size_t>(Op::kCos) + 1)) {
      return std::nullopt;
    }
    Instruction instruction{static_cast<Op>(static_cast<int>(code[0])), 0, {}};
    for (std::size_t i = 0; i < instruction.operands.size(); ++i) {
      if (!isIndex(code[2 + i], program.firstRegister_ + program.registers_)) return std::nullopt;
      const auto operand = static_cast<std::uint32_t>(code[2 + i]);
      if (operand >= program.firstRegister_ && !written[operand - program.firstRegister_]) return std::nullopt;
      instruction.operands[i] = operand;
    }
    if (instruction.op == Op::kOutput) {
      instruction.target = program.outputs_++;
    } else {
      if (!isIndex(code[1], program.registers_)) return std::nullopt;
      instruction.target = static_cast<std::uint32_t>(code[1]);
      written[instruction.target] = true;
    }
    program.instructions_.push_back(instruction);
  }
  return program;
}

/// Runs one row. `visit` hears of each instruction and the value of its first operand, before its target is written.
template <class Input, class Visit>
void Program::interpret(Input input, Visit visit) const {
  const auto valueOf = [&](std::uint32_t operand) {
    if (operand < inputs_) return input(operand);
    return operand < firstRegister_ ? constants_[std::size_t{2} * (operand - inputs_)]
                                    : formulas::scratch[operand - firstRegister_];
  };
  for (const Instruction& instruction : instructions_) {
    const auto& [op, target, operands] = instruction;
    const double a = valueOf(operands[0]);
    visit(instruction, a);
    if (op == Op::kOutput) continue;
    formulas::scratch[target] =
        formulas::apply(op, a, valueOf(operands[1]), op == Op::kChoose ? valueOf(operands[2]) : 0);
  }
}

void Program::runPairs(const double* const* in, double* const* out, std::size_t start, std::size_t rows) const {
  const auto operandOf = [&](std::uint32_t operand) -> formulas::Operand {
    if (operand < inputs_) return {in[operand] + start, ~std::size_t{0}};
    if (operand < firstRegister_) return {&constants_[std::size_t{2} * (operand - inputs_)], 0};
    return {&formulas::scratch[(operand - firstRegister_) * rows], ~std::size_t{0}};
  };
  for (const auto& [op, target, operands] : instructions_) {
    double* to = op == Op::kOutput ? out[target] + start : &formulas::scratch[target * rows];
    formulas::applyToPairs(op, operandOf(operands[0]), operandOf(operands[1]), operandOf(operands[2]), to, rows);
  }
}

void Program::run(const double* const* in, double* const* out, std::size_t rows) const noexcept {
  std::size_t row = 0;
  while (rows - row >= 2) {
    const std::size_t fitting = formulas::scratch.size() / std::max<std::size_t>(registers_, 1);
    const std::size_t block = std::min({rows - row, fitting, formulas::kLongestBlock}) & ~std::size_t{1};
    runPairs(in, out, row, block);
    row += block;
  }
  if (row == rows) return;
  interpret([&](std::uint32_t input) { return in[input][row]; },
            [&](const Instruction& instruction, double a) {
              if (instruction.op == Op::kOutput) out[instruction.target][row] = a;
            });
}

void Program::runRow(const double* row, double* out) const noexcept {
  interpret([&](std::uint32_t input) { return row[input]; },
            [&](const Instruction& instruction, double a) {
              if (instruction.op == Op::kOutput) out[instruction.target] = a;
            });
}

int Program::refusedInput(const double* row, const double* isText) const noexcept {
  // One row fills at most half of the scratch area. The other half has the input that each register is spoiled by.
  double* spoiledBy = &formulas::scratch[kMostRegisters];
  const auto blame = [&](std::uint32_t operand) {
    if (operand < inputs_) return isText[operand] != 0 ? static_cast<int>(operand) : -1;
    return operand < firstRegister_ ? -1 : static_cast<int>(spoiledBy[operand - firstRegister_]);
  };
  int refused = -1;
  interpret([&](std::uint32_t input) { return row[input]; },
            [&](const Instruction& instruction, double a) {
              const auto& [op, target, operands] = instruction;
              int input = blame(operands[0]);
              if (op == Op::kOutput) {
                if (refused < 0) refused = input;
                return;
              }
              if (input < 0 && (op != Op::kCoalesce || std::isnan(a))) {
                input = blame(operands[op == Op::kChoose && !formulas::isTrue(a) ? 2 : 1]);
              }
              spoiledBy[target] = input;
            });
  return refused;
}

}  // namespace windrow::engine
