#pragma once

#include <emscripten/bind.h>

#include <cstdint>

/// Objects cross to JavaScript as their addresses, since embind's classes would add 6 KB to the gzipped package.
namespace windrow::bindings {

template <class T>
struct Wire {
  using Type = T;
  static T take(T value) { return value; }
};

template <class T>
struct Wire<T&> {
  using Type = std::uintptr_t;
  static T& take(Type address) { return *reinterpret_cast<T*>(address); }
};

template <auto kFunction>
struct Exposed;

template <class Result, class... Arguments, Result (*kFunction)(Arguments...)>
struct Exposed<kFunction> {
  static Result call(typename Wire<Arguments>::Type... arguments) {
    return kFunction(Wire<Arguments>::take(arguments)...);
  }
};

template <auto kFunction>
void expose(const char* name) {
  emscripten::function(name, &Exposed<kFunction>::call);
}

template <class T>
void destroy(T& object) {
  delete &object;
}

}  // namespace windrow::bindings
