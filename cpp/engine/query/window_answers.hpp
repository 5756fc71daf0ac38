#pragma once

#include <span>

#include "engine/query/question.hpp"
#include "engine/series/series.hpp"

namespace windrow::engine {

/// The keys of a question to windows, in the order of their groups.
struct Windows {
  std::span<WindowSource* const> keys;
  /// Whether each is an `EventWindow`.
  bool keepEvents = false;
};

/// The events of some keys together.
class WindowGroup {
 public:
  WindowGroup(const Shared& shared, const WindowQuery& query, const RowLayout& layout);

  void gather(std::span<WindowSource* const> keys, bool keepEvents);
  const Row& row() const { return row_; }
  /// The time that the row stands for.
  Span span() const { return span_; }

 private:
  void cover(Span span);

  const Shared& shared_;
  const WindowQuery& query_;
  Row row_;
  Row one_;
  Span span_{};
  bool gathersEachApart_;
};

WindowQuery windowQueryOf(const Shared& shared, const Question& question, std::span<const Request> requests);

/// Writes the rows of the answer. `blank` is a window with no events.
void answerOfWindows(const Shared& shared, const Question& question, Windows windows, WindowSource& blank,
                     ByteWriter& out);

}  // namespace windrow::engine
