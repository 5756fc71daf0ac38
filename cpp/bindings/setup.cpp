#include "bindings/boundary.hpp"
#include "bindings/expose.hpp"
#include "engine/base/heap.hpp"
#include "engine/statistics/catalog.hpp"

namespace windrow::bindings {
namespace {

using engine::catalog;
using engine::Settings;

/// One instance serves every constructor, and keeps the room for its lists, so that filling it in cannot fail.
std::uintptr_t blankSettings() {
  static Settings settings;
  Settings blank;
  blank.wanted.swap(settings.wanted);
  blank.buckets.swap(settings.buckets);
  settings = std::move(blank);
  settings.wanted.clear();
  settings.buckets.clear();
  settings.wanted.reserve(engine::kMaxStatistics);
  settings.buckets.reserve(engine::kMaxBuckets);
  return addressOf(&settings);
}

template <auto kField>
void set(Settings& settings, std::remove_reference_t<decltype(std::declval<Settings&>().*kField)> value) {
  settings.*kField = value;
}

std::uintptr_t exchangeAddress(std::size_t field) {
  const std::array<const void*, 6> fields{&exchange.values, &exchange.times,   &exchange.ys,
                                          &exchange.slots,  &exchange.results, &exchange.step};
  return addressOf(fields[field]);
}

}  // namespace

EMSCRIPTEN_BINDINGS(setup) {
  blankSettings();

  // clang-format off
  expose<+[] { return Exchange::kBatch; }>("batchSize");
  expose<&exchangeAddress>("exchangeAddress");
  expose<+[] { return engine::heap::used(); }>("usedBytes");
  expose<+[] { return catalog().size(); }>("statisticCount");
  expose<+[](std::size_t i) { return addressOf(catalog()[i].name); }>("statisticName");
  expose<+[](std::size_t i) { return catalog()[i].traits; }>("statisticTraits");
  expose<&blankSettings>("blankSettings");
  expose<+[](Settings& s, std::size_t statistic, double quantile) { s.want(statistic, quantile); }>("want");
  expose<+[](Settings& s, double edge) { s.buckets.push_back(edge); }>("addBucket");
  // clang-format on

  expose<&set<&Settings::keyed>>("set_keyed");
  expose<&set<&Settings::skipsNaN>>("set_skipsNaN");
  expose<&set<&Settings::ddof>>("set_ddof");
  expose<&set<&Settings::interpolation>>("set_interpolation");
  expose<&set<&Settings::accuracy>>("set_accuracy");
  expose<&set<&Settings::precision>>("set_precision");
  expose<&set<&Settings::size>>("set_size");
  expose<&set<&Settings::duration>>("set_duration");
  expose<&set<&Settings::ticks>>("set_ticks");
  expose<&set<&Settings::daba>>("set_daba");
  expose<&set<&Settings::eventLimit>>("set_eventLimit");
  expose<&set<&Settings::step>>("set_step");
  expose<&set<&Settings::grace>>("set_grace");
  expose<&set<&Settings::gap>>("set_gap");
  expose<&set<&Settings::ratesOverElapsed>>("set_ratesOverElapsed");
  expose<&set<&Settings::reportsSteps>>("set_reportsSteps");
  expose<&set<&Settings::partition>>("set_partition");
  expose<&set<&Settings::retain>>("set_retain");
  expose<&set<&Settings::drawers>>("set_drawers");
  expose<&set<&Settings::origin>>("set_origin");
  expose<&set<&Settings::alpha>>("set_alpha");
  expose<&set<&Settings::halfLife>>("set_halfLife");
  expose<&set<&Settings::adjust>>("set_adjust");
  expose<&set<&Settings::counter>>("set_counter");
  expose<&set<&Settings::staleAfter>>("set_staleAfter");
  expose<&set<&Settings::centered>>("set_centered");
  expose<&set<&Settings::closedLeft>>("set_closedLeft");
  expose<&set<&Settings::closedRight>>("set_closedRight");
  expose<&set<&Settings::minCount>>("set_minCount");
}

}  // namespace windrow::bindings
