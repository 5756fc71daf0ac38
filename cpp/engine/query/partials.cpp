#include "engine/query/partials.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "engine/query/history_answers.hpp"

namespace windrow::engine {

namespace {

class PieceList {
 public:
  explicit PieceList(ByteWriter& out) : out_(out) {}

  void endPiece(std::size_t group) { words_.insert(words_.end(), {group, out_.size()}); }
  void finish() {
    for (const std::size_t word : words_) out_.u32(word);
    out_.u32(words_.size() / 2);
  }

 private:
  ByteWriter& out_;
  std::vector<std::size_t> words_;
};

enum WindowPieceKind : std::uint8_t { kOfAggregates, kOfStatistics };

class WindowPiece final : public WindowSource {
 public:
  WindowPiece(const Shared& shared, const WindowQuery& query, const RowLayout& layout, ByteReader& reader)
      : shared_(shared) {
    if (reader.u32() == kOfAggregates) {
      span_ = {reader.f64(), reader.f64()};
      row_.emplace(layout).load(reader);
      return;
    }
    contents_ = {reader.f64(), reader.u32() != 0};
    for (std::size_t i = 0; i < query.requests.size(); ++i) numbers_.push_back(reader.f64());
    for (const Request& request : query.requests) {
      if (!request.has(kIsList)) continue;
      listAt_.resize(query.requests.size());
      listAt_[&request - query.requests.data()] = numbers_.size();
      numbers_.push_back(reader.wholeNumber(0, UINT32_MAX));
      for (auto left = static_cast<std::size_t>(numbers_.back()); left > 0; --left) numbers_.push_back(reader.f64());
    }
  }

  Contents read(const WindowQuery& query, double* out) override {
    if (row_) return readRow(*row_, query.requests, shared_.secondsOf(span_, query.last), out);
    std::copy_n(numbers_.begin(), query.requests.size(), out);
    return contents_;
  }

  Span gather(const WindowQuery& /*query*/, Row& into) override {
    if (!row_) throw BadSnapshot{};
    into.join(*row_);
    return span_;
  }

  void writeList(const WindowQuery& query, const Request& request, ByteWriter& writer) override {
    if (row_) return request.field->part->writeList(row_->at(*request.field), request.parameter, writer);
    const double* list = &numbers_[listAt_[&request - query.requests.data()]];
    writer.f64s({list, static_cast<std::size_t>(*list) + 1});
  }

 private:
  const Shared& shared_;
  Span span_{};
  std::optional<Row> row_;
  Contents contents_;
  /// The statistics, and then each list.
  std::vector<double> numbers_;
  std::vector<std::size_t> listAt_;
};

/// All that a question may read: the grid of a series reaches beyond its range, and `over` further back.
Span reachOf(const HistoryView& view, const Question& question) {
  const Span range = view.rangeOf(question);
  if (question.spans == Question::kWhole) return range;
  constexpr double kLongestMonth = 31 * kDay;
  const double cell = question.every + question.everyMonths * kLongestMonth;
  // A change of offset can make a cell longer.
  const double slack = view.shared().zone.transitions.empty() ? 0 : std::min(kDay, question.over * cell) + cell;
  const double from = std::isnan(range.from) ? -kInfinity : std::min(range.from, view.now());
  return {from - (question.over + 1) * cell - slack, range.to + cell + slack};
}

/// Writes keys as one small history, with only the drawers that a question can tell apart.
struct Extractor {
  const HistoryView& view;
  HistoryView::Extent extent;
  bool keepsEachDrawer;
  /// Whether what lies outside the extent bears on what is in it.
  bool needsNeighbours;

  bool write(Histories keys, bool evenIfEmpty, ByteWriter& out) const {
    const Plan& plan = view.shared().plan;
    std::map<Partition, Row> drawers;
    const auto add = [&](Partition from, Partition to, bool apart) {
      Partition first = INT64_MAX;
      for (const History* key : keys) {
        if (const auto* piece = key->store().firstFrom(from)) first = std::min(first, piece->start);
      }
      for (const History* key : keys) {
        key->store().forEachIn(from, to, [&](const History::Store::Piece& piece) {
          const Partition start = view.timeline().drawerOf(apart ? piece.start : first).from;
          Row& row = drawers.try_emplace(start, plan.rows).first->second;
          keys.size() == 1 ? row.absorb(piece.aggregate) : row.join(piece.aggregate);
        });
      }
    };
    if (needsNeighbours) add(view.timeline().oldest(), extent.from, false);
    add(extent.from, extent.innerFrom, true);
    add(extent.innerFrom, extent.innerTo, keepsEachDrawer);
    add(extent.innerTo, extent.to, true);
    if (needsNeighbours) add(extent.to, INT64_MAX, false);
    if (keys.empty() || (drawers.empty() && !evenIfEmpty && plan.held.empty())) return false;

    if (keys[0]->state() != nullptr) {
      KeyState state = *keys[0]->state();
      keys[0]->store().forEachIn(INT64_MIN, view.timeline().oldest(), [&](const History::Store::Piece& piece) {
        state.noteDeparture(plan, piece.aggregate);
      });
      state.saveBefore(plan, out);
    }
    out.u32(drawers.size());
    for (const auto& [start, row] : drawers) {
      out.f64(static_cast<double>(start));
      row.save(out);
    }
    return true;
  }
};

}  // namespace

void writeWindowPieces(const Shared& shared, const Question& question, Windows windows, bool areWhole,
                       ByteWriter& out) {
  const std::vector<Request> requests = shared.plan.requestsFor(question.wanted);
  const WindowQuery query = windowQueryOf(shared, question, requests);
  const RowLayout layout = shared.plan.layoutFor(requests);
  WindowGroup together(shared, query, layout);
  std::vector<double> results(requests.size());
  PieceList pieces(out);
  for (std::size_t group = 0; group + question.hiddenGroups < question.groupsAmong(windows.keys.size()); ++group) {
    const std::span<WindowSource* const> keys = question.group(windows.keys, group);
    if (keys.empty()) continue;
    if (areWhole) {
      const Contents contents = keys[0]->read(query, results.data());
      if (question.skipsEmpty && contents.isEmpty()) continue;
      out.u32(kOfStatistics);
      out.f64(contents.events);
      out.u32(contents.hasShare ? 1 : 0);
      out.f64s(results);
      for (const Request& request : requests) {
        if (request.has(kIsList)) keys[0]->writeList(query, request, out);
      }
    } else {
      together.gather(keys, windows.keepEvents);
      if (question.skipsEmpty && Contents::of(together.row()).isEmpty()) continue;
      out.u32(kOfAggregates);
      out.f64(together.span().from);
      out.f64(together.span().to);
      together.row().save(out);
    }
    pieces.endPiece(group);
  }
  pieces.finish();
}

void writeHistoryPieces(const Shared& shared, const Question& question, Histories keys, ByteWriter& out) {
  const HistoryView view(shared, question.now);
  const RowLayout layout = shared.plan.layoutFor(shared.plan.requestsFor(question.wanted), question.withBounds);
  HistoryGroup all(view, layout);
  all.reset(keys);
  const Extractor extractor{view, view.extentOf(all.withDefault(reachOf(view, question))),
                            question.spans != Question::kWhole, layout.hasStretches || question.fillsPrevious};
  PieceList pieces(out);
  for (std::size_t group = 0; group < question.groupsAmong(keys.size()); ++group) {
    const Histories members = question.group(keys, group);
    // A stretch goes from one event of a key to the next.
    const std::size_t together = layout.hasStretches ? 1 : members.size();
    for (std::size_t i = 0; i < members.size(); i += together) {
      if (extractor.write(members.subspan(i, together), !question.skipsEmpty, out)) pieces.endPiece(group);
    }
  }
  pieces.finish();
}

bool answerOfPieces(Shared& shared, const Question& question, std::span<const std::byte> pieces, Series& blank,
                    ByteWriter& out) {
  ByteReader reader(pieces);
  reader.isPartial = true;
  const auto checkCount = [&](std::size_t keys) {
    ByteReader::expect(std::ranges::is_sorted(question.ends) &&
                       (question.ends.empty() || question.ends.back() == keys));
  };
  if (shared.plan.settings.isHistory()) {
    std::vector<std::unique_ptr<History>> owned;
    std::vector<History*> keys;
    while (!reader.atEnd()) {
      keys.push_back(owned.emplace_back(std::make_unique<History>(shared)).get());
      keys.back()->load(reader);
    }
    checkCount(keys.size());
    return answerOfHistories(shared, question, keys, out);
  }
  const std::vector<Request> requests = shared.plan.requestsFor(question.wanted);
  const RowLayout layout = shared.plan.layoutFor(requests);
  std::vector<std::unique_ptr<WindowPiece>> owned;
  std::vector<WindowSource*> keys;
  while (!reader.atEnd()) {
    keys.push_back(owned
                       .emplace_back(std::make_unique<WindowPiece>(shared, windowQueryOf(shared, question, requests),
                                                                   layout, reader))
                       .get());
  }
  checkCount(keys.size());
  answerOfWindows(shared, question, {keys}, static_cast<Window&>(blank), out);
  return true;
}

}  // namespace windrow::engine
