#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/schema/settings.hpp"

namespace windrow::engine {

/// The most rows that an answer may have.
inline constexpr double kMostRows = 5'000'000;

/// What is asked of some keys. Every question goes one way: the caller selects the keys and groups them; each group's
/// aggregates are gathered and merged; its statistics are finalized, and run through the program; and the rows are
/// filtered and ranked. A shard stops after the gathering, and sends what it has.
struct Question {
  /// The spans of a history that each get a row.
  enum Spans { kWhole, kPoints, kGrid, kDrawers };

  struct Order {
    enum By { kResult, kRank, kTime };

    By by;
    /// Among the statistics and then the program's outputs, or among the lists of `ranks`.
    std::size_t index;
    bool falls;
  };

  std::vector<Wanted> wanted;
  /// The code of a `Program` from those statistics to further results.
  std::vector<double> program;
  /// NaN is last either way. Ties go by time, and then by group.
  std::vector<Order> order;
  /// Lists with a number for each group, to order by.
  std::vector<double> ranks;
  /// Where each group ends among the keys. If there are none, each key is a group.
  std::vector<std::uint32_t> ends;
  /// So many groups at the end get no rows, and only bear on the default range and on exactness.
  std::size_t hiddenGroups = 0;

  /// It may be later than the stream's, and moves nothing.
  double now = -kInfinity;
  /// How much of the past to read, unless it is 0.
  double last = 0;
  /// See `WindowQuery`.
  bool endsBeforeNow = false;

  /// Whether a row needs events, or a share of a stretch.
  bool skipsEmpty = false;
  /// The result that must be true of a row, or -1.
  int condition = -1;
  double limit = kInfinity;

  // The rest is for histories. A length is in months, unless those are 0, and an origin is a wall time.

  /// A `from` of NaN asks for the last `retain`, from the oldest drawer in it that has events.
  double from = kNaN;
  double to = kInfinity;
  /// In place of those: the cell of this length that is `ago` before the one that holds `now`.
  double period = 0;
  double periodMonths = 0;
  double periodOrigin = 0;
  double ago = 0;
  /// Asks as if `now` were this much earlier.
  double shift = 0;
  double shiftMonths = 0;
  bool withBounds = false;

  int spans = kWhole;
  double points = 200;
  double every = 0;
  double everyMonths = 0;
  double origin = 0;
  /// How many cells of `every` each row covers.
  double over = 1;
  /// How many of each group's latest spans to give.
  double latest = kInfinity;
  /// Whether `points` widen with age.
  bool byAge = false;
  /// Whether rows are whole cells, and by default start at that of the oldest event.
  bool byCalendar = false;
  /// Without `skipsEmpty`: whether a group needs something in the range, or a value to fill it with.
  bool skipsEmptyGroups = false;
  bool fillsPrevious = false;

  /// The fields that JavaScript sets by name.
  template <class Visit>
  static void forEachField(const Visit& visit) {
    visit("hiddenGroups", &Question::hiddenGroups);
    visit("condition", &Question::condition);
    visit("limit", &Question::limit);
    visit("skipsEmpty", &Question::skipsEmpty);
    visit("now", &Question::now);
    visit("last", &Question::last);
    visit("endsBeforeNow", &Question::endsBeforeNow);
    visit("from", &Question::from);
    visit("to", &Question::to);
    visit("period", &Question::period);
    visit("periodMonths", &Question::periodMonths);
    visit("periodOrigin", &Question::periodOrigin);
    visit("ago", &Question::ago);
    visit("shift", &Question::shift);
    visit("shiftMonths", &Question::shiftMonths);
    visit("withBounds", &Question::withBounds);
    visit("spans", &Question::spans);
    visit("points", &Question::points);
    visit("byAge", &Question::byAge);
    visit("every", &Question::every);
    visit("everyMonths", &Question::everyMonths);
    visit("origin", &Question::origin);
    visit("over", &Question::over);
    visit("byCalendar", &Question::byCalendar);
    visit("latest", &Question::latest);
    visit("skipsEmptyGroups", &Question::skipsEmptyGroups);
    visit("fillsPrevious", &Question::fillsPrevious);
  }

  std::size_t groupsAmong(std::size_t keys) const { return ends.empty() ? keys : ends.size(); }

  template <class Key>
  std::span<Key> group(std::span<Key> keys, std::size_t index) const {
    if (ends.empty()) return keys.subspan(index, 1);
    const std::size_t first = index > 0 ? ends[index - 1] : 0;
    return keys.subspan(first, ends[index] - first);
  }
};

}  // namespace windrow::engine
