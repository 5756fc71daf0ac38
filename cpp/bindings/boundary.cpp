#include "bindings/boundary.hpp"

#include <emscripten/bind.h>
#include <emscripten/em_js.h>

#include <new>
#include <stdexcept>
#include <string>

#include "engine/base/heap.hpp"
#include "engine/ingest/news.hpp"
#include "engine/query/question.hpp"
#include "engine/query/row_format.hpp"
#include "engine/statistics/catalog.hpp"

// clang-format off
EM_JS(void, windrowOnFailure, (int failure), { Module["onFailure"](failure); })
EM_JS(void, windrowOnBytes, (const std::byte* bytes, std::size_t count), { Module["onBytes"](bytes, count); })
EM_JS(void, windrowOnNews, (const std::byte* bytes, std::size_t count), { Module["onNews"](bytes, count); })
// clang-format on

// Embind prints the address of a type that is unbound. None is, and the C library's printer would add 2 KB.
extern "C" int siprintf(char* out, const char* /*format*/, ...) { return *out = 0; }  // NOLINT(cert-dcl50-cpp)

namespace windrow::bindings {

constinit Exchange exchange{};

engine::ByteWriter news([](std::span<const std::byte> bytes, void* /*context*/) {
  windrowOnNews(bytes.data(), bytes.size());
});

void sendBytes(std::span<const std::byte> bytes, void* /*context*/) { windrowOnBytes(bytes.data(), bytes.size()); }

[[gnu::noinline]] void reportCurrentException() {
  Failure failure = Failure::kInternal;
  try {
    throw;
  } catch (const std::bad_alloc&) {
    failure = Failure::kOutOfMemory;
  } catch (const std::length_error&) {
    failure = Failure::kOutOfMemory;
  } catch (const engine::TooManyEvents&) {
    failure = Failure::kTooManyEvents;
  } catch (const engine::TooManyColumns&) {
    failure = Failure::kTooManyColumns;
  } catch (const engine::TooManyRows&) {
    failure = Failure::kTooManyRows;
  } catch (const engine::BadSnapshot&) {
    failure = Failure::kBadSnapshot;
  } catch (const engine::InterleavedHolds&) {
    failure = Failure::kInterleavedHolds;
  } catch (...) {  // NOLINT(bugprone-empty-catch): it is reported below.
  }
  windrowOnFailure(static_cast<int>(failure));
}

EMSCRIPTEN_BINDINGS(boundary) {
  using emscripten::enum_;
  using emscripten::function;
  using engine::News;
  using engine::Question;
  using engine::RowColumn;

  enum_<Status>("Status")
      .value("cursor", Status::kCursor)
      .value("stride", Status::kStride)
      .value("timeOffset", Status::kTimeOffset)
      .value("slots", Status::kSlots)
      .value("slotCount", Status::kSlotCount)
      .value("taken", Status::kTaken);
  enum_<Failure>("Failure")
      .value("outOfMemory", Failure::kOutOfMemory)
      .value("tooManyEvents", Failure::kTooManyEvents)
      .value("tooManyColumns", Failure::kTooManyColumns)
      .value("tooManyRows", Failure::kTooManyRows)
      .value("badSnapshot", Failure::kBadSnapshot)
      .value("interleavedHolds", Failure::kInterleavedHolds);
  enum_<News>("News").value("step", News::kStep).value("drop", News::kDrop).value("forgotten", News::kForgotten);
  enum_<RowColumn>("RowColumn")
      .value("group", RowColumn::kGroup)
      .value("from", RowColumn::kFrom)
      .value("to", RowColumn::kTo)
      .value("exact", RowColumn::kExact)
      .value("events", RowColumn::kEvents)
      .value("level", RowColumn::kLevel)
      .value("results", RowColumn::kResults);
  enum_<Question::Spans>("Spans")
      .value("whole", Question::kWhole)
      .value("points", Question::kPoints)
      .value("grid", Question::kGrid)
      .value("drawers", Question::kDrawers);
  enum_<Question::Order::By>("OrderBy")
      .value("result", Question::Order::kResult)
      .value("rank", Question::Order::kRank)
      .value("time", Question::Order::kTime);
  enum_<engine::Trait>("Trait")
      .value("merges", engine::kMerges)
      .value("takesItems", engine::kTakesItems)
      .value("takesPairs", engine::kTakesPairs)
      .value("takesTimes", engine::kTakesTimes)
      .value("needsDuration", engine::kNeedsDuration)
      .value("isPercentile", engine::kIsPercentile)
      .value("isList", engine::kIsList)
      .value("tellsItemsApart", engine::kTellsItemsApart)
      .value("holdsLastValue", engine::kHoldsLastValue)
      .value("hasKernel", engine::kHasKernel)
      .value("hasBuckets", engine::kHasBuckets)
      .value("ofOneSeries", engine::kOfOneSeries)
      .value("fillsFromLast", engine::kFillsFromLast);

  // Each is an index in JavaScript's view of its type.
  function(
      "exchangeCells", +[] { return indexOf(exchange.cells.data()); });
  function(
      "exchangeSlots", +[] { return addressOf(exchange.slots.data()) / sizeof(engine::Slot); });
  function(
      "exchangeResults", +[] { return indexOf(exchange.results.data()); });
  function(
      "exchangeStatus", +[] { return indexOf(exchange.status.data()); });
  function(
      "missingValueWords", +[] { return addressOf(&engine::kMissingBits) / sizeof(std::uint32_t); });

  function("usedBytes", &engine::heap::used);
  function(
      "statisticCount", +[] { return engine::catalog().size(); });
  // Variants have none, since no caller asks for them.
  function(
      "statisticName(index)", +[](std::size_t i) {
        const engine::Statistic& statistic = engine::catalog()[i];
        return std::string(statistic.variant == engine::Statistic::kPlain ? statistic.name : "");
      });
  function(
      "statisticTraits(index)", +[](std::size_t i) { return engine::catalog()[i].traits; });
}

}  // namespace windrow::bindings
