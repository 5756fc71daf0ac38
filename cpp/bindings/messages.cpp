#include "bindings/messages.hpp"

#include <emscripten/bind.h>
#include <array>

#include "engine/base/errors.hpp"

namespace windrow::bindings {

namespace {

using emscripten::val;

std::vector<engine::Wanted> wantedIn(const Numbers& list) {
  constexpr std::size_t kFixed = 6;
  const std::vector<double> numbers = copyOf<double>(list);
  std::vector<engine::Wanted> wanted;
  for (std::span<const double> rest(numbers); !rest.empty();) {
    if (rest.size() < kFixed || !(rest[kFixed - 1] <= static_cast<double>(rest.size() - kFixed)))
      throw engine::BadMessage{};
    const auto buckets = rest.subspan(kFixed, static_cast<std::size_t>(rest[kFixed - 1]));
    const auto whole = [&](std::size_t i) { return static_cast<int>(rest[i]); };
    wanted.push_back(
        {static_cast<std::size_t>(rest[0]), rest[1], {whole(2), whole(3)}, whole(4), {buckets.begin(), buckets.end()}});
    rest = rest.subspan(kFixed + buckets.size());
  }
  return wanted;
}

template <class Visit>
void forEachElement(const val& list, const Visit& visit) {
  for (std::size_t i = 0, length = list["length"].as<std::size_t>(); i < length; ++i) {
    visit([element = list[i]](const char* name) { return element[name].as<double>(); });
  }
}

template <class Message>
emscripten::value_object<Message>& withFields(emscripten::value_object<Message>&& binding) {
  Message::forEachField([&](const char* name, auto field) { binding.field(name, field); });
  return binding;
}

template <class Message>
void* placeFor() {
  alignas(Message) static std::array<std::byte, sizeof(Message)> place;
  return place.data();
}

}  // namespace

void* SettingsMessage::operator new(std::size_t /*bytes*/) { return placeFor<SettingsMessage>(); }
void* QuestionMessage::operator new(std::size_t /*bytes*/) { return placeFor<QuestionMessage>(); }

engine::Settings SettingsMessage::read() const {
  engine::Settings settings = static_cast<const engine::Settings&>(*this);
  settings.wanted = wantedIn(wantedList);
  settings.readingProgram = copyOf<double>(readingCode);
  settings.columnProgram = copyOf<double>(columnCode);
  settings.stepProgram = copyOf<double>(stepCode);
  forEachElement(counterList, [&](const auto& get) {
    settings.counters.push_back({{get("dip"), get("wrap"), get("signed") != 0},
                                 static_cast<int>(get("reading")),
                                 static_cast<int>(get("low"))});
  });
  forEachElement(tierList, [&](const auto& get) {
    settings.tiers.push_back({get("milliseconds"), get("months"), get("keep")});
  });
  return settings;
}

engine::Question QuestionMessage::read() const {
  engine::Question question = static_cast<const engine::Question&>(*this);
  question.wanted = wantedIn(wantedList);
  question.program = copyOf<double>(code);
  question.ranks = copyOf<double>(rankList);
  question.ends = copyOf<std::uint32_t>(endList);
  const auto terms = copyOf<std::uint32_t>(orderList);
  for (std::size_t i = 0; i + 3 <= terms.size(); i += 3) {
    question.order.push_back({static_cast<Order::By>(terms[i]), terms[i + 1], terms[i + 2] != 0});
  }
  return question;
}

EMSCRIPTEN_BINDINGS(messages) {
  emscripten::register_type<Numbers>("ArrayLike<number> | undefined");
  emscripten::register_type<Counters>(
      "readonly { reading: number; low: number; dip: number; wrap: number; signed: boolean }[]");
  emscripten::register_type<Tiers>("readonly { milliseconds: number; months: number; keep: number }[]");

  withFields(emscripten::value_object<SettingsMessage>("Settings"))
      .field("wanted", &SettingsMessage::wantedList)
      .field("readingProgram", &SettingsMessage::readingCode)
      .field("columnProgram", &SettingsMessage::columnCode)
      .field("stepProgram", &SettingsMessage::stepCode)
      .field("counters", &SettingsMessage::counterList)
      .field("tiers", &SettingsMessage::tierList);
  withFields(emscripten::value_object<QuestionMessage>("Question"))
      .field("wanted", &QuestionMessage::wantedList)
      .field("program", &QuestionMessage::code)
      .field("order", &QuestionMessage::orderList)
      .field("ranks", &QuestionMessage::rankList)
      .field("ends", &QuestionMessage::endList);
}

}  // namespace windrow::bindings
