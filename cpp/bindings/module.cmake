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

# What does not run for each event or row is compiled for size.
set(cold_patterns
  state/plan.cpp state/columns.cpp series/bounds.cpp series/history_*.cpp series/*_copies.cpp series/timeline.cpp
  stream/copies.cpp stream/*_answers.cpp stream/history_extracts.cpp stream/budget.cpp kernels/over_ranges.cpp kernels/block_runner.cpp
  rolling/roller.cpp rolling/windowing.cpp rolling/decaying.cpp)
list(TRANSFORM cold_patterns PREPEND ${PROJECT_SOURCE_DIR}/cpp/engine/)
file(GLOB cold_sources CONFIGURE_DEPENDS ${cold_patterns})
file(GLOB embind_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
set(hot_bindings ${CMAKE_CURRENT_LIST_DIR}/allocator.cpp ${CMAKE_CURRENT_LIST_DIR}/events.cpp)
list(REMOVE_ITEM engine_sources ${cold_sources})
list(REMOVE_ITEM embind_sources ${hot_bindings})

# Only embind needs the names of types.
add_part(windrow_hot -fno-rtti ${engine_sources} ${hot_bindings})
add_part(windrow_cold "-fno-rtti;-Os" ${cold_sources})
add_part(windrow_embind -Os ${embind_sources})

add_executable(windrow_module)
target_link_libraries(windrow_module PRIVATE windrow_hot windrow_cold windrow_embind embind)
target_link_options(windrow_module PRIVATE
  ${code_generation}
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
  -sALLOW_MEMORY_GROWTH
  -sINITIAL_MEMORY=2MB
  -sMAXIMUM_MEMORY=2GB
  -sSTACK_SIZE=256KB)
