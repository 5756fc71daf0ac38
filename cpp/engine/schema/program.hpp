#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace windrow::engine {

/// Compiled formulas, from columns of doubles to columns of doubles. Any NaN is a missing value. Text is a double too,
/// its item code, so only equality and truth mean anything for it.
///
/// js/src/formula/graph.ts writes the code: the counts of inputs, constants and registers, then the constants, then
/// five numbers for each instruction: its `Op`, its target register and three operands. Operands number the inputs,
/// then the constants, then the registers; one that an `Op` does not use repeats the first.
///
/// All programs share one scratch area, so only one thread may run them.
class Program {
 public:
  enum class Op : std::uint8_t {
    /// Writes the next output. It has no target.
    kOutput,
    kAdd,
    kSubtract,
    kMultiply,
    kDivide,
    kLess,
    kLessOrEqual,
    kEqual,
    kNotEqual,
    /// `a ? b : c`
    kChoose,
    kCoalesce,
    kIsMissing,
    kRemainder,
    kPower,
    kLeast,
    kGreatest,
    kAtan2,
    kNegate,
    kAbs,
    kSqrt,
    kLog,
    kExp,
    kFloor,
    kCeil,
    kRound,
    kSin,
    kCos,
  };

  static constexpr std::size_t kMostRegisters = 4096;

  /// Takes any numbers, and gives nothing unless they are a program that is safe to run.
  static std::optional<Program> parse(std::span<const double> code);

  std::size_t inputs() const { return inputs_; }
  std::size_t outputs() const { return outputs_; }
  bool empty() const { return outputs_ == 0; }

  /// Each of `in` and `out` is a column of `rows` values, and no output overlaps an input.
  void run(const double* const* in, double* const* out, std::size_t rows) const noexcept;

  /// For one row, whose values lie side by side.
  void runRow(const double* row, double* out) const noexcept;

  /// The first input with a nonzero `isText` that an output depends on in this row, or -1. A branch that is not taken
  /// does not count. The caller flags the inputs that are read as numbers and held other text.
  int refusedInput(const double* row, const double* isText) const noexcept;

 private:
  struct Instruction {
    Op op;
    std::uint32_t target;
    std::array<std::uint32_t, 3> operands;
  };

  template <class Input, class Visit>
  void interpret(Input input, Visit visit) const;
  void runPairs(const double* const* in, double* const* out, std::size_t start, std::size_t rows) const;

  std::uint32_t inputs_ = 0;
  std::uint32_t outputs_ = 0;
  std::uint32_t firstRegister_ = 0;
  std::uint32_t registers_ = 0;
  /// Each is there twice, to fill a vector.
  std::vector<double> constants_;
  std::vector<Instruction> instructions_;
};

}  // namespace windrow::engine
