#include "bindings/boundary.hpp"
#include "bindings/expose.hpp"
#include "engine/kernels/block_runner.hpp"
#include "engine/rolling/roller.hpp"
#include "engine/statistics/catalog.hpp"

namespace windrow::bindings {
namespace {

using engine::BlockRunner;
using engine::Roller;
using engine::Settings;

std::uintptr_t makeBlockRunner(const Settings& settings, std::size_t arrayLength, std::size_t spareLength) {
  return guarded([&] { return addressOf(new BlockRunner(settings, engine::catalog(), arrayLength, spareLength)); });
}

std::uintptr_t makeRoller(const Settings& settings, std::size_t rowCount, std::size_t groupCount, bool hasTimes) {
  return guarded([&] { return addressOf(new Roller(settings, engine::catalog(), rowCount, groupCount, hasTimes)); });
}

}  // namespace

EMSCRIPTEN_BINDINGS(rolling) {
  // clang-format off
  expose<&makeBlockRunner>("makeBlockRunner");
  expose<&destroy<BlockRunner>>("deleteBlockRunner");
  expose<+[](BlockRunner& p) { return p.capacity(); }>("blockCapacity");
  expose<+[](BlockRunner& p) { return addressOf(p.values()); }>("blockValues");
  expose<+[](BlockRunner& p) { return addressOf(p.results()); }>("blockResults");
  expose<+[](BlockRunner& p) { return addressOf(p.spare()); }>("blockSpare");
  expose<+[](BlockRunner& p, std::size_t count, bool isStart) { p.start(count, isStart); }>("startBlock");
  expose<+[](BlockRunner& p, std::size_t request) { guarded([&] { p.run(request); }); }>("runBlock");

  expose<&makeRoller>("makeRoller");
  expose<&destroy<Roller>>("deleteRoller");
  expose<+[](Roller& r) { return r.rowsAtOnce(); }>("rowsAtOnce");
  expose<+[](Roller& r, std::size_t column) { return addressOf(r.input(column)); }>("rollerInput");
  expose<+[](Roller& r) { r.start(); }>("startRoller");
  expose<+[](Roller& r, std::size_t rows) { guarded([&] { r.roll(rows); }); }>("roll");
  expose<+[](Roller& r, std::size_t request) { return addressOf(r.results(request)); }>("rollerResults");
  // clang-format on
}

}  // namespace windrow::bindings
