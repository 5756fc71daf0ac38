#include <emscripten/bind.h>

#include "bindings/boundary.hpp"
#include "bindings/messages.hpp"
#include "engine/kernels/block_runner.hpp"
#include "engine/rolling/roller.hpp"
#include "engine/statistics/catalog.hpp"

namespace windrow::bindings {

namespace {

using engine::BlockRunner;
using engine::Roller;

BlockRunner* makeBlockRunner(const SettingsMessage& settings, std::size_t arrayLength, std::size_t spareLength) {
  return new BlockRunner(settings.read(), engine::catalog(), arrayLength, spareLength);
}

Roller* makeRoller(const SettingsMessage& settings, std::size_t rowCount, std::size_t groupCount, bool hasTimes) {
  return new Roller(settings.read(), engine::catalog(), rowCount, groupCount, hasTimes);
}

void runBlock(BlockRunner& runner, std::size_t request) { runner.run(request); }
std::size_t start(Roller& roller) { return roller.start(); }
void roll(Roller& roller, std::size_t rows) { roller.roll(rows); }

}  // namespace

// An array is given by its address.
EMSCRIPTEN_BINDINGS(rolling) {
  const emscripten::return_value_policy::take_ownership owned;
  emscripten::function("makeBlockRunner(settings, arrayLength, spareLength)", Guarded<makeBlockRunner>::call, owned);
  emscripten::function("makeRoller(settings, rowCount, groupCount, hasTimes)", Guarded<makeRoller>::call, owned);

  // clang-format off
  emscripten::class_<BlockRunner>("BlockRunner")
      .function("capacity", &BlockRunner::capacity)
      .function("values", +[](BlockRunner& r) { return addressOf(r.values()); })
      .function("results", +[](BlockRunner& r) { return addressOf(r.results()); })
      .function("spare", +[](BlockRunner& r) { return addressOf(r.spare()); })
      .function("start(count, isStart)", &BlockRunner::start)
      .function("run(request)", Guarded<runBlock>::call);

  emscripten::class_<Roller>("Roller")
      .function("values", +[](Roller& r) { return addressOf(r.values()); })
      .function("times", +[](Roller& r) { return addressOf(r.times()); })
      .function("ys", +[](Roller& r) { return addressOf(r.ys()); })
      .function("lows", +[](Roller& r) { return addressOf(r.lows()); })
      .function("groupEnds", +[](Roller& r) { return addressOf(r.groupEnds()); })
      .function("start", Guarded<start>::call)
      .function("resultRows", +[](Roller& r) { return addressOf(r.resultRows()); })
      .function("rowsAtOnce", &Roller::rowsAtOnce)
      .function("roll(rows)", Guarded<roll>::call)
      .function("results(request)", +[](Roller& r, std::size_t request) { return addressOf(r.results(request)); });
  // clang-format on
}

}  // namespace windrow::bindings
