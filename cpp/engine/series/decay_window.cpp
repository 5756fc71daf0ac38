#include "engine/series/decay_window.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace windrow::engine {

namespace {

/// By then a weight is lost in the rounding of any new one.
constexpr double kHalfLivesKept = 64;

template <class State>
using Doubles = std::array<double, sizeof(State) / sizeof(double)>;

template <class State>
void saveStates(const std::vector<State>& states, ByteWriter& writer) {
  for (const State& state : states) writer.f64s(std::bit_cast<Doubles<State>>(state));
}

template <class State>
void loadStates(std::vector<State>& states, ByteReader& reader) {
  for (State& state : states) {
    Doubles<State> doubles;
    for (double& x : doubles) x = reader.f64();
    state = std::bit_cast<State>(doubles);
  }
}

std::size_t countOfValues(const Plan& plan) {
  return static_cast<std::size_t>(std::ranges::count(plan.decayed, Inputs::kNone, &Inputs::y));
}

/// With no x, every event counts.
double valueOf(const Events& one, Inputs inputs) { return inputs.x >= 0 ? *one.column(inputs.x) : 1; }
Pair pairOf(const Events& one, Inputs inputs) { return {*one.column(inputs.x), *one.column(inputs.y)}; }

/// A snapshot has at least two columns, with the time after the first.
std::size_t storedColumns(const Plan& plan) { return std::max<std::size_t>(plan.columns, 2); }

}  // namespace

DecayWindow::DecayWindow(Shared& shared)
    : Window(shared),
      moments_(countOfValues(shared.plan)),
      pairs_(shared.plan.decayed.size() - moments_.size()),
      newest_(storedColumns(shared.plan)) {}

double DecayWindow::bytesFor(const Plan& plan) {
  return static_cast<double>(plan.decayed.size() * sizeof(DecayedPairs) + plan.columns * sizeof(double) + 96);
}

void DecayWindow::apply(const Events& one) {
  const DecayRule rule = decayRuleOf(settings());
  const Inputs* inputs = plan().decayed.data();
  for (DecayedMoments& moments : moments_) decay(rule, moments, valueOf(one, *inputs++), one.times[0]);
  for (DecayedPairs& pairs : pairs_) decay(rule, pairs, pairOf(one, *inputs++), one.times[0]);
}

bool DecayWindow::add(const Events& one) {
  const bool isByTime = settings().halfLife > 0;
  expire();
  // It would be forgotten at once.
  if (!hasEvents() && settings().keyed && leavesAt(one.times[0]) <= now()) return false;
  if (hasEvents() && isByTime && one.times[0] < newest_.time()) {
    apply(one);
  } else {
    if (hasEvents()) apply(newest_.view());
    newest_.assign(plan().columns, one);
    // A time that is not read may be anything, and must not reach a snapshot.
    if (!isByTime) newest_.time() = 0;
  }
  events_ += 1;
  return true;
}

bool DecayWindow::replaceLast(double value) {
  expire();
  newest_.cell(0) = value;
  return hasEvents();
}

double DecayWindow::leavesAt(double time) const {
  return settings().halfLife > 0 ? time + kHalfLivesKept * settings().halfLife : kInfinity;
}

void DecayWindow::expire() {
  if (!settings().keyed || !hasEvents() || leavesAt(newestTime()) > now()) return;
  std::ranges::fill(moments_, DecayedMoments{});
  std::ranges::fill(pairs_, DecayedPairs{});
  events_ = 0;
}

Contents DecayWindow::read(const WindowQuery& query, double* out) {
  const bool isKept = hasEvents() && (!settings().keyed || emptiesAt() > nowOf(query));
  const DecayRule rule = decayRuleOf(settings());
  const std::vector<Inputs>& all = plan().decayed;
  Decayed state;
  std::size_t inState = all.size();
  for (const Request& request : query.requests) {
    const auto index = static_cast<std::size_t>(std::ranges::find(all, request.inputs) - all.begin());
    if (isKept && index != inState && index < moments_.size()) {
      state.moments = moments_[index];
      decay(rule, state.moments, valueOf(newest_.view(), request.inputs), newest_.time());
      state.moments.fadeTo(rule, nowOf(query));
    } else if (isKept && index != inState && index < all.size()) {
      state.pairs = pairs_[index - moments_.size()];
      decay(rule, state.pairs, pairOf(newest_.view(), request.inputs), newest_.time());
    }
    inState = index;
    const bool isKnown = request.statistic->ofDecay != nullptr && index < all.size();
    *out++ = isKnown ? request.statistic->ofDecay(state, settings()) : kNaN;
  }
  return {isKept ? events_ : 0};
}

void DecayWindow::saveEvents(ByteWriter& writer) {
  for (const double x : {events_, newest_.cell(0), newest_.time()}) writer.f64(x);
  for (std::size_t i = 1; i < storedColumns(plan()); ++i) writer.f64(newest_.cell(i));
  saveStates(moments_, writer);
  saveStates(pairs_, writer);
}

void DecayWindow::loadEvents(ByteReader& reader) {
  events_ = reader.wholeNumber();
  newest_.cell(0) = reader.f64();
  const double time = newest_.time() = reader.f64();
  for (std::size_t i = 1; i < storedColumns(plan()); ++i) newest_.cell(i) = reader.f64();
  ByteReader::expect(!hasEvents() || settings().halfLife == 0 || (std::isfinite(time) && time <= now()));
  ByteReader::expect(!hasEvents() || !settings().keyed || emptiesAt() > now());
  loadStates(moments_, reader);
  loadStates(pairs_, reader);
}

}  // namespace windrow::engine
