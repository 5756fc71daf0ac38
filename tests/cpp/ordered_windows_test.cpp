// The first-in, first-out windows: TwoStacks, DabaLite and LazyTwoStacks.
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "support/peak_memory.hpp"
#include "support/probes.hpp"
#include "windrow/aggregations/sum.hpp"
#include "windrow/algorithms/daba_lite.hpp"
#include "windrow/algorithms/lazy_two_stacks.hpp"
#include "windrow/algorithms/two_stacks.hpp"

namespace windrow::test {
namespace {

/// Whether to push, in a walk that grows for `phase` steps, holds for as many, and then empties.
bool pushes(Random& random, std::size_t step, std::size_t phase, std::size_t size) {
  constexpr double kChances[] = {0.8, 0.5, 0.1};
  return size == 0 || random.chance(kChances[step / phase % 3]);
}

template <template <class> class Window>
void expectOrderIsKept() {
  for (const std::size_t phase : {3, 20, 200, 2500}) {
    Random random(phase);
    Window<Concatenation> window;
    std::string model;
    for (std::size_t step = 0; step < 10'000; ++step) {
      ASSERT_EQ(window.size(), model.size());
      ASSERT_EQ(window.query(), model) << "phase " << phase << ", step " << step;
      if (pushes(random, step, phase, model.size())) {
        model += randomLetter(random);
        window.push(model.back());
      } else {
        model.erase(0, 1);
        window.pop();
      }
    }
  }
}

template <template <class> class Window>
void expectNoTraceOfWhatLeft() {
  for (const double spike : {1e20, kInfinity, kNaN}) {
    Window<Sum> window;
    for (const double x : {0.1, spike, 1.0, 2.0}) window.push(x);
    window.pop();
    window.pop();
    EXPECT_EQ(window.query(), 3) << spike;
  }
}

TEST(TwoStacks, KeepsOperandsInOrderAsItGrowsAndShrinks) { expectOrderIsKept<TwoStacks>(); }
TEST(DabaLite, KeepsOperandsInOrderAsItGrowsAndShrinks) { expectOrderIsKept<DabaLite>(); }
TEST(TwoStacks, KeepsNoTraceOfAValueThatHasLeft) { expectNoTraceOfWhatLeft<TwoStacks>(); }
TEST(DabaLite, KeepsNoTraceOfAValueThatHasLeft) { expectNoTraceOfWhatLeft<DabaLite>(); }

TEST(TwoStacks, StartsAfreshWhenCleared) {
  TwoStacks<Concatenation> window;
  for (const char letter : {'a', 'b'}) window.push(letter);
  window.pop();
  window.push('c');
  window.clear();
  window.push('d');
  EXPECT_EQ(window.query(), "d");
}

TEST(TwoStacks, CombinesEachValueAtMostTwice) {
  std::size_t combines = 0;
  TwoStacks<CountedSum> window({&combines});
  for (std::size_t i = 0; i < 10'000; ++i) {
    window.push(i);
    if (window.size() > 700) window.pop();
  }
  EXPECT_LE(combines, 20'000U);
}

TEST(DabaLite, CombinesAtMostThriceToPushTwiceToPopAndOnceToRead) {
  for (const std::size_t phase : {5, 300, 20'000}) {
    Random random(phase);
    std::size_t combines = 0;
    DabaLite<CountedSum> window({&combines});
    for (std::size_t step = 0; step < 60'000; ++step) {
      const bool isPush = pushes(random, step, phase, window.size());
      isPush ? window.push(1) : window.pop();
      ASSERT_LE(std::exchange(combines, 0), isPush ? 3U : 2U);
      ASSERT_EQ(window.query(), window.size());
      ASSERT_LE(std::exchange(combines, 0), 1U);
    }
  }
}

TEST(DabaLite, GrowsWithoutCopyingWhatItHolds) {
  DabaLite<Sum> window;
  double most = 0;
  for (int i = 0; i < 200'000; ++i) most = std::max(most, PeakMemory::of([&] { window.push(1); }));
  EXPECT_LT(most, 64 << 10);
}

/// Unlike a string it stays small in a long window, and it too shows any operand that is out of place.
struct Span {
  Position from = 0;
  Position to = 0;
  bool isWhole = true;
};

struct Adjoining {
  using Value = Position;
  using Aggregate = Span;
  using Output = Span;

  std::size_t* combines;

  static Span empty() { return {}; }
  static Span unit(Position at) { return {at, at + 1}; }
  Span combine(const Span& a, const Span& b) const {
    ++*combines;
    if (a.to == 0 || b.to == 0) return a.to == 0 ? b : a;
    return {a.from, b.to, a.isWhole && b.isWhole && a.to == b.from};
  }
  static Span finalize(const Span& a) { return a; }
};

/// Each value is its own position, and only those in [head, tail) may be read.
struct Positions {
  Position head = 0;
  Position tail = 0;

  void append(const Adjoining& a, Span& into, Position at) const {
    windrow::append(a, into, at);
    into.isWhole = into.isWhole && head <= at && at < tail;
  }
  void appendAll(const Adjoining& a, Span& into, Position from, Position to) const {
    for (; from < to; ++from) append(a, into, from);
  }
  void suffixes(const Adjoining& a, Position from, Position to, Span* out) const {
    for (Span suffix; to > from; out[to - from] = suffix) {
      prepend(a, --to, suffix);
      suffix.isWhole = suffix.isWhole && head <= to && to < tail;
    }
  }
};

TEST(LazyTwoStacks, KeepsOperandsInOrderHoweverFarItsEndsMoveBetweenReads) {
  for (const std::size_t stride : {2, 4, 50, 1500, 9000}) {
    Random random(stride);
    std::size_t combines = 0;
    LazyTwoStacks<Adjoining> window({&combines});
    Positions source;
    const std::size_t phase = std::max<std::size_t>(30'000 / stride, 5);
    for (std::size_t step = 0; step < std::max<std::size_t>(6 * phase, 300); ++step) {
      if (pushes(random, step, phase, 1)) {
        source.tail += random.below(stride + 1);
      } else {
        source.head = std::min(source.tail, source.head + random.below(stride + 1));
      }
      const Span span = window.aggregate(source, source.head, source.tail);
      const bool isEmpty = source.head == source.tail;
      ASSERT_TRUE(span.isWhole && span.from == (isEmpty ? 0 : source.head) && span.to == (isEmpty ? 0 : source.tail))
          << "stride " << stride << ", step " << step;
    }
  }
}

TEST(LazyTwoStacks, CombinesAFewTimesForEachValueAtAnyLength) {
  for (const Position length : {1, 10, 4096, 4097, 50'000}) {
    std::size_t combines = 0;
    LazyTwoStacks<Adjoining> window({&combines});
    constexpr Position kValues = 150'000;
    for (Positions source; source.tail++ < kValues;) {
      source.head = source.tail - std::min(source.tail, length);
      window.aggregate(source, source.head, source.tail);
    }
    EXPECT_LE(combines, 6 * kValues) << length;
  }
}

}  // namespace
}  // namespace windrow::test
