#include <emscripten/bind.h>

#include "bindings/boundary.hpp"
#include "engine/base/heap.hpp"
#include "engine/statistics/catalog.hpp"

namespace windrow::bindings {
namespace {

using engine::catalog;
using engine::Settings;

/// One instance serves every constructor, and keeps the room for its lists, so that filling it in cannot fail.
Settings& blankSettings() {
  static Settings settings;
  Settings blank;
  blank.wanted.swap(settings.wanted);
  blank.buckets.swap(settings.buckets);
  settings = std::move(blank);
  settings.wanted.clear();
  settings.buckets.clear();
  settings.wanted.reserve(engine::kMaxStatistics);
  settings.buckets.reserve(engine::kMaxBuckets);
  return settings;
}

std::uintptr_t exchangeAddress(std::size_t field) {
  const std::array<const void*, 6> fields{&exchange.values, &exchange.times,   &exchange.ys,
                                          &exchange.slots,  &exchange.results, &exchange.step};
  return addressOf(fields[field]);
}

}  // namespace

EMSCRIPTEN_BINDINGS(setup) {
  using emscripten::function;
  blankSettings();

  // clang-format off
  function("batchSize", +[] { return Exchange::kBatch; });
  function("exchangeAddress", &exchangeAddress);
  function("usedBytes", &engine::heap::used);
  function("statisticCount", +[] { return catalog().size(); });
  function("statisticName", +[](std::size_t i) { return addressOf(catalog()[i].name); });
  function("statisticTraits", +[](std::size_t i) { return catalog()[i].traits; });
  function("blankSettings", &blankSettings, emscripten::return_value_policy::reference());
  // clang-format on

  emscripten::class_<Settings>("Settings")
      .function("want", &Settings::want)
      .function(
          "addBucket", +[](Settings& s, double edge) { s.buckets.push_back(edge); })
      .property("keyed", &Settings::keyed)
      .property("skipsNaN", &Settings::skipsNaN)
      .property("ddof", &Settings::ddof)
      .property("interpolation", &Settings::interpolation)
      .property("accuracy", &Settings::accuracy)
      .property("precision", &Settings::precision)
      .property("size", &Settings::size)
      .property("duration", &Settings::duration)
      .property("ticks", &Settings::ticks)
      .property("daba", &Settings::daba)
      .property("eventLimit", &Settings::eventLimit)
      .property("step", &Settings::step)
      .property("grace", &Settings::grace)
      .property("gap", &Settings::gap)
      .property("ratesOverElapsed", &Settings::ratesOverElapsed)
      .property("reportsSteps", &Settings::reportsSteps)
      .property("partition", &Settings::partition)
      .property("retain", &Settings::retain)
      .property("drawers", &Settings::drawers)
      .property("origin", &Settings::origin)
      .property("alpha", &Settings::alpha)
      .property("halfLife", &Settings::halfLife)
      .property("adjust", &Settings::adjust)
      .property("counter", &Settings::counter)
      .property("staleAfter", &Settings::staleAfter)
      .property("centered", &Settings::centered)
      .property("closedLeft", &Settings::closedLeft)
      .property("closedRight", &Settings::closedRight)
      .property("minCount", &Settings::minCount);
}

}  // namespace windrow::bindings
