// Streams of many columns, made by formulas and counters, beside a model that keeps every record.
#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "engine/ingest/news.hpp"
#include "support/trade_model.hpp"

namespace windrow::test {
namespace {

using engine::Question;
using engine::Settings;
using engine::Stream;

void expectSameAsModel(Stream& stream, const TradeModel& model) {
  for (const Question& question : questionsFor(stream.settings(), model.now())) {
    for (const Groups& groups : {eachKey(), mixedGroups()}) {
      SCOPED_TRACE(testing::Message() << "at " << model.now() << ", spans " << question.spans << ", last "
                                      << question.last);
      const std::vector<AnswerRow> rows = ask(stream, question, groups);
      ASSERT_GE(rows.size(), groups.size());
      for (const AnswerRow& row : rows) {
        ASSERT_NO_FATAL_FAILURE(
            model.expectRow(row, question.wanted, model.behind(row, groups[row.group], question.last)));
      }
    }
  }
}

/// Long batches and single events, with now and then a snapshot in between, and a pause at the end.
void expectStreamFollows(const Settings& settings, const TradeMix& mix) {
  const std::vector<Trade> trades = randomTrades(500, mix);
  auto stream = std::make_unique<Stream>(settings, engine::catalog(), nowhere());
  TradeModel model(settings);
  Random random(1);
  for (std::span rest(trades); !rest.empty() && !testing::Test::HasFailure();) {
    const std::size_t count = std::min(1 + random.below(random.chance(0.6) ? 150 : 2), rest.size());
    pushTrades(*stream, rest.first(count));
    model.push(rest.first(count));
    rest = rest.subspan(count);
    // Loading packs the slots, so all must be in use for them to stay the same.
    if (liveSlots(*stream).size() == Trade::kKeys && random.chance(0.4)) stream = load(settings, save(*stream));
    expectSameAsModel(*stream, model);
  }
  model.advance(model.now() + 35);
  advance(*stream, model.now());
  expectSameAsModel(*stream, model);
  EXPECT_EQ(stream->shared().late, 0);
}

TEST(Columns, EachHaveTheirOwnStatisticsAndMissingValues) { forEachTradeShape({.hasTies = true}, expectStreamFollows); }

TEST(Columns, TakeLateEvents) { forEachTradeShape({.hasLate = true, .hasTies = true}, expectStreamFollows); }

TEST(Columns, HaveRisesAndHeldValuesOfTheirOwn) {
  forEachTradeShape({.hasTies = true, .hasRises = true, .hasHolds = true}, expectStreamFollows);
}

TEST(Columns, KeepAnEventWhoseReadingIsLate) {
  forEachTradeShape({.hasLate = true, .hasTies = true, .hasRises = true, .hasHolds = true}, expectStreamFollows);
}

TEST(Columns, MergeAsIfOneStreamHadSeenBoth) {
  forEachTradeShape({.hasLate = true}, [](const Settings& settings, const TradeMix& mix) {
    if (!canMerge(settings)) return;
    // A window of events takes a few of the other's as late ones, and is built again for more.
    for (const double theirShare : {0.03, 0.5}) {
      Stream ours(settings, engine::catalog(), nowhere());
      Stream theirs(settings, engine::catalog(), nowhere());
      TradeModel model(settings);
      Random random(2);
      for (const Trade& trade : randomTrades(400, mix)) {
        pushTrades(random.chance(theirShare) ? theirs : ours, {&trade, 1});
        model.push({&trade, 1});
      }
      const Snapshot before = save(theirs);
      merge(ours, theirs);
      expectSameAsModel(ours, model);
      EXPECT_TRUE(save(theirs) == before);
    }
  });
}

TEST(Columns, ShareAnAccumulatorOnlyWithinOneColumn) {
  Settings settings;
  settings.fields = settings.columns = 2;
  for (const int x : {1, 0, 1}) {
    for (const char* name : {"mean", "sum"}) settings.wanted.push_back({statisticNamed(name), 0, {x}});
  }
  const engine::Plan plan(settings, engine::catalog());
  // A count of missing values and a sum, for each column.
  EXPECT_EQ(plan.rows.fields.size(), 4U);
  EXPECT_EQ(plan.requests[0].field, plan.requests[5].field);
  EXPECT_NE(plan.requests[0].field, plan.requests[2].field);
}

TEST(Columns, AreRefusedPastTheLimitOrOutOfRange) {
  Settings settings;
  settings.wanted = {{statisticNamed("sum"), 0, {1}}};
  EXPECT_THROW(engine::Plan(settings, engine::catalog()), engine::BadMessage);
  settings.fields = settings.columns = engine::kMaxColumns + 1;
  EXPECT_THROW(engine::Plan(settings, engine::catalog()), engine::TooManyColumns);
}

TEST(Columns, AreAllKeptAtTheLimit) {
  Settings settings;
  settings.fields = settings.columns = engine::kMaxColumns;
  settings.columnProgram = Code(settings.fields).withOutputs(std::vector<double>(settings.columns, 1));
  settings.wanted = {{statisticNamed("sum"), 0, {engine::kMaxColumns - 1}}};
  Stream stream(settings, engine::catalog(), nowhere());
  for (int i = 1; i <= 20; ++i) push(stream, 0, {0, 0, static_cast<double>(i)});
  EXPECT_EQ(read(stream, 0), std::vector{210.0});
}

TEST(Columns, AreInEachStepWithWhatItsProgramMakesOfThem) {
  const TradeMix mix{.hasLate = true, .hasTies = true};
  Settings settings = tradeSettings({"", [](Settings& s) { s.duration = 30, s.step = 10, s.grace = 20; }}, mix);
  settings.reportsSteps = true;
  Code ratio(settings.wanted.size());
  settings.stepProgram = ratio.withOutputs({ratio.apply(Op::kDivide, 1, 0)});
  Bytes heard;
  engine::ByteWriter news = writerTo(heard);
  Stream stream(settings, engine::catalog(), news);
  TradeModel model(settings);
  const std::vector<Trade> trades = randomTrades(300, mix);
  pushTrades(stream, trades);
  model.push(trades);
  advance(stream, model.now() + 100);
  news.flush();

  double events = 0;
  double lastEnd = -kInfinity;
  for (engine::ByteReader reader(heard); !reader.atEnd();) {
    ASSERT_EQ(reader.f64(), static_cast<double>(engine::News::kStep));
    const AnswerRow row = readRow(reader, settings.wanted, settings.stepProgram);
    ASSERT_NO_FATAL_FAILURE(model.expectRow(row, settings.wanted, model.within(eachKey()[row.group], row.span)));
    ASSERT_EQ(row.results.back(), row.results[1] / row.results[0]);
    ASSERT_LE(std::exchange(lastEnd, row.span.to), row.span.to);
    events += row.events;
  }
  EXPECT_EQ(events, 3 * static_cast<double>(trades.size()));
}

TEST(Columns, DecayEachByItself) {
  const TradeMix mix{.hasLate = true, .hasTies = true, .hasRises = true};
  Settings settings = tradeSettings({"", [](Settings& s) { s.halfLife = 40, s.ddof = 0; }}, mix);
  auto stream = std::make_unique<Stream>(settings, engine::catalog(), nowhere());
  TradeModel model(settings);
  const std::vector<Trade> trades = randomTrades(400, mix);
  pushTrades(*stream, std::span(trades).first(300));
  stream = load(settings, save(*stream));
  pushTrades(*stream, std::span(trades).subspan(300));
  model.push(trades);

  for (const AnswerRow& row : ask(*stream, questionsFor(settings, 0)[0], eachKey())) {
    const auto records = model.within(eachKey()[row.group], {-kInfinity, kInfinity}).records;
    for (std::size_t i = 0; i < settings.wanted.size(); ++i) {
      const auto [x, y] = settings.wanted[i].inputs;
      long double weights = 0, xs = 0, ys = 0, products = 0;
      for (const TradeModel::Record& it : records) {
        const long double a = it.columns[x];
        const long double b = it.columns[y >= 0 ? y : x];
        if (std::isunordered(a, b)) continue;
        const long double weight = std::exp2((it.time - model.now()) / settings.halfLife);
        weights += weight, xs += weight * a, ys += weight * b, products += weight * a * b;
      }
      const std::string_view name = TradeModel::nameOf(settings.wanted[i]);
      const long double expected = name == "mean" ? xs / weights : products / weights - xs * ys / weights / weights;
      ASSERT_TRUE(isClose(row.results[i], static_cast<double>(expected), 1e-10, 1)) << name << " of " << x;
    }
  }
}

}  // namespace
}  // namespace windrow::test
