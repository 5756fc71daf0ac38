# The WebAssembly module. js/scripts/module.mjs turns the output into js/src/generated/module.js.

set(code_generation -O3 -flto -msimd128 -fwasm-exceptions -fno-rtti)

file(GLOB binding_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*.cpp)
add_executable(windrow_module ${engine_sources} ${binding_sources})
# Most of a source's compile time goes to the headers that they all share.
set_target_properties(windrow_module PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 13)
target_include_directories(windrow_module PRIVATE cpp)
target_compile_definitions(windrow_module PRIVATE NDEBUG EMSCRIPTEN_HAS_UNBOUND_TYPE_NAMES=0)
# The loops that gain from it are unrolled and vectorized by hand, and the others would only grow.
target_compile_options(windrow_module PRIVATE
  ${code_generation} -fno-unroll-loops -fno-vectorize -fno-slp-vectorize)
target_link_libraries(windrow_module PRIVATE windrow::windrow embind)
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
