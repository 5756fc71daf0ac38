#pragma once

#include <emscripten/val.h>
#include <cstddef>
#include <vector>

#include "engine/query/question.hpp"
#include "engine/schema/settings.hpp"

namespace windrow::bindings {

/// A JavaScript array of numbers, typed or not; or `undefined` for none.
EMSCRIPTEN_DECLARE_VAL_TYPE(Numbers);
EMSCRIPTEN_DECLARE_VAL_TYPE(Counters);
EMSCRIPTEN_DECLARE_VAL_TYPE(Tiers);

template <class T>
std::vector<T> copyOf(const Numbers& numbers) {
  return numbers.isUndefined() ? std::vector<T>() : emscripten::convertJSArrayToNumberVector<T>(numbers);
}

// Embind makes a message before the call, where running out of memory could not be caught. So a message takes none:
// it lies in one place, and its lists stay in JavaScript until the call reads them.

struct SettingsMessage : engine::Settings {
  /// For each statistic: its index, parameter, x, y and counter, the number of its buckets, and those.
  Numbers wantedList{emscripten::val::undefined()};
  Numbers readingCode{emscripten::val::undefined()};
  Numbers columnCode{emscripten::val::undefined()};
  Numbers stepCode{emscripten::val::undefined()};
  Counters counterList{emscripten::val::undefined()};
  Tiers tierList{emscripten::val::undefined()};

  static void* operator new(std::size_t bytes);
  static void operator delete(void* /*place*/) {}
  engine::Settings read() const;
};

struct QuestionMessage : engine::Question {
  Numbers wantedList{emscripten::val::undefined()};
  Numbers code{emscripten::val::undefined()};
  /// The three fields of each `Order`.
  Numbers orderList{emscripten::val::undefined()};
  Numbers rankList{emscripten::val::undefined()};
  Numbers endList{emscripten::val::undefined()};

  static void* operator new(std::size_t bytes);
  static void operator delete(void* /*place*/) {}
  engine::Question read() const;
};

}  // namespace windrow::bindings
