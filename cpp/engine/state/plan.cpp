#include "engine/state/plan.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

namespace windrow::engine {
namespace {

std::size_t indexOf(Catalog catalog, std::string_view name) {
  return static_cast<std::size_t>(std::ranges::find(catalog, name, &Statistic::name) - catalog.begin());
}

}  // namespace

Plan::Plan(Settings chosen, Catalog catalog) : settings(std::move(chosen)), catalog_(catalog) {
  std::vector<Settings::Wanted> all = settings.wanted;
  const auto isWanted = [&](const Accumulator* accumulator) {
    return std::ranges::any_of(all, [&](const auto& it) { return catalog[it.statistic].accumulator == accumulator; });
  };
  const std::size_t sumIndex = indexOf(catalog, "sum");
  bool boundsSums = false;
  for (const Settings::Wanted& it : all) {
    traits_ |= catalog[it.statistic].traits;
    // A history bounds the sum of a part of a drawer by the drawer's extremes.
    boundsSums |= settings.isHistory() && it.statistic == sumIndex;
  }
  const bool needsExtremes = boundsSums || (settings.keepsEvents() && has(kIsClampedToExtremes));
  if (needsExtremes) {
    for (const char* name : {"min", "max"}) all.push_back({indexOf(catalog, name), 0});
  }
  for (const Statistic& statistic : catalog) {
    if (statistic.accumulator != nullptr && isWanted(statistic.accumulator)) place(*statistic.accumulator);
  }
  requests = requestsFor(all);
  wantedCount_ = requests.size() - (needsExtremes ? 2 : 0);
  for (const Request& request : requests) {
    const std::string_view name = request.statistic->name;
    if (name == "sum") sum = &request;
    if (name == "min") min = &request;
    if (name == "max") max = &request;
  }
  storesTimes = settings.followsTime() || has(kTakesTimes);
  hasEagerColumns = hasTrackers || settings.daba;
}

void Plan::place(const Accumulator& accumulator) {
  if (std::ranges::find(accumulators, &accumulator) != accumulators.end()) return;
  const RowLayout::Field field{parts_.emplace_back(accumulator.makePart(settings)).get(), rows.bytes,
                               accumulators.size()};
  accumulators.push_back(&accumulator);
  rows.add(field);
  if (accumulator.isFlat()) flatRows.add(field);
  hasTrackers |= !accumulator.isFlat();
}

std::vector<Request> Plan::requestsFor(std::span<const Settings::Wanted> chosen) const {
  std::vector<Request> list;
  list.reserve(chosen.size());
  for (const auto [index, quantile] : chosen) {
    const Statistic& statistic = catalog_[index];
    const auto found = std::ranges::find(accumulators, statistic.accumulator);
    const auto field = found != accumulators.end() ? rows.fields[found - accumulators.begin()] : RowLayout::Field{};
    list.push_back({statistic.readLog, field.column, field.offset, field.part, &statistic, &settings, quantile});
    for (std::size_t i = 0; (statistic.traits & kHasBuckets) != 0 && i < settings.buckets.size(); ++i) {
      list.push_back(list.back());
      list.back().quantile += 1;
    }
  }
  return list;
}

RowLayout Plan::layoutFor(std::span<const Request> asked) const {
  RowLayout layout;
  for (const RowLayout::Field& field : rows.fields) {
    if (std::ranges::find(asked, field.part, &Request::part) != asked.end()) layout.add(field);
  }
  return layout;
}

}  // namespace windrow::engine
