# The WebAssembly module. js/scripts/module.mjs turns the output into js/src/generated/module.js.

file(GLOB binding_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
add_executable(windrow_module ${binding_sources})
target_link_libraries(windrow_module PRIVATE windrow_engine embind)

set(code_generation -O3 -flto -msimd128 -fwasm-exceptions)
# The loops that gain from it are unrolled and vectorized by hand, and the others would only grow.
target_compile_options(windrow_engine PUBLIC ${code_generation} -fno-unroll-loops -fno-vectorize -fno-slp-vectorize)
# Only embind needs the names of types.
target_compile_options(windrow_engine PRIVATE -fno-rtti)
target_compile_definitions(windrow_engine PUBLIC NDEBUG)
target_link_options(windrow_module PRIVATE
  ${code_generation}
  --no-entry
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

# Compiles the sources that match the patterns, which are relative to cpp/, with -Os. The choice survives LTO.
function(optimize_for_size)
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/cpp/)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
  set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -Os)
endfunction()

optimize_for_size(
  bindings/boundary.cpp bindings/history.cpp bindings/rolling.cpp bindings/setup.cpp bindings/streams.cpp
  engine/state/plan.cpp engine/series/bounds.cpp engine/series/history_*.cpp engine/stream/reports.cpp
  engine/series/stored_events.cpp engine/kernels/over_ranges.cpp engine/kernels/block_runner.cpp
  engine/rolling/roller.cpp engine/rolling/windowing.cpp engine/rolling/decaying.cpp)
