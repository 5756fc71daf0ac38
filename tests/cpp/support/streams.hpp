#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include "engine/ingest/columns.hpp"
#include "engine/query/row_format.hpp"
#include "engine/stream/stream.hpp"
#include "random.hpp"
#include "shapes.hpp"

/// Drives the engine as the TypeScript side does, for the tests and the fuzzer.
namespace windrow::test {

using Bytes = std::vector<std::byte>;

/// A stream of more than two fields gets the value and the y in turns.
using Event = engine::Sample;

/// For what a test does not read, such as most streams' news.
inline engine::ByteWriter& nowhere() {
  static engine::ByteWriter writer([](std::span<const std::byte> /*bytes*/, void* /*context*/) {});
  return writer;
}

/// A writer that adds to these bytes.
inline engine::ByteWriter writerTo(Bytes& bytes) {
  return engine::ByteWriter(
      [](std::span<const std::byte> piece, void* into) {
        auto& all = *static_cast<Bytes*>(into);
        all.insert(all.end(), piece.begin(), piece.end());
      },
      &bytes);
}

template <class Write>
Bytes written(const Write& write) {
  Bytes bytes;
  engine::ByteWriter writer = writerTo(bytes);
  write(writer);
  writer.flush();
  return bytes;
}

inline std::vector<engine::Slot> liveSlots(engine::Stream& stream) {
  std::vector<engine::Slot> slots;
  stream.slots().forEachLive([&](engine::Slot slot) { slots.push_back(slot); });
  return slots;
}

struct Snapshot {
  Bytes state;
  std::size_t seriesCount;

  bool operator==(const Snapshot&) const = default;
};

inline Snapshot save(engine::Stream& stream) {
  return {written([&](engine::ByteWriter& writer) { stream.save(writer); }), liveSlots(stream).size()};
}

inline std::unique_ptr<engine::Stream> load(const engine::Settings& settings, const Snapshot& snapshot,
                                            int version = engine::ByteReader::kNewestVersion) {
  auto stream = std::make_unique<engine::Stream>(settings, engine::catalog(), nowhere());
  engine::ByteReader reader(snapshot.state, version);
  stream->load(reader, snapshot.seriesCount);
  return stream;
}

inline void advance(engine::Stream& stream, double time) {
  while (!stream.advance(time)) continue;
}

inline void drain(engine::Stream& stream, const double* cursor) {
  while (!stream.drain(cursor, -kInfinity)) continue;
}

/// Writes an event at `cursor`, and gives the next. A time that is not read has an offset of 0, so it goes first.
inline double* writeToInbox(const engine::Stream& stream, double* cursor, engine::Slot slot, const Event& event) {
  const engine::Inbox& inbox = stream.inbox();
  if (inbox.slots() != nullptr) inbox.slots()[cursor - inbox.start()] = slot;
  cursor[inbox.timeOffset()] = event.time;
  for (std::size_t i = 0; i < stream.settings().fields; ++i) {
    cursor[i * inbox.capacity()] = i % 2 == 0 ? event.value : event.y;
  }
  return cursor + 1;
}

inline void push(engine::Stream& stream, engine::Slot slot, const Event& event) {
  stream.grant(slot, event.time >= stream.shared().now);
  drain(stream, writeToInbox(stream, stream.inbox().start(), slot, event));
}

/// Takes events whose room has been proved.
inline void takeAll(engine::Stream& stream, engine::Arrivals arrivals) {
  while (!stream.take(arrivals)) arrivals = arrivals.slice(stream.taken(), arrivals.size);
}

/// Of `Event`s.
struct Batch {
  const double* values;
  const double* times;
  const double* ys;
  const engine::Slot* slots;
  std::size_t size;
};

/// The same, in the pieces in which they would cross to the module. It allocates nothing itself.
inline void take(engine::Stream& stream, const Batch& batch) {
  static std::array<double, engine::kDoublesAtOnce> cells;
  for (std::size_t from = 0, count = 0; from < batch.size; from += count) {
    count = std::min(batch.size - from, engine::eventsAtOnce(stream.plan()));
    for (std::size_t i = 0; i < stream.settings().fields; ++i) {
      std::copy_n((i % 2 == 0 ? batch.values : batch.ys) + from, count, &cells[i * count]);
    }
    takeAll(stream,
            {cells.data(), count, batch.times + from, stream.settings().keyed ? batch.slots + from : nullptr, count});
  }
}

inline engine::WindowQuery everythingOf(const engine::Stream& stream) {
  return {stream.plan().requests, stream.shared().now};
}

/// The wanted statistics of a window, or of a history's default range.
inline std::vector<double> read(engine::Stream& stream, engine::Slot slot) {
  std::vector<double> results(stream.plan().requests.size());
  if (stream.settings().isHistory()) {
    engine::Question question;
    question.wanted = stream.settings().wanted;
    const Bytes row = written([&](engine::ByteWriter& out) { stream.ask(question, {&slot, 1}, out); });
    std::memcpy(results.data(), &row.at(engine::RowFormat::indexOf(engine::RowColumn::kResults) * sizeof(double)),
                results.size() * sizeof(double));
  } else {
    stream.window(slot).read(everythingOf(stream), results.data());
  }
  return results;
}

/// The slots for a merge in which each key of `other` keeps its own.
inline std::vector<engine::Slot> sameSlots(engine::Stream& other) {
  std::vector<engine::Slot> slots(other.slots().count());
  std::iota(slots.begin(), slots.end(), 0);
  return slots;
}

/// Each key of `other` keeps its slot.
inline void merge(engine::Stream& stream, engine::Stream& other) {
  const std::vector<engine::Slot> slots = sameSlots(other);
  stream.prove(stream.roomToMerge(other, slots), slots.size());
  advance(stream, other.shared().now);
  stream.merge(other, slots, {});
}

/// Events for a few keys, with ties, late ones and missing values among them.
class Feed {
 public:
  static constexpr engine::Slot kKeys = 3;

  Feed(std::uint64_t seed, double start) : random_(seed), time_(start) {}

  double time() const { return time_; }

  void pushInto(engine::Stream& stream, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
      time_ += random_.wholeBelow(4);
      const bool isLate = stream.settings().followsTime() && random_.chance(0.2);
      const Event event{value(), time_ - (isLate ? random_.wholeBelow(130) : 0), value()};
      // Most go to one key, so that the keys of a stream are held in different forms.
      const auto slot = static_cast<engine::Slot>(random_.chance(0.7) ? 0 : random_.below(kKeys));
      push(stream, stream.settings().keyed ? slot : 0, event);
    }
  }

 private:
  double value() { return random_.chance(0.05) ? engine::missing() : random_.wholeBelow(200) - 50; }

  Random random_;
  double time_;
};

}  // namespace windrow::test
