# The WebAssembly module. js/scripts/module.mjs turns the output into js/src/generated/module.js.

set(code_generation -O3 -flto -msimd128 -fwasm-exceptions -fno-rtti -fno-threadsafe-statics -fno-c++-static-destructors)

# The loops that run for each event. All else is made as small as it can be: at -O3 throughout, the module is half as
# large again, and far past the core's budget.
set(for_speed bindings/events.cpp engine/ingest/*.cpp engine/schema/program.cpp engine/state/row.cpp engine/state/event_log.cpp
  engine/state/stacks_follower.cpp engine/series/event_window.cpp engine/statistics/catalog.cpp engine/kernels/kernels.cpp engine/rolling/window_*.cpp)
list(TRANSFORM for_speed PREPEND ${PROJECT_SOURCE_DIR}/cpp/)
file(GLOB for_speed CONFIGURE_DEPENDS ${for_speed})
file(GLOB for_size CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
list(APPEND for_size ${engine_sources})
list(REMOVE_ITEM for_size ${for_speed})

foreach(part for_speed for_size)
  add_library(${part} OBJECT ${${part}})
  # Most of a source's compile time goes to the headers that they all share.
  set_target_properties(${part} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 20)
  target_include_directories(${part} PRIVATE cpp)
  target_link_libraries(${part} PRIVATE windrow::windrow)
  target_compile_definitions(${part} PRIVATE NDEBUG EMSCRIPTEN_HAS_UNBOUND_TYPE_NAMES=0)
  # The loops that gain from it are unrolled and vectorized by hand, and the others would only grow.
  target_compile_options(${part} PRIVATE ${code_generation} -fno-unroll-loops -fno-vectorize -fno-slp-vectorize)
endforeach()
target_compile_options(for_speed PRIVATE -Os)
target_compile_options(for_size PRIVATE -Oz)

add_executable(windrow_module)
target_link_libraries(windrow_module PRIVATE for_speed for_size embind)
target_link_options(windrow_module PRIVATE
  ${code_generation}
  # Binaryen's own inlining adds size and no speed.
  -Oz
  # Like functions pack better side by side. The map keeps their names until they have been sorted.
  --emit-symbol-map
  -sBINARYEN_EXTRA_PASSES=-Oz,--reorder-functions-by-name
  -Wl,--lto-O3
  --no-entry
  --emit-tsd=windrow_module.d.ts
  -Wno-version-check
  # One file that loads synchronously in any host, with no require, import.meta or eval.
  -sMODULARIZE
  -sEXPORT_NAME=createModule
  -sSINGLE_FILE
  -sWASM_ASYNC_COMPILATION=0
  -sENVIRONMENT=web
  -sDYNAMIC_EXECUTION=0
  -sEMBIND_AOT
  -sFILESYSTEM=0
  -sTEXTDECODER=0
  # Formulas get JavaScript's sin, pow and the like, and the module needs no tables for them.
  -sJS_MATH
  -sINCOMING_MODULE_JS_API=[]
  -sEXPORTED_RUNTIME_METHODS=HEAPF64
  # Running out of memory throws std::bad_alloc and leaves the module usable.
  -sABORTING_MALLOC=0
  -sMALLOC=emmalloc
  -sALLOW_MEMORY_GROWTH
  -sINITIAL_MEMORY=2MB
  -sMAXIMUM_MEMORY=2GB
  -sSTACK_SIZE=256KB)
