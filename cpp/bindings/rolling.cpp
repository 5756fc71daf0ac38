#include <emscripten/bind.h>

#include "bindings/boundary.hpp"
#include "engine/kernels/piece.hpp"
#include "engine/rolling/roller.hpp"

namespace windrow::bindings {
namespace {

using engine::Piece;
using engine::Roller;
using engine::Settings;

Piece* makePiece(const Settings& settings, std::size_t arrayLength) {
  return guarded([&] { return new Piece(settings, arrayLength); });
}

Roller* makeRoller(const Settings& settings) {
  return guarded([&] { return new Roller(settings); });
}

}  // namespace

EMSCRIPTEN_BINDINGS(rolling) {
  emscripten::function("makePiece", &makePiece, emscripten::allow_raw_pointers());
  emscripten::function("makeRoller", &makeRoller, emscripten::allow_raw_pointers());

  // clang-format off
  emscripten::class_<Piece>("Piece")
      .function("capacity", +[](Piece& p) { return p.capacity(); })
      .function("values", +[](Piece& p) { return addressOf(p.values()); })
      .function("results", +[](Piece& p) { return addressOf(p.results()); })
      .function("start", +[](Piece& p, std::size_t count, bool isStart) { p.start(count, isStart); })
      .function("run", +[](Piece& p, std::size_t request) { guarded([&] { p.run(request); }); });

  emscripten::class_<Roller>("Roller")
      .function("rowsAtOnce", +[](Roller&) { return Roller::kRowsAtOnce; })
      .function("add", +[](Roller& r, std::size_t count) { guarded([&] { r.add(exchange.events(r.plan(), count)); }); })
      .function("endGroupAt", +[](Roller& r, std::size_t position) { guarded([&] { r.endGroupAt(position); }); })
      .function("roll", +[](Roller& r, std::size_t rows) { return guarded([&] { return addressOf(r.roll(rows)); }); });
  // clang-format on
}

}  // namespace windrow::bindings
