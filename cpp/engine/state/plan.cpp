#include "engine/state/plan.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace windrow::engine {
namespace {

std::size_t indexOf(Catalog catalog, std::string_view name) {
  return static_cast<std::size_t>(std::ranges::find(catalog, name, &Statistic::name) - catalog.begin());
}

/// The last few plans that were made, while they live.
constinit std::array<Plan*, 8> recentPlans{};

}  // namespace

SharedPlan::SharedPlan(const Settings& settings, Catalog catalog) {
  const auto found = std::ranges::find_if(
      recentPlans, [&](const Plan* it) { return it != nullptr && it->settings.isSameAs(settings); });
  plan_ = found != recentPlans.end() ? *found : new Plan(settings, catalog);
  if (plan_->owners_++ > 0) return;
  std::copy_backward(recentPlans.begin(), recentPlans.end() - 1, recentPlans.end());
  recentPlans[0] = plan_;
}

SharedPlan::~SharedPlan() {
  if (--plan_->owners_ > 0) return;
  std::replace(recentPlans.begin(), recentPlans.end(), plan_, static_cast<Plan*>(nullptr));
  delete plan_;
}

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
  for (std::size_t i = 0; i < wantedCount_; ++i) {
    const auto index = static_cast<std::size_t>(requests[i].statistic - catalog.data());
    everyStatistic |= std::uint64_t{1} << index;
    placeOf[index].result = static_cast<std::uint16_t>(i);
    for (std::size_t sharer = 0; sharer < catalog.size(); ++sharer) {
      if (catalog[sharer].accumulator != catalog[index].accumulator) continue;
      placeOf[sharer].column = static_cast<std::uint16_t>(requests[i].column);
    }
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
    list.push_back(
        {field.column, field.offset, field.part, &statistic, &settings, quantile, std::uint64_t{1} << index});
    for (std::size_t i = 0; (statistic.traits & kHasBuckets) != 0 && i < settings.buckets.size(); ++i) {
      list.push_back(list.back());
      list.back().quantile += 1;
    }
  }
  return list;
}

RowLayout Plan::layoutFor(std::span<const Request> asked, bool withFlat) const {
  RowLayout layout;
  for (const RowLayout::Field& field : rows.fields) {
    const bool isAsked = std::ranges::find(asked, field.part, &Request::part) != asked.end();
    if (isAsked || (withFlat && accumulators[field.column]->isFlat())) layout.add(field);
  }
  return layout;
}

}  // namespace windrow::engine
