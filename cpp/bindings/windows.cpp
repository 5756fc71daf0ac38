// Questions to windows, at the `now` that each is given. js/src/window/questions.ts is the other side.
#include "bindings/boundary.hpp"
#include "bindings/expose.hpp"
#include "engine/stream/window_answers.hpp"

namespace windrow::bindings {
namespace {

using engine::Question;
using engine::Stream;
using engine::Writer;

template <class Write>
void answer(Stream& stream, std::size_t chosen, double now, double last, const Write& write) {
  sending([&](Writer& writer) {
    const auto requests = chosenRequests(stream, chosen);
    write(Question{requests, std::max(now, stream.shared().now), last}, writer);
  });
}

void sendAnswers(Stream& stream, std::uintptr_t groups, std::size_t chosen, double now, double last, std::size_t k) {
  answer(stream, chosen, now, last, [&](const Question& question, Writer& writer) {
    writeAnswers(stream, groupsAt(groups), question, k, writer);
  });
}

void sendSummaries(Stream& stream, std::uintptr_t groups, std::size_t chosen, double now, double last) {
  answer(stream, chosen, now, last,
         [&](const Question& question, Writer& writer) { writeSummaries(stream, groupsAt(groups), question, writer); });
}

void sendAnswersFrom(Stream& stream, const Buffer& summaries, std::size_t chosen, double now, double last,
                     std::size_t k) {
  answer(stream, chosen, now, last, [&](const Question& question, Writer& writer) {
    engine::Reader reader(summaries.bytes);
    writeAnswersFrom(reader, stream, question, k, writer);
  });
}

}  // namespace

EMSCRIPTEN_BINDINGS(windows) {
  expose<&sendAnswers>("sendAnswers");
  expose<&sendSummaries>("sendSummaries");
  expose<&sendAnswersFrom>("sendAnswersFrom");
}

}  // namespace windrow::bindings
