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
void saveState(const State* state, Writer& writer) {
  if (state == nullptr) return;
  for (const double x : std::bit_cast<Doubles<State>>(*state)) writer.f64(x);
}

template <class State>
void loadState(State* state, Reader& reader) {
  if (state == nullptr) return;
  Doubles<State> doubles;
  for (double& x : doubles) x = reader.f64();
  *state = std::bit_cast<State>(doubles);
}

}  // namespace

DecayWindow::DecayWindow(Shared& shared) : shared_(shared) {
  const auto isOfValues = [](const Request& request) { return (request.statistic->traits & kTakesPairs) == 0; };
  // A rate may be asked of any window that decays by time.
  if (settings().halfLife > 0 || std::ranges::any_of(shared.plan.wanted(), isOfValues)) {
    moments_ = std::make_unique<DecayedMoments>();
  }
  if (shared.plan.has(kTakesPairs)) pairs_ = std::make_unique<DecayedPairs>();
}

void DecayWindow::apply(const Event& event, DecayedMoments* moments, DecayedPairs* pairs) const {
  const DecayRule rule = decayRuleOf(settings());
  if (moments != nullptr) decay(rule, *moments, event.value, event.time);
  if (pairs != nullptr) decay(rule, *pairs, {event.value, event.y}, event.time);
}

bool DecayWindow::add(const Event& given) {
  // The fields that are not read may be anything, and must not reach a snapshot.
  const Event event{given.value, settings().halfLife > 0 ? given.time : 0, pairs_ ? given.y : 0};
  expire();
  // It would be forgotten at once.
  if (empty() && settings().keyed && emptyAfter(event.time) <= shared_.now) return false;
  if (empty()) {
    newest_ = event;
  } else if (settings().halfLife > 0 && event.time < newest_.time) {
    apply(event, moments_.get(), pairs_.get());
  } else {
    apply(std::exchange(newest_, event), moments_.get(), pairs_.get());
  }
  events_ += 1;
  return true;
}

bool DecayWindow::replaceLast(double value) {
  expire();
  newest_.value = value;
  return !empty();
}

double DecayWindow::emptyAfter(double newest) const {
  return settings().halfLife > 0 ? newest + kHalfLivesKept * settings().halfLife : kInfinity;
}

void DecayWindow::expire() {
  if (!settings().keyed || empty() || emptyAt() > shared_.now) return;
  if (moments_) *moments_ = {};
  if (pairs_) *pairs_ = {};
  events_ = 0;
}

double DecayWindow::read(const Question& question, double* out) {
  Decayed all;
  const bool hasEvents = !empty() && (!settings().keyed || emptyAt() > question.now);
  if (hasEvents) {
    if (moments_) all.moments = *moments_;
    if (pairs_) all.pairs = *pairs_;
    apply(newest_, moments_ ? &all.moments : nullptr, pairs_ ? &all.pairs : nullptr);
    all.moments.fadeTo(decayRuleOf(settings()), question.now);
  }
  for (const Request& request : question.requests) {
    *out++ = request.statistic->ofDecay != nullptr ? request.statistic->ofDecay(all, settings()) : kNaN;
  }
  return hasEvents ? events_ : 0;
}

void DecayWindow::save(Writer& writer) {
  for (const double x : {events_, newest_.value, newest_.time, newest_.y}) writer.f64(x);
  saveState(moments_.get(), writer);
  saveState(pairs_.get(), writer);
}

void DecayWindow::load(Reader& reader) {
  events_ = reader.wholeNumber();
  newest_ = {reader.f64(), reader.f64(), reader.f64()};
  Reader::expect(empty() || settings().halfLife == 0 || (std::isfinite(newest_.time) && newest_.time <= shared_.now));
  Reader::expect(empty() || !settings().keyed || emptyAt() > shared_.now);
  loadState(moments_.get(), reader);
  loadState(pairs_.get(), reader);
}

}  // namespace windrow::engine
