#include "engine/state/followers.hpp"

#include <utility>

#include "engine/state/daba_follower.hpp"
#include "engine/state/stacks_follower.hpp"

namespace windrow::engine {

void Followers::make(const Plan& plan, Accumulator::Kind upTo, bool daba) {
  auto made = std::make_unique<std::unique_ptr<Follower>[]>(plan.rows.fields.size());
  for (const Field& field : plan.rows.fields) {
    if (field.accumulator->kind > upTo) continue;
    if (!field.accumulator->isFlat()) {
      made[field.index] = field.accumulator->makeFollower(plan.settings, field.buckets);
    } else {
      made[field.index] = daba ? makeDabaFollower(field) : std::make_unique<StacksFollower>(field);
    }
  }
  followers_ = std::move(made);
}

void Followers::restartFlat(const Plan& plan) {
  Followers fresh;
  fresh.make(plan, Accumulator::kFlat, plan.settings.daba);
  for (std::size_t i = 0; i < plan.flatRows.fields.size(); ++i) followers_[i] = std::move(fresh.followers_[i]);
}

double Followers::roomFor(const Plan& plan, std::size_t more) const {
  double bytes = 0;
  for (std::size_t i = 0; i < plan.rows.fields.size(); ++i) bytes += followers_[i]->roomFor(more);
  return bytes;
}

void Followers::insert(const Plan& plan, const Events& events) const {
  forEachTracker(plan, [&](Follower& tracker, Inputs inputs) { tracker.insert(events.samples(inputs)); });
}

void Followers::evict(const Plan& plan, const Events& events) const {
  forEachTracker(plan, [&](Follower& tracker, Inputs inputs) { tracker.evict(events.samples(inputs)); });
}

void Cursor::follow(const Plan& plan, const EventLog& log, double start) {
  const bool hasLostTrack = !followers || head < log.head() || (head > log.head() && log.timeAt(head - 1) > start);
  const Position first = log.firstLaterThan(start, hasLostTrack ? log.head() : head);
  if (hasLostTrack || first > tail) {
    followers.make(plan, Accumulator::kSmall, false);
    head = tail = first;
  }
  if (plan.hasTrackers) {
    log.forEachRun(tail, log.tail(), [&](const Events& run) { followers.insert(plan, run); });
    log.forEachRun(head, first, [&](const Events& run) { followers.evict(plan, run); });
  }
  head = first;
  tail = log.tail();
}

void Cursor::leaveNewest(const Plan& plan, const EventLog& log) {
  if (tail == log.tail() && head != tail) followers.evict(plan, log.at(--tail));
}

}  // namespace windrow::engine
