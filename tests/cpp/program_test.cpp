#include "engine/schema/program.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <random>
#include <vector>

namespace program_test {
namespace {

using windrow::engine::Program;
using Op = Program::Op;

constexpr double kNaN = NAN;
constexpr double kInfinity = INFINITY;

constexpr double code(Op op) { return static_cast<double>(op); }

Program parsed(const std::vector<double>& numbers) { return Program::parse(numbers).value(); }

/// One instruction on three inputs.
Program single(Op op) { return parsed({3, 0, 1, code(op), 0, 0, 1, 2, code(Op::kOutput), 0, 3, 3, 3}); }

double resultOf(Op op, double a, double b = 0, double c = 0) {
  const std::array row{a, b, c};
  double out = 0;
  single(op).runRow(row.data(), &out);
  return out;
}

bool same(double a, double b) { return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b); }

TEST(Program, IsEmptyByDefault) {
  const Program program;
  EXPECT_TRUE(program.empty());
  program.run(nullptr, nullptr, 7);
  EXPECT_EQ(program.refusedInput(nullptr, nullptr), -1);
}

TEST(Program, WhatIsWorkedOutFromAMissingValueIsMissing) {
  for (const Op op : {Op::kAdd, Op::kSubtract, Op::kMultiply, Op::kDivide, Op::kLess, Op::kLessOrEqual, Op::kEqual,
                      Op::kNotEqual, Op::kRemainder, Op::kPower, Op::kLeast, Op::kGreatest, Op::kAtan2}) {
    for (const double other : {0.0, 1.0, kInfinity}) {
      EXPECT_TRUE(std::isnan(resultOf(op, kNaN, other))) << code(op);
      EXPECT_TRUE(std::isnan(resultOf(op, other, kNaN))) << code(op);
    }
  }
  EXPECT_EQ(resultOf(Op::kChoose, kNaN, 1, 2), 2);
  EXPECT_EQ(resultOf(Op::kCoalesce, kNaN, 4), 4);
  EXPECT_EQ(resultOf(Op::kIsMissing, kNaN), 1);
}

TEST(Program, ADivisionByZeroIsMissing) {
  EXPECT_TRUE(std::isnan(resultOf(Op::kDivide, 1, 0)));
  EXPECT_TRUE(std::isnan(resultOf(Op::kDivide, 1, -0.0)));
  EXPECT_TRUE(std::isnan(resultOf(Op::kRemainder, 1, 0)));
  EXPECT_TRUE(std::isnan(resultOf(Op::kPower, 0, -1)));
}

TEST(Program, RoundsAsJavaScriptDoes) {
  EXPECT_EQ(resultOf(Op::kRound, 2.5), 3);
  EXPECT_EQ(resultOf(Op::kRound, -2.5), -2);
  EXPECT_EQ(resultOf(Op::kRound, 0.49999999999999994), 0);
  EXPECT_EQ(resultOf(Op::kRound, 4503599627370497.0), 4503599627370497.0);
}

TEST(Program, ColumnsGiveWhatSingleRowsGive) {
  const std::array values{0.0, -0.0, 1.0, -2.5, 3.0, 1e300, kNaN, kInfinity, -kInfinity, -3e-308};
  std::mt19937 random(5);
  for (int op = 1; op <= static_cast<int>(Op::kCos); ++op) {
    for (const std::size_t rows : {1, 2, 255, 771}) {
      std::array<std::vector<double>, 3> columns;
      for (auto& column : columns) {
        for (std::size_t i = 0; i < rows; ++i) column.push_back(values[random() % values.size()]);
      }
      std::vector<double> results(rows);
      const std::array<const double*, 3> in{columns[0].data(), columns[1].data(), columns[2].data()};
      double* out = results.data();
      single(static_cast<Op>(op)).run(in.data(), &out, rows);
      for (std::size_t i = 0; i < rows; ++i) {
        ASSERT_TRUE(same(results[i], resultOf(static_cast<Op>(op), in[0][i], in[1][i], in[2][i]))) << op << " " << i;
      }
    }
  }
}

TEST(Program, TheMostRegistersFit) {
  std::vector<double> numbers{1, 1, Program::kMostRegisters, 1};
  for (std::size_t i = 0; i < Program::kMostRegisters; ++i) {
    const auto target = static_cast<double>(i);
    numbers.insert(numbers.end(), {code(Op::kAdd), target, i == 0 ? 0 : target + 1, 1, 1});
  }
  const double last = Program::kMostRegisters + 1;
  numbers.insert(numbers.end(), {code(Op::kOutput), 0, last, last, last});
  const std::array<double, 5> column{1, 2, 3, 4, 5};
  std::array<double, 5> results{};
  const double* in = column.data();
  double* out = results.data();
  parsed(numbers).run(&in, &out, column.size());
  EXPECT_EQ(results, (std::array<double, 5>{4097, 4098, 4099, 4100, 4101}));
}

TEST(Program, AnOutputMayBeAnInputOrAConstant) {
  const Program program = parsed({1, 1, 0, 7, code(Op::kOutput), 0, 0, 0, 0, code(Op::kOutput), 0, 1, 1, 1});
  const std::array<double, 3> column{1, 2, 3};
  std::array<double, 3> copy{};
  std::array<double, 3> sevens{};
  const double* in = column.data();
  const std::array<double*, 2> out{copy.data(), sevens.data()};
  program.run(&in, out.data(), 3);
  EXPECT_EQ(copy, column);
  EXPECT_EQ(sevens, (std::array<double, 3>{7, 7, 7}));
}

TEST(Program, TextIsRefusedOnlyWhereItIsReached) {
  using Row = std::array<double, 3>;
  const auto refused = [](Op op, Row row, Row isText) { return single(op).refusedInput(row.data(), isText.data()); };
  EXPECT_EQ(refused(Op::kAdd, {1, kNaN, 0}, {0, 1, 0}), 1);
  EXPECT_EQ(refused(Op::kChoose, {1, 5, kNaN}, {0, 0, 1}), -1);
  EXPECT_EQ(refused(Op::kChoose, {0, 5, kNaN}, {0, 0, 1}), 2);
  EXPECT_EQ(refused(Op::kChoose, {kNaN, kNaN, 5}, {0, 1, 0}), -1);
  EXPECT_EQ(refused(Op::kCoalesce, {1, kNaN, 0}, {0, 1, 0}), -1);
  EXPECT_EQ(refused(Op::kCoalesce, {kNaN, kNaN, 0}, {0, 1, 0}), 1);
  EXPECT_EQ(refused(Op::kCoalesce, {kNaN, 1, 0}, {1, 0, 0}), 0);
}

TEST(Program, RefusesCodeThatIsNotSafeToRun) {
  const double add = code(Op::kAdd);
  for (const std::vector<double>& numbers : std::vector<std::vector<double>>{
           {},
           {1, 0},
           {-1, 0, 0},
           {0.5, 0, 0},
           {kNaN, 0, 0},
           {1, 1, 0},
           {1, 0, Program::kMostRegisters + 1},
           {1, 0, 1, add, 0, 0, 0},
           {1, 0, 1, code(Op::kCos) + 1, 0, 0, 0, 0},
           {1, 0, 1, add, 1, 0, 0, 0},
           {1, 0, 1, add, 0, 2, 0, 0},
           {1, 0, 1, add, 0, 1, 0, 0},
       }) {
    EXPECT_FALSE(Program::parse(numbers).has_value()) << ::testing::PrintToString(numbers);
  }
}

}  // namespace
}  // namespace program_test
