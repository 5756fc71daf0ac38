#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

#include "engine/state/statistic.hpp"

namespace windrow::engine {

struct Tally {
  double events = 0;
  /// Events whose value is not missing.
  double count = 0;
};

/// Which aggregates a row has, and where. A `Tally` comes first. All layouts of a plan agree on the offsets, so a row
/// can absorb one that has more fields.
struct RowLayout {
  struct Field {
    const Part* part;
    std::size_t offset;
    /// The index of its accumulator in the plan.
    std::size_t column;
  };

  std::vector<Field> fields;
  std::size_t bytes = sizeof(Tally);
  /// Whether any aggregate owns memory.
  bool hasSketches = false;

  void add(const Field& field);
  double allocatedBytes() const { return static_cast<double>(bytes) + 16; }

  /// What the sketches of `rows` rows may grow by over `events` events. It is generous, though not a proof.
  double sketchRoomFor(std::size_t events, double rows) const;

  /// Appends event i to the row whose `data()` is `rows[i]`, with one loop for each accumulator.
  void appendEach(std::byte* const* rows, const Events& events) const;
  void append(std::byte* row, const Events& events) const;
};

/// The aggregates of every statistic of a stream over some events, in one allocation. Rows let the generic algorithms
/// be compiled once for all lists of statistics.
class Row {
 public:
  explicit Row(const RowLayout& layout);
  Row(Row&& other) noexcept : layout_(other.layout_), data_(std::exchange(other.data_, nullptr)) {}
  Row& operator=(Row&& other) noexcept {
    std::swap(layout_, other.layout_);
    std::swap(data_, other.data_);
    return *this;
  }
  ~Row() {
    if (data_ != nullptr) release();
  }

  const RowLayout& layout() const { return *layout_; }
  /// It stays put when the row is moved.
  std::byte* data() { return data_; }
  const Tally& tally() const { return *std::launder(reinterpret_cast<const Tally*>(data_)); }
  const void* at(std::size_t offset) const { return data_ + offset; }
  const void* part(const Request& request) const { return at(request.offset); }
  double read(const Request& request, double seconds) const {
    return request.statistic->finalize(part(request), request, {tally().count, seconds});
  }

  void reset();
  void count(const Tally& more);
  void append(const Events& events) { layout_->append(data_, events); }
  void absorb(const Row& newer);
  /// `absorb` for another key's row.
  void join(const Row& peer);
  void shrink();
  void save(Writer& writer) const;
  /// Into an empty row.
  void load(Reader& reader);

 private:
  void construct();
  void destroy();
  void release();

  const RowLayout* layout_;
  std::byte* data_;
};

struct RowAggregation {
  using Value = Event;
  using Aggregate = Row;
  using Output = Tally;

  const RowLayout* layout;

  Row empty() const { return Row(*layout); }
  Row unit(const Event& event) const {
    Row row = empty();
    append(row, event);
    return row;
  }
  Row combine(const Row& a, const Row& b) const {
    Row row = empty();
    row.absorb(a);
    row.absorb(b);
    return row;
  }
  static Tally finalize(const Row& row) { return row.tally(); }

  static void reset(Row& into) { into.reset(); }
  static void absorb(Row& into, const Row& newer) { into.absorb(newer); }
  static void append(Row& into, const Event& event) { into.append(Events::of(event)); }
};

}  // namespace windrow::engine
