// The end of a question, where rows are filtered and ranked; and a question that is put to several streams.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "support/trade_model.hpp"

namespace windrow::test {
namespace {

using engine::Question;
using engine::Settings;
using engine::Stream;

/// Enough groups that a small limit makes the answer let go of rows several times. Many are the same, and so tie.
Groups manyGroups(Random& random) {
  Groups groups(70);
  for (auto& group : groups) {
    for (engine::Slot key = 0; key < Trade::kKeys; ++key) {
      if (random.chance(0.25)) group.push_back(key);
    }
  }
  return groups;
}

/// Its results are a count, a sum, a maximum and a histogram; then a ratio, and whether that is below 100.
Question rankedQuestion(const Settings& settings, std::size_t groups, Random& random) {
  const std::vector<Question> all = questionsFor(settings, 1400);
  Question question = all[random.below(all.size())];
  const auto histogram = std::ranges::find(settings.wanted, "histogram", TradeModel::nameOf);
  question.wanted = {{statisticNamed("count"), 0, {kPrice}},
                     {statisticNamed("sum"), 0, {kAmount}},
                     {statisticNamed("max"), 0, {kPriceIfLarge}},
                     *histogram};
  Code code(4, {100});
  const double ratio = code.apply(Op::kDivide, 1, 0);
  question.program = code.withOutputs({ratio, code.apply(Op::kLess, ratio, code.constant(0))});
  for (std::size_t i = 0; i < 2 * groups; ++i) question.ranks.push_back(random.wholeBelow(4));
  for (std::size_t terms = random.below(4); terms > 0; --terms) {
    const auto by = static_cast<Question::Order::By>(random.below(3));
    question.order.push_back({by, random.below(by == Question::Order::kRank ? 2 : 5), random.chance(0.5)});
  }
  question.condition = std::array{-1, -1, 0, 5}[random.below(4)];
  question.limit = std::array{0.0, 1.0, 4.0, 20.0, kInfinity}[random.below(5)];
  question.skipsEmpty = random.chance(0.5);
  question.hiddenGroups = random.below(3);
  return question;
}

/// One stable sort for each term, from the last.
std::vector<AnswerRow> ranked(std::vector<AnswerRow> rows, const Question& question, std::size_t groups) {
  std::erase_if(rows, [&](const AnswerRow& row) {
    return row.group >= groups - question.hiddenGroups || (question.skipsEmpty && row.events == 0) ||
           (question.condition >= 0 && !(row.results[question.condition] > 0));
  });
  std::ranges::sort(rows, {}, [](const AnswerRow& row) { return std::tuple(row.span.to, row.span.from, row.group); });
  for (auto term = question.order.rbegin(); term != question.order.rend(); ++term) {
    std::ranges::stable_sort(rows, {}, [&](const AnswerRow& row) {
      double x = row.span.from;
      if (term->by == Question::Order::kResult) x = row.results[term->index];
      if (term->by == Question::Order::kRank) x = question.ranks[term->index * groups + row.group];
      return std::isnan(x) ? kInfinity : term->falls ? -x : x;
    });
  }
  rows.resize(static_cast<std::size_t>(std::min(question.limit, static_cast<double>(rows.size()))));
  return rows;
}

void expectSameRows(const std::vector<AnswerRow>& actual, const std::vector<AnswerRow>& expected, double tolerance) {
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const auto headerOf = [](const AnswerRow& it) { return std::tuple(it.group, it.span.from, it.span.to, it.events); };
    ASSERT_EQ(headerOf(actual[i]), headerOf(expected[i])) << "row " << i;
    ASSERT_EQ(actual[i].lists, expected[i].lists) << "row " << i;
    for (std::size_t k = 0; k < actual[i].results.size(); ++k) {
      ASSERT_TRUE(isClose(actual[i].results[k], expected[i].results[k], tolerance, 1))
          << "row " << i << ", result " << k;
    }
  }
}

TEST(Question, GivesTheRowsThatSortingAndFilteringAllWouldGive) {
  forEachTradeShape({.hasTies = true}, [](const Settings& settings, const TradeMix& mix) {
    const std::vector<Trade> trades = randomTrades(400, mix);
    Stream stream(settings, engine::catalog(), nowhere());
    TradeModel model(settings);
    pushTrades(stream, trades);
    model.push(trades);
    Random random(3);
    for (int round = 0; round < 20 && !testing::Test::HasFailure(); ++round) {
      SCOPED_TRACE(round);
      const Groups groups = manyGroups(random);
      const Question question = rankedQuestion(settings, groups.size(), random);
      Question plain = question;
      plain.order.clear();
      plain.condition = -1;
      plain.limit = kInfinity;
      plain.skipsEmpty = false;
      plain.hiddenGroups = 0;
      const std::vector<AnswerRow> rows = ask(stream, question, groups);
      expectSameRows(rows, ranked(ask(stream, plain, groups), question, groups.size()), 0);
      for (const AnswerRow& row : std::span(rows).first(std::min<std::size_t>(rows.size(), 5))) {
        model.expectRow(row, question.wanted, model.behind(row, groups[row.group], question.last));
        EXPECT_TRUE(isClose(row.results[4], row.results[0] > 0 ? row.results[1] / row.results[0] : kNaN));
      }
    }
  });
}

TEST(Question, IsRefusedIfItNamesWhatIsNotThere) {
  Stream stream(tradeSettings(kTradeShapes[1], {}), engine::catalog(), nowhere());
  const auto expectRefused = [&](void (*spoil)(Question&)) {
    Question question;
    question.wanted = {{statisticNamed("sum"), 0, {kPrice}}};
    spoil(question);
    EXPECT_THROW(stream.ask(question, eachKey()[0], nowhere()), engine::BadMessage);
  };
  expectRefused([](Question& it) { it.wanted[0].inputs.x = kId; });
  expectRefused([](Question& it) { it.wanted[0].inputs.x = kColumnCount; });
  expectRefused([](Question& it) { it.condition = 1; });
  expectRefused([](Question& it) { it.order = {{Question::Order::kResult, 1, false}}; });
  expectRefused([](Question& it) { it.order = {{Question::Order::kRank, 0, false}}; });
  expectRefused([](Question& it) { it.program = Code(2).withOutputs({1}); });
  expectRefused([](Question& it) { it.ends = {2}; });
}

/// Unless `byKey`, any shard may get any trade.
void expectShardsAnswerAsOne(const Settings& settings, const TradeMix& mix, bool byKey) {
  if (!byKey && !canMerge(settings)) return;
  Stream one(settings, engine::catalog(), nowhere());
  std::vector<std::unique_ptr<Stream>> shards(3);
  for (auto& shard : shards) shard = std::make_unique<Stream>(settings, engine::catalog(), nowhere());
  Random random(4);
  for (const Trade& trade : randomTrades(400, mix)) {
    pushTrades(one, {&trade, 1});
    pushTrades(*shards[byKey ? trade.key % shards.size() : random.below(shards.size())], {&trade, 1});
  }
  for (const Question& question : questionsFor(settings, one.shared().now)) {
    SCOPED_TRACE(testing::Message() << "spans " << question.spans << ", last " << question.last);
    expectSameRows(askShards(shards, question, mixedGroups(), false), ask(one, question, mixedGroups()), 1e-11);
    expectSameRows(askShards(shards, question, eachKey(), byKey), ask(one, question, eachKey()), 1e-11);
  }
  for (int round = 0; round < 5; ++round) {
    SCOPED_TRACE(round);
    const Groups groups = manyGroups(random);
    const Question question = rankedQuestion(settings, groups.size(), random);
    expectSameRows(askShards(shards, question, groups, false), ask(one, question, groups), 0);
  }
}

TEST(Pieces, OfShardsWithTheirOwnKeysGiveTheAnswerOfOneStream) {
  for (const bool hasLate : {false, true}) {
    forEachTradeShape(
        {.hasLate = hasLate, .hasRises = true, .hasHolds = true},
        [](const Settings& settings, const TradeMix& mix) { expectShardsAnswerAsOne(settings, mix, true); });
  }
}

TEST(Pieces, OfShardsThatShareKeysGiveTheAnswerOfOneStream) {
  forEachTradeShape({.hasLate = true}, [](const Settings& settings, const TradeMix& mix) {
    expectShardsAnswerAsOne(settings, mix, false);
  });
}

}  // namespace
}  // namespace windrow::test
