#include "engine/stream/history_answers.hpp"

#include <array>
#include <bit>

namespace windrow::engine {

std::vector<const History*> historiesOf(Stream& stream, std::span<const Slot> slots) {
  std::vector<const History*> histories;
  histories.reserve(slots.size());
  for (const Slot slot : slots) histories.push_back(&static_cast<const History&>(stream.slots()[slot]));
  return histories;
}

void writeQueries(Stream& stream, const Groups& groups, std::span<const Request> requests, double now, TimeRange range,
                  Writer& writer) {
  HistoryView view(stream.shared(), now);
  view.narrowTo(requests);
  const std::vector<const History*> all = historiesOf(stream, groups.slots);
  const HistoryView::Extent extent = view.extentOf(view.withDefault(all, range));
  std::array<double, kMaxResults> results;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const Histories histories =
        Histories(all).subspan(groups[group].data() - groups.slots.data(), groups[group].size());
    const Coverage coverage = view.query(histories, extent, requests, results.data());
    writer.f64(HistoryView::hasEvents(histories, extent.from, extent.to) ? 1 : 0);
    for (const double x : std::bit_cast<std::array<double, sizeof coverage / sizeof(double)>>(coverage)) writer.f64(x);
    for (std::size_t i = 0; i < requests.size(); ++i) writer.f64(results[i]);
  }
}

}  // namespace windrow::engine
