// The calls that may run out of memory do so at each of their allocations in turn. They must change and leak nothing.
#include <gtest/gtest.h>

#include <cstddef>
#include <functional>
#include <new>

#include "support/trade_model.hpp"

namespace {

/// How many more allocations succeed.
std::size_t allocationsLeft = SIZE_MAX;

}  // namespace

// AddressSanitizer has its own forms that do not throw, so its checks stay whole. They have its `delete` too.
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  if (allocationsLeft == 0) throw std::bad_alloc();
  --allocationsLeft;
  return operator new(bytes, std::nothrow);
}

[[gnu::noinline]] void* operator new[](std::size_t bytes) {
  if (allocationsLeft == 0) throw std::bad_alloc();
  --allocationsLeft;
  return operator new[](bytes, std::nothrow);
}

namespace windrow::test {
namespace {

using engine::Question;
using engine::Settings;
using engine::Stream;

/// Fails the first allocation and all after it, then from the second, and so on until the call needs no more. Of a call
/// with hundreds, it passes over some. After each try it calls `check`, with whether the call threw.
void failEachAllocation(const std::function<void()>& call, const std::function<void(bool)>& check) {
  for (std::size_t allowed = 0; !testing::Test::HasFailure(); allowed += 1 + allowed / 32) {
    bool threw = false;
    allocationsLeft = allowed;
    try {
      call();
    } catch (const std::bad_alloc&) {
      threw = true;
    }
    const bool hadEnough = std::exchange(allocationsLeft, SIZE_MAX) > 0;
    SCOPED_TRACE(testing::Message() << "after " << allowed << " allocations");
    check(threw);
    if (hadEnough) return;
  }
}

constexpr TradeMix kEverything{.hasLate = true, .hasTies = true, .hasRises = true, .hasHolds = true};

std::unique_ptr<Stream> streamOf(const Settings& settings, std::span<const Trade> trades) {
  auto stream = std::make_unique<Stream>(settings, engine::catalog(), nowhere());
  pushTrades(*stream, trades);
  return stream;
}

/// A read may do without what only makes it quicker, and then must still be right.
TEST(OutOfMemory, FailsAQuestionOrAnswersItRightly) {
  forEachTradeShape(kEverything, [](const Settings& settings, const TradeMix& mix) {
    const std::vector<Trade> trades = randomTrades(200, mix);
    TradeModel model(settings);
    model.push(trades);
    const Groups groups{{0}, {1, 2}};
    const auto stream = streamOf(settings, trades);
    const Snapshot before = save(*stream);
    for (Question question : questionsFor(settings, model.now())) {
      const std::vector<engine::Slot> keys = select(groups, question);
      Bytes answer;
      const auto call = [&] { answer = written([&](engine::ByteWriter& out) { stream->ask(question, keys, out); }); };
      failEachAllocation(call, [&](bool threw) {
        if (threw) return;
        for (const AnswerRow& row : rowsIn(answer, question)) {
          model.expectRow(row, question.wanted, model.behind(row, groups[row.group], question.last));
        }
      });
      failEachAllocation([&] { stream->writePieces(question, keys, false, nowhere()); }, [](bool /*threw*/) {});
      EXPECT_TRUE(save(*stream) == before);
    }
  });
}

TEST(OutOfMemory, LeavesAStreamAsItWas) {
  forEachTradeShape(kEverything, [](const Settings& settings, const TradeMix& mix) {
    const auto stream = streamOf(settings, randomTrades(40, mix));
    const Snapshot before = save(*stream);
    const auto expectUnchanged = [&](bool /*threw*/) { EXPECT_TRUE(save(*stream) == before); };
    failEachAllocation([&] { stream->grant(100, false); }, expectUnchanged);
    failEachAllocation([&] { stream->prove(1000, 500); }, expectUnchanged);
    failEachAllocation([&] { stream->slots().longestIdle(kInfinity, 3); }, expectUnchanged);
    failEachAllocation([&] { stream->save(nowhere()); }, expectUnchanged);
    for (const bool keyed : {false, true}) {
      Settings own = settings;
      own.keyed = keyed;
      Stream rewound(own, engine::catalog(), nowhere());
      Feed(1, 0).pushInto(rewound, 20);
      const Snapshot full = save(rewound);
      failEachAllocation(
          [&] { rewound.rewind(); },
          [&](bool threw) { EXPECT_TRUE(threw ? save(rewound) == full : !rewound.slots()[0].hasEvents()); });
    }
  });
}

TEST(OutOfMemory, LeaksNothingOfAStreamThatIsBeingMadeOrLoaded) {
  forEachTradeShape(kEverything, [](const Settings& settings, const TradeMix& mix) {
    const Snapshot snapshot = save(*streamOf(settings, randomTrades(40, mix)));
    std::unique_ptr<Stream> loaded;
    failEachAllocation([&] { loaded = load(settings, snapshot); },
                       [&](bool threw) { EXPECT_TRUE(threw || save(*loaded) == snapshot); });
  });
}

}  // namespace
}  // namespace windrow::test
