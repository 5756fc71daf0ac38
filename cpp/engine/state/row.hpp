#pragma once

#include <cstddef>
#include <new>
#include <utility>
#include <vector>

#include "engine/state/statistic.hpp"

namespace windrow::engine {

/// Which aggregates a row has, and where. The number of its events comes first. All layouts of a plan agree on the
/// offsets, so a row can absorb one that has more fields.
struct RowLayout {
  std::vector<Field> fields;
  std::size_t bytes = sizeof(double);
  /// How many aggregates own memory.
  std::size_t sketches = 0;
  /// If so, a row may have something in it although it has no events.
  bool hasStretches = false;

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
  double events() const { return *reinterpret_cast<const double*>(data_); }

  template <class Aggregate = void>
  const Aggregate* at(const Field& field) const {
    return reinterpret_cast<const Aggregate*>(data_ + field.offset);
  }
  template <class Aggregate = void>
  Aggregate* at(const Field& field) {
    return reinterpret_cast<Aggregate*>(data_ + field.offset);
  }

  /// The values in a column, given its field of missing ones; with none, the events.
  double count(const Field* missing) const { return events() - (missing != nullptr ? *at<double>(*missing) : 0); }
  double read(const Request& request, double seconds) const {
    const void* part = request.field != nullptr ? at(*request.field) : nullptr;
    return request.statistic->finalize(part, request, {count(request.missing), seconds});
  }

  void reset();
  void addEvents(double more) { *reinterpret_cast<double*>(data_) += more; }
  void append(const Events& events) { layout_->append(data_, events); }
  // As `Part` has them.
  void absorb(const Row& newer);
  void join(const Row& peer);
  void import(const Row& newer, double sources);
  void shrink();

  void save(ByteWriter& writer) const;
  /// Into an empty row.
  void load(ByteReader& reader);

 private:
  void construct();
  void destroy();
  void release();

  const RowLayout* layout_;
  std::byte* data_;
};

struct RowAggregation {
  using Value = OwnedEvent;
  using Aggregate = Row;
  using Output = double;

  const RowLayout* layout;

  Row empty() const { return Row(*layout); }
  Row unit(const OwnedEvent& event) const {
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
  static double finalize(const Row& row) { return row.events(); }

  static void reset(Row& into) { into.reset(); }
  static void absorb(Row& into, const Row& newer) { into.absorb(newer); }
  static void append(Row& into, const OwnedEvent& event) { into.append(event.view()); }
};

}  // namespace windrow::engine
