#pragma once

#include <utility>
#include <vector>

#include "engine/state/plan.hpp"
#include "engine/statistics/stretches.hpp"

namespace windrow::engine {

/// What a key remembers beside its events. Most plans need none of it.
struct KeyState {
  /// Of a field whose values hold.
  struct Held {
    /// The newest event that has left.
    Timed before = Holds::kNothing;
    Timed newest = Holds::kNothing;
  };

  struct LastReading {
    CounterReading base{kNaN};
    double time = -kInfinity;

    /// Moves on to a reading that is not late, and gives its rise. That is missing for the first, and after a stale
    /// one.
    double riseTo(CounterReading reading, double at, const CounterRule& rule, double staleAfter) {
      const double before = std::exchange(time, at);
      if (before == -kInfinity || at >= before + staleAfter) [[unlikely]] {
        base = reading;
        return missing();
      }
      return rule.advance(base, reading);
    }
  };

  static bool isNeededBy(const Plan& plan) {
    return plan.settings.clockByKey || !plan.settings.counters.empty() || !plan.held.empty();
  }
  static double bytesFor(const Plan& plan);

  explicit KeyState(const Plan& plan);

  void noteArrival(const Plan& plan, const Events& events) { note(plan, events, &Held::newest); }
  void noteDeparture(const Plan& plan, const Events& events);
  void noteDeparture(const Plan& plan, const Row& row);
  void absorb(const KeyState& other);

  /// Of a held field, which lie together among the plan's.
  const Timed& before(const Plan& plan, const Field& field) const {
    return held[field.index - plan.held[0].index].before;
  }
  /// When its last value stops holding, or -Infinity.
  double endOfHolds(const Plan& plan) const;
  /// The time of its last reading of a counter, or -Infinity.
  double lastCounted() const;
  /// The same, or of a value that holds.
  double lastHeard() const;

  // A snapshot has some of it before the series, and some after.
  void saveBefore(const Plan& plan, ByteWriter& writer) const;
  void saveAfter(ByteWriter& writer) const;
  void loadBefore(const Plan& plan, ByteReader& reader);
  void loadAfter(ByteReader& reader);

  /// Under `clockByKey`.
  double now = -kInfinity;
  double firstEvent = kInfinity;
  /// These follow the plan's `held`, its counters, and in a window of panes its `spread`.
  std::vector<Held> held;
  std::vector<LastReading> readings;
  /// The shares of steps that had closed before their rise was known.
  std::vector<Sum::Aggregate> unreported;

 private:
  void note(const Plan& plan, const Events& events, Timed Held::*which);
};

/// Keeps the later of two events, or on a tie the one offered.
inline void keepLater(Timed& kept, const Timed& offered) {
  if (offered.time >= kept.time) kept = offered;
}

}  // namespace windrow::engine
