#include "engine/state/plan.hpp"

#include <algorithm>
#include <utility>

#include "engine/state/missing_values.hpp"

namespace windrow::engine {

namespace {

/// The last few plans that were made, while they live.
constinit std::array<Plan*, 8> recentPlans{};

void checkMessage(bool isSound) {
  if (!isSound) throw BadMessage{};
}

bool isAmong(int index, std::size_t count) { return index >= Inputs::kNone && index < static_cast<int>(count); }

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

Program parseProgram(std::span<const double> code, std::size_t inputs) {
  if (code.empty()) return {};
  std::optional<Program> program = Program::parse(code);
  if (!program || program->inputs() > inputs) throw BadMessage{};
  return std::move(*program);
}

Plan::Plan(Settings chosen, Catalog catalog)
    : settings(std::move(chosen)),
      readingProgram(parseProgram(settings.readingProgram, settings.fields)),
      columnProgram(parseProgram(settings.columnProgram, settings.fields + settings.counters.size())),
      stepProgram(parseProgram(settings.stepProgram, settings.wanted.size())),
      columns(settings.columns),
      sinceColumns(settings.counters.size(), Inputs::kNone),
      catalog_(catalog) {
  addColumns();
  if (settings.decays()) {
    addDecayed();
  } else {
    addFields();
  }
  findBasics();
  requests = requestsFor(settings.wanted);
  placeResults();
  hasEagerFollowers = hasTrackers || settings.daba;
}

const Statistic* Plan::find(std::string_view name, Statistic::Variant variant) const {
  const auto found =
      std::ranges::find_if(catalog_, [&](const Statistic& it) { return it.variant == variant && it.name == name; });
  return found != catalog_.end() ? &*found : nullptr;
}

const Statistic& Plan::variantFor(const Wanted& wanted) const {
  checkMessage(wanted.statistic < catalog_.size() && isAmong(wanted.counter, settings.counters.size()) &&
               isAmong(wanted.inputs.x, settings.columns) && isAmong(wanted.inputs.y, settings.columns));
  const Statistic& plain = catalog_[wanted.statistic];
  const Statistic* variant = nullptr;
  if (wanted.counter >= 0 && settings.spreadsRises()) variant = find(plain.name, Statistic::kOfRises);
  if (variant == nullptr && plain.has(kTakesTimes)) {
    if (wanted.inputs.y >= 0 || settings.keyed) {
      variant = find(plain.name, wanted.inputs.y >= 0 ? Statistic::kByColumn : Statistic::kByArrival);
    }
  }
  return variant != nullptr ? *variant : plain;
}

Plan::Resolved Plan::resolve(const Wanted& wanted) const {
  const Statistic& statistic = variantFor(wanted);
  Inputs inputs = wanted.inputs;
  if (statistic.variant == Statistic::kOfRises) inputs.y = sinceColumns[wanted.counter];
  if (statistic.variant == Statistic::kByArrival) inputs.y = arrivalColumn;
  checkMessage((inputs.x >= 0 || statistic.accumulator == nullptr) && (inputs.y >= 0 || !statistic.has(kTakesPairs)));
  return {&statistic, inputs, wanted.buckets};
}

void Plan::addColumns() {
  bool needsArrivals = false;
  std::vector<bool> isSpread(settings.counters.size());
  for (const Wanted& wanted : settings.wanted) {
    const Statistic& statistic = variantFor(wanted);
    traits_ |= statistic.traits;
    needsArrivals |= statistic.variant == Statistic::kByArrival;
    if (statistic.variant == Statistic::kOfRises) isSpread[wanted.counter] = true;
  }
  for (std::size_t i = 0; i < isSpread.size(); ++i) {
    if (isSpread[i]) sinceColumns[i] = static_cast<int>(columns++);
  }
  if (needsArrivals) arrivalColumn = static_cast<int>(columns++);

  const std::size_t readings = readingProgram.empty() ? settings.fields : readingProgram.outputs();
  for (const Settings::Counter& counter : settings.counters) {
    checkMessage(counter.reading >= 0 && isAmong(counter.reading, readings) && isAmong(counter.low, readings));
  }
  checkMessage(columnProgram.empty() ? settings.columns <= settings.fields
                                     : settings.columns == columnProgram.outputs());
  if (std::max(settings.fields, columns + readingProgram.outputs()) + settings.counters.size() > kMaxColumns) {
    throw TooManyColumns{};
  }

  storesTimes = settings.followsTime() || has(kTakesTimes) || columns == 0;
  takesTimes = storesTimes || !settings.counters.empty();
  derivesColumns = !columnProgram.empty() || !settings.counters.empty() || needsArrivals;
}

const Field* Plan::fieldOf(const Accumulator* accumulator, Inputs inputs, Accumulator::Buckets buckets) const {
  const auto found = std::ranges::find_if(rows.fields, [&](const Field& it) {
    return it.accumulator == accumulator && it.inputs == inputs && std::ranges::equal(it.buckets, buckets);
  });
  return found != rows.fields.end() ? &*found : nullptr;
}

void Plan::addFields() {
  std::vector<Resolved> needed;
  for (const Wanted& wanted : settings.wanted) {
    const Resolved it = needed.emplace_back(resolve(wanted));
    // A history bounds the sum of a part of a drawer by the drawer's extremes, and only a class of one value has
    // bounds.
    const bool boundsSum =
        settings.isHistory() && columnProgram.empty() && std::string_view("sum") == it.statistic->name;
    if (!boundsSum && !(settings.keepsEvents() && it.statistic->has(kIsClampedToExtremes))) continue;
    for (const char* name : {"min", "max"}) needed.push_back({find(name, Statistic::kPlain), {it.inputs.x}, {}});
  }
  for (int x = 0; x < static_cast<int>(settings.columns); ++x) {
    if (std::ranges::any_of(needed, [x](const Resolved& it) { return it.inputs.x == x; }))
      place(kMissingValues, {x}, {});
  }
  const auto precedes = [](const Resolved& a, const Resolved& b) {
    if (a.inputs != b.inputs) return a.inputs.x != b.inputs.x ? a.inputs.x < b.inputs.x : a.inputs.y < b.inputs.y;
    return std::ranges::lexicographical_compare(a.buckets, b.buckets);
  };
  for (const Statistic& statistic : catalog_) {
    while (statistic.accumulator != nullptr) {
      const Resolved* least = nullptr;
      for (const Resolved& it : needed) {
        if (it.statistic->accumulator == statistic.accumulator && (least == nullptr || precedes(it, *least)))
          least = &it;
      }
      if (least == nullptr) break;
      place(*statistic.accumulator, least->inputs, least->buckets);
      needed.erase(needed.begin() + (least - needed.data()));
    }
  }
}

void Plan::place(const Accumulator& accumulator, Inputs inputs, Accumulator::Buckets buckets) {
  if (fieldOf(&accumulator, inputs, buckets) != nullptr) return;
  const Part* part = parts_.emplace_back(accumulator.makePart(settings, buckets)).get();
  const Field field{part, rows.bytes, inputs, &accumulator, rows.fields.size(), buckets};
  rows.add(field);
  if (accumulator.isFlat()) flatRows.add(field);
  if (accumulator.stretch != Accumulator::kInstant) stretchRows.add(field);
  if (accumulator.stretch == Accumulator::kForward) held.push_back(field);
  if (accumulator.stretch == Accumulator::kBack) spread.push_back(field);
  hasTrackers |= !accumulator.isFlat();
}

void Plan::findBasics() {
  basics.resize(settings.columns);
  for (const Field& field : rows.fields) {
    Basics& of = basics[field.inputs.x];
    if (field.accumulator == &kMissingValues) of.missing = &field;
    for (const Statistic& statistic : catalog_) {
      if (statistic.accumulator != field.accumulator) continue;
      const std::string_view name = statistic.name;
      if (name == "sum") of.sum = &field;
      if (name == "min") of.min = &field;
      if (name == "max") of.max = &field;
      if (name == "last" && of.last == nullptr) of.last = &field;
      of.hasExactItems |= statistic.has(kTellsItemsApart);
    }
  }
}

void Plan::addDecayed() {
  for (const bool ofPairs : {false, true}) {
    for (const Wanted& wanted : settings.wanted) {
      const Inputs inputs{wanted.inputs.x, ofPairs ? wanted.inputs.y : Inputs::kNone};
      // A rate may be asked of any column that decays by time.
      const bool isNeeded = (wanted.inputs.y >= 0) == ofPairs || (!ofPairs && settings.halfLife > 0);
      if (isNeeded && std::ranges::find(decayed, inputs) == decayed.end()) decayed.push_back(inputs);
    }
  }
}

void Plan::placeResults() {
  for (const Request& request : requests) {
    if (request.inputs.x != 0 || request.stretches() || !columnProgram.empty() || hasTrackers) {
      everyStatistic = 0;
      return;
    }
    const auto index = static_cast<std::size_t>(request.statistic - catalog_.data());
    everyStatistic |= request.bit;
    placeOf[index].result = static_cast<std::uint16_t>(&request - requests.data());
    for (std::size_t sharer = 0; request.field != nullptr && sharer < catalog_.size(); ++sharer) {
      if (catalog_[sharer].accumulator != request.field->accumulator) continue;
      placeOf[sharer].field = static_cast<std::uint16_t>(request.field->index);
    }
  }
}

std::vector<Request> Plan::requestsFor(std::span<const Wanted> chosen) const {
  std::vector<Request> list;
  list.reserve(chosen.size());
  for (const Wanted& wanted : chosen) {
    const auto [statistic, inputs, buckets] = resolve(wanted);
    const Field* field = statistic->accumulator != nullptr ? fieldOf(statistic->accumulator, inputs, buckets) : nullptr;
    const Field* missing = inputs.x >= 0 ? basics[inputs.x].missing : nullptr;
    checkMessage(settings.decays() || (field == nullptr) == (statistic->accumulator == nullptr));
    list.push_back({statistic, field, missing, &settings, inputs, wanted.parameter,
                    std::uint64_t{1} << static_cast<std::size_t>(statistic - catalog_.data())});
  }
  return list;
}

RowLayout Plan::layoutFor(std::span<const Request> asked, bool withFlat) const {
  std::vector<bool> isAsked(rows.fields.size());
  for (const Request& request : asked) {
    for (const Field* field : {request.field, request.missing}) {
      if (field != nullptr) isAsked[field->index] = true;
    }
  }
  RowLayout layout;
  for (const Field& field : rows.fields) {
    if (isAsked[field.index] || (withFlat && field.accumulator->isFlat())) layout.add(field);
  }
  return layout;
}

}  // namespace windrow::engine
