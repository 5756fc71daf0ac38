#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "engine/series/event_window.hpp"

namespace windrow::engine {

/// What the keys of one stream lend each other.
struct KeyWorkspace {
  explicit KeyWorkspace(Shared& owner) : shared(owner), borrowed(owner), blank(owner) {}

  Shared& shared;
  EventWindow borrowed;
  /// Never pushed to; it tells what a new window would need.
  EventWindow blank;
};

/// The window of one key. Most keys have few events, so up to `kFew` are kept as a bare list, and read by passing them
/// through a borrowed window. A key that has more gets an `EventWindow` of its own.
class KeyWindow final : public Window {
 public:
  explicit KeyWindow(KeyWorkspace& workspace) : workspace_(workspace) {}

  double roomFor(std::size_t events, bool ordered) const override;
  void push(const Events& events) override;
  void expire() override;
  bool empty() const override { return many_ ? many_->empty() : few_.empty() && !before_.exists(); }
  double emptyAfter(double newest) const override { return workspace_.blank.emptyAfter(newest); }
  double newest() const override;
  double deadline() const override;
  void save(Writer& writer) override;
  void load(Reader& reader) override;
  double length() override { return many_ ? many_->length() : static_cast<double>(few_.size()); }
  void read(std::span<const Request> requests, double* out) override { asEventWindow().read(requests, out); }

  /// Null while it has few events.
  EventWindow* own() const { return many_.get(); }
  /// It may be the borrowed one, which is good only until another key is read.
  EventWindow& asEventWindow();

 private:
  static constexpr std::size_t kFew = 16;

  const Settings& settings() const { return workspace_.shared.plan.settings; }
  bool staysFew(std::size_t more) const {
    return few_.size() + more <= kFew || (settings().size > 0 && settings().size <= kFew);
  }
  void pushFew(const Event& event);
  void evictFew(std::size_t count);
  void copyTo(EventWindow& window) const;

  KeyWorkspace& workspace_;
  std::vector<Event> few_;
  std::unique_ptr<EventWindow> many_;
  ValueBefore before_;
};

}  // namespace windrow::engine
