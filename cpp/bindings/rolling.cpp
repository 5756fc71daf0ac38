#include <emscripten/bind.h>

#include "bindings/boundary.hpp"
#include "engine/kernels/block_runner.hpp"
#include "engine/rolling/roller.hpp"
#include "engine/statistics/catalog.hpp"

namespace windrow::bindings {
namespace {

using engine::BlockRunner;
using engine::Roller;
using engine::Settings;

BlockRunner* makeBlockRunner(const Settings& settings, std::size_t arrayLength, std::size_t spareLength) {
  return guarded([&] { return new BlockRunner(settings, engine::catalog(), arrayLength, spareLength); });
}

Roller* makeRoller(const Settings& settings, std::size_t rowCount, std::size_t groupCount, bool hasTimes) {
  return guarded([&] { return new Roller(settings, engine::catalog(), rowCount, groupCount, hasTimes); });
}

}  // namespace

EMSCRIPTEN_BINDINGS(rolling) {
  emscripten::function("makeBlockRunner", &makeBlockRunner, emscripten::return_value_policy::take_ownership(),
                       emscripten::nonnull<emscripten::ret_val>());
  emscripten::function("makeRoller", &makeRoller, emscripten::return_value_policy::take_ownership(),
                       emscripten::nonnull<emscripten::ret_val>());

  // clang-format off
  emscripten::class_<BlockRunner>("BlockRunner")
      .function("capacity", +[](BlockRunner& p) { return p.capacity(); })
      .function("values", +[](BlockRunner& p) { return addressOf(p.values()); })
      .function("results", +[](BlockRunner& p) { return addressOf(p.results()); })
      .function("spare", +[](BlockRunner& p) { return addressOf(p.spare()); })
      .function("start", +[](BlockRunner& p, std::size_t count, bool isStart) { p.start(count, isStart); })
      .function("run", +[](BlockRunner& p, std::size_t request) { guarded([&] { p.run(request); }); });

  emscripten::class_<Roller>("Roller")
      .function("rowsAtOnce", +[](Roller& r) { return r.rowsAtOnce(); })
      .function("input", +[](Roller& r, std::size_t column) { return addressOf(r.input(column)); })
      .function("start", +[](Roller& r) { r.start(); })
      .function("roll", +[](Roller& r, std::size_t rows) { guarded([&] { r.roll(rows); }); })
      .function("results", +[](Roller& r, std::size_t request) { return addressOf(r.results(request)); });
  // clang-format on
}

}  // namespace windrow::bindings
