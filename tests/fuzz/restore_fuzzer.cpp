// Feeds the engine's snapshot decoder any bytes, and uses whatever it accepts.
//
//   cmake -S . -B build/fuzz -DWINDROW_FUZZ=ON -DCMAKE_CXX_COMPILER=clang++ && cmake --build build/fuzz
//   cd build/fuzz
//   WINDROW_SEEDS=corpus ./restore_fuzzer corpus -max_total_time=600 -max_len=8192 -timeout=10 -malloc_limit_mb=64
//
// WINDROW_SEEDS names a folder to fill with valid snapshots first.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <string>

#include "../cpp/support/streams.hpp"

namespace windrow::test {
namespace {

using engine::Slot;
using engine::Stream;

/// Each statistic alone, and then all together.
std::size_t statisticChoices() { return engine::catalog().size() + 1; }

/// The first bytes of an input stand for a snapshot's header. The rest are its state.
struct Header {
  std::uint8_t shape;
  std::uint8_t statistic;
  std::uint8_t flags;
  std::uint8_t seriesCount;
  std::uint8_t isWide;
  std::uint8_t versionsBack;

  bool flag(unsigned bit) const { return ((flags >> bit) & 1U) != 0; }

  engine::Settings settings() const {
    engine::Settings settings = settingsFor(kShapes[shape % kShapes.size()], flag(0), statistic % statisticChoices());
    settings.precision = flag(1) ? 4 : 10;
    settings.accuracy = flag(2) ? 0.5 : 0.0001;
    settings.ddof = flag(3) ? 0 : 1;
    settings.interpolation = (flags >> 4) % 5;
    return isWide % 2 == 1 ? widened(settings) : settings;
  }

  /// Only the newest has many columns.
  int version() const { return engine::ByteReader::kNewestVersion - (isWide % 2 == 1 ? 0 : versionsBack % 3); }
};

/// No caller passes a time further from zero than this.
double timeLimit(const engine::Settings& settings) {
  const double cell = !settings.tiers.empty() ? 1 : settings.step + settings.partition + settings.gap;
  return settings.keepsRows() ? std::min(8.64e15, cell * 0x1p51 * 0.99) : 8.64e15;
}

void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "It should hold that %s.\n", claim);
  std::abort();
}

/// Of each key by itself, and of all as one group; here, and as a shard.
void ask(Stream& stream, engine::Question question) {
  const engine::Settings& settings = stream.settings();
  const std::vector<Slot> slots = liveSlots(stream);
  question.wanted = settings.wanted;
  stream.ask(question, slots, nowhere());
  stream.writePieces(question, slots, true, nowhere());
  if (!settings.keyed || settings.decays()) return;
  std::erase_if(question.wanted, [](const engine::Wanted& it) { return has(it, engine::kOfOneSeries); });
  question.ends = {static_cast<std::uint32_t>(slots.size())};
  stream.ask(question, slots, nowhere());
  stream.writePieces(question, slots, false, nowhere());
}

void askHistory(Stream& stream) {
  using engine::Question;
  const double now = std::isfinite(stream.shared().now) ? stream.shared().now : 0;
  const bool withBounds = stream.settings().columnProgram.empty();
  for (const auto& [from, to] : {engine::Span{kNaN, kInfinity}, {-kInfinity, kInfinity}, {now - 137, now - 11}}) {
    Question question;
    question.from = from;
    question.to = to;
    question.withBounds = withBounds;
    ask(stream, question);
  }
  Question series;
  series.spans = Question::kDrawers;
  ask(stream, series);
  series.spans = Question::kPoints;
  series.points = 3;
  ask(stream, series);
  series.byAge = true;
  ask(stream, series);
  series.spans = Question::kGrid;
  series.from = now - 120;
  series.every = 50;
  series.fillsPrevious = true;
  ask(stream, series);
  series.fillsPrevious = false;
  series.every = 10;
  series.over = 3;
  series.skipsEmpty = true;
  series.latest = 4;
  ask(stream, series);
}

void askWindow(Stream& stream) {
  const engine::Settings& settings = stream.settings();
  stream.writeItems(nowhere());
  engine::Question question;
  ask(stream, question);
  question.last = settings.hasPanes() ? settings.step : settings.duration / 3;
  ask(stream, question);
}

void readEverything(Stream& stream) { stream.settings().isHistory() ? askHistory(stream) : askWindow(stream); }

/// A count that starts near 2^53 can be carried past it, and is then rightly refused.
bool mayHoldHugeCount(const Bytes& state) {
  for (std::size_t at = 0; at + sizeof(double) <= state.size(); at += 4) {
    double x = 0;
    std::memcpy(&x, &state[at], sizeof x);
    if (x >= 0x1p46 && x <= 0x1p53) return true;
  }
  return false;
}

/// From the earliest to the latest `now` of any key, or else 0.
engine::Span clocksOf(Stream& stream) {
  engine::Span clocks{kInfinity, stream.shared().now};
  for (const Slot slot : liveSlots(stream)) {
    const double now = stream.slots()[slot].now();
    if (std::isfinite(now)) clocks = {std::min(clocks.from, now), std::max(clocks.to, now)};
  }
  return std::isfinite(clocks.to) ? clocks : engine::Span{0, 0};
}

void use(Stream& stream, const Snapshot& given) {
  const engine::Settings& settings = stream.settings();
  readEverything(stream);
  const Snapshot saved = save(stream);
  const auto twin = load(settings, saved);
  require(save(*twin) == saved, "a save loads as the same state");

  const auto [earliest, start] = clocksOf(stream);
  // A key that holds a value has a step for all the time by which it lags.
  if (std::abs(start) > timeLimit(settings) || (settings.reportsSteps && start - earliest > 5000)) return;
  Feed feed(given.state.size(), start);
  feed.pushInto(stream, 20);
  try {
    if (canMerge(settings)) merge(stream, *twin);
  } catch (const engine::InterleavedHolds&) {
    require(!stream.plan().held.empty(), "only held values stop a merge");
  }
  advance(stream, feed.time() + 40);
  readEverything(stream);
  const Snapshot used = save(stream);
  if (!mayHoldHugeCount(given.state)) require(save(*load(settings, used)) == used, "it still saves and loads");
  advance(stream, feed.time() + 5000);
  readEverything(stream);
}

void writeSeed(const std::filesystem::path& path, Header header, std::size_t events, double start) {
  Stream stream(header.settings(), engine::catalog(), nowhere());
  Feed(events, start).pushInto(stream, events);
  const Snapshot snapshot = save(stream);
  header.seriesCount = static_cast<std::uint8_t>(snapshot.seriesCount);
  std::ofstream file(path, std::ios::binary);
  file.write(reinterpret_cast<const char*>(&header), sizeof header);
  file.write(reinterpret_cast<const char*>(snapshot.state.data()), std::ssize(snapshot.state));
}

void writeSeeds(const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  Random random(1);
  const auto byte = [](std::size_t x) { return static_cast<std::uint8_t>(x); };
  for (std::size_t i = 0; i < kShapes.size() * statisticChoices() * 2; ++i) {
    const Header header{byte(i / 2 / statisticChoices()),
                        byte(i / 2 % statisticChoices()),
                        byte(random.below(128) * 2 + i % 2),
                        0,
                        byte(random.below(2)),
                        0};
    const std::size_t events = std::array{0, 3, 12, 40}[random.below(4)];
    const double limit = timeLimit(header.settings()) - 1000;
    const double start = std::array{-30.0, 1.7e12, limit, -limit}[random.below(4)];
    writeSeed(folder / ("seed-" + std::to_string(i)), header, events, start);
  }
}

/// Changes to single bytes seldom make a double that is whole, or on the edge of a check.
void mutateNumber(std::span<std::uint8_t> state, Random random) {
  std::uint8_t* at = &state[4 * random.below(state.size() / 4 - 1)];
  double x = 0;
  std::memcpy(&x, at, sizeof x);
  const double step = random.wholeBelow(200);
  const std::array choices{0.0,   1.0,    kInfinity, kNaN,  engine::missing(), 0x1p31,   0x1p52, 0x1p53, 1e16,
                           1e308, 5e-324, x + 1,     x - 1, x + step,          x - step, 2 * x};
  x = choices[random.below(choices.size())];
  if (random.chance(0.2)) x = -x;
  std::memcpy(at, &x, sizeof x);
}

void fuzz(std::span<const std::byte> input) {
  Header header{};
  if (input.size() < sizeof header) return;
  std::memcpy(&header, input.data(), sizeof header);
  const Snapshot given{{input.begin() + sizeof header, input.end()}, header.seriesCount};
  std::unique_ptr<Stream> stream;
  try {
    stream = load(header.settings(), given, header.version());
  } catch (const engine::BadSnapshot&) {
    return;
  }
  use(*stream, given);
}

}  // namespace
}  // namespace windrow::test

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  if (const char* folder = std::getenv("WINDROW_SEEDS")) windrow::test::writeSeeds(folder);
  return 0;
}

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t maxSize);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t maxSize,
                                               unsigned seed) {
  constexpr std::size_t kHeader = sizeof(windrow::test::Header);
  if (seed % 2 == 0 || size < kHeader + sizeof(double)) return LLVMFuzzerMutate(data, size, maxSize);
  windrow::test::mutateNumber({data + kHeader, size - kHeader}, windrow::test::Random(seed));
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  windrow::test::fuzz(std::as_bytes(std::span(data, size)));
  return 0;
}
