#include "engine/state/plan.hpp"

#include <algorithm>
#include <string_view>

#include "engine/state/columns.hpp"

namespace windrow::engine {
namespace {

const Statistic& named(std::string_view name) {
  return *std::find_if(catalog().begin(), catalog().end(), [name](const Statistic& it) { return it.name == name; });
}

}  // namespace

Plan::Plan(const Settings& chosen) : settings(chosen) {
  requests.reserve(settings.wantedCount + 2);
  for (const auto& wanted : std::span(settings.wanted).first(settings.wantedCount)) {
    request(catalog()[wanted.statistic], wanted.quantile);
  }
  // A history bounds the sum of a part of a drawer by the drawer's extremes.
  const bool boundsSums = settings.isHistory() && find(named("sum")) != nullptr;
  if (boundsSums || (settings.keepsEvents() && has(kIsClampedToExtremes))) {
    request(named("min"), 0);
    request(named("max"), 0);
  }
  for (const Statistic& statistic : catalog()) {
    if (statistic.accumulator != nullptr) place(*statistic.accumulator);
  }
  sum = find(named("sum"));
  min = find(named("min"));
  max = find(named("max"));
  storesTimes = settings.followsTime() || has(kTakesTimes);
}

void Plan::request(const Statistic& statistic, double quantile) {
  const bool readsDaba = settings.daba && statistic.accumulator != nullptr && statistic.accumulator->isFlat;
  requests.push_back(
      {readsDaba ? &Columns::readFlat : statistic.readColumns, 0, 0, nullptr, &statistic, &settings, quantile});
  traits_ |= statistic.traits;
}

const Request* Plan::find(const Statistic& statistic) const {
  for (const Request& request : requests) {
    if (request.statistic == &statistic) return &request;
  }
  return nullptr;
}

void Plan::place(const Accumulator& accumulator) {
  const auto usesIt = [&](const Request& request) { return request.statistic->accumulator == &accumulator; };
  if (std::none_of(requests.begin(), requests.end(), usesIt)) return;
  for (const Accumulator* placed : accumulators) {
    if (placed == &accumulator) return;
  }
  const std::size_t offset = rows.bytes;
  const Part* part = nullptr;
  if (accumulator.isFlat || !settings.keepsEvents()) {
    part = rows.fields.emplace_back(RowLayout::Field{accumulator.makePart(settings), offset}).part.get();
    rows.bytes += part->bytes();
    rows.hasSketches |= !accumulator.isFlat;
  }
  for (Request& request : requests) {
    if (!usesIt(request)) continue;
    request.column = accumulators.size();
    request.offset = offset;
    request.part = part;
  }
  accumulators.push_back(&accumulator);
  hasEagerColumns |= settings.daba || !accumulator.isFlat;
}

}  // namespace windrow::engine
