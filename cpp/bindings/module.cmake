# The WebAssembly module. js/scripts/module.mjs turns the output into js/src/generated/module.js.

set(code_generation -O3 -flto -msimd128 -fwasm-exceptions)

# Compiles sources at a level of optimization, which survives LTO. They go in batches, since most of a source's compile
# time goes to the headers that they all share.
function(add_part name flags)
  add_library(${name} OBJECT ${ARGN})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 16)
  target_include_directories(${name} PRIVATE cpp)
  target_link_libraries(${name} PRIVATE windrow::windrow)
  target_compile_definitions(${name} PRIVATE NDEBUG)
  # The loops that gain from it are unrolled and vectorized by hand, and the others would only grow.
  target_compile_options(${name} PRIVATE ${code_generation} -fno-unroll-loops -fno-vectorize -fno-slp-vectorize ${flags})
endfunction()

# Takes the sources that match the patterns, which are relative to cpp/, out of `sources`, and puts them in `into`.
macro(take_sources into)
  set(patterns ${ARGN})
  list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/cpp/)
  file(GLOB ${into} CONFIGURE_DEPENDS ${patterns})
  list(REMOVE_ITEM sources ${${into}})
endmacro()

file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
list(APPEND sources ${engine_sources})
take_sources(for_each_event
  bindings/events.cpp engine/stream/drain.cpp engine/state/row.cpp engine/state/event_log.cpp engine/state/stacks_column.cpp
  engine/statistics/catalog.cpp engine/kernels/kernels.cpp engine/rolling/window_*.cpp)
take_sources(embind_sources bindings/history.cpp bindings/rolling.cpp bindings/setup.cpp bindings/streams.cpp
  bindings/windows.cpp bindings/boundary.cpp bindings/shards.cpp)
take_sources(seldom_run
  engine/state/plan.cpp engine/series/bounds.cpp engine/series/history_series.cpp engine/series/history_spans.cpp
  engine/series/history_transfer.cpp engine/series/*_copies.cpp engine/stream/copies.cpp engine/stream/budget.cpp
  engine/stream/history_extracts.cpp engine/state/columns.cpp engine/series/timeline.cpp
  engine/stream/history_answers.cpp engine/series/session_window.cpp engine/stream/window_answers.cpp
  engine/stream/slots.cpp engine/stream/stream.cpp engine/series/history_view.cpp engine/kernels/block_runner.cpp engine/rolling/roller.cpp)

# Only embind needs the names of types.
add_part(windrow_fast -fno-rtti ${for_each_event})
add_part(windrow_small "-fno-rtti;-Os" ${sources})
add_part(windrow_smallest "-fno-rtti;-Oz" ${seldom_run})
add_part(windrow_embind -Oz ${embind_sources})

add_executable(windrow_module)
target_link_libraries(windrow_module PRIVATE windrow_fast windrow_small windrow_smallest windrow_embind embind
  --js-library=${CMAKE_CURRENT_LIST_DIR}/lean_embind.js)
target_link_options(windrow_module PRIVATE
  ${code_generation}
  # Binaryen's own inlining adds size and no speed.
  -Os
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
  -sINCOMING_MODULE_JS_API=[]
  -sEXPORTED_RUNTIME_METHODS=HEAPF64
  # Running out of memory throws std::bad_alloc and leaves the module usable.
  -sABORTING_MALLOC=0
  -sMALLOC=emmalloc
  -sALLOW_MEMORY_GROWTH
  -sINITIAL_MEMORY=2MB
  -sMAXIMUM_MEMORY=2GB
  -sSTACK_SIZE=256KB)
