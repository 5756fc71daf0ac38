cmake_minimum_required(VERSION 3.21)
project(windrow VERSION 0.1.0 LANGUAGES CXX)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# The headers, which are all that other C++ projects get.
add_library(windrow INTERFACE)
add_library(windrow::windrow ALIAS windrow)
target_compile_features(windrow INTERFACE cxx_std_20)
target_include_directories(windrow INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/cpp/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# Compensated arithmetic needs every operation rounded as it is written.
target_compile_options(windrow INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang,AppleClang>:-ffp-contract=off>)

option(WINDROW_INSTALL "Install the headers and the CMake package" ${PROJECT_IS_TOP_LEVEL})
if(WINDROW_INSTALL)
  set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/windrow)
  write_basic_package_version_file(windrowConfigVersion.cmake COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
  install(DIRECTORY cpp/include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(TARGETS windrow EXPORT windrow)
  install(EXPORT windrow NAMESPACE windrow:: FILE windrowConfig.cmake DESTINATION ${package_dir})
  install(FILES ${PROJECT_BINARY_DIR}/windrowConfigVersion.cmake DESTINATION ${package_dir})
endif()

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

option(WINDROW_FUZZ "Build the libFuzzer targets in place of the tests (needs Clang)" OFF)
if(NOT (EMSCRIPTEN OR WINDROW_FUZZ))
  find_package(GTest QUIET)
endif()
option(WINDROW_TESTS "Build the GoogleTest suite, under ASan and UBSan" ${GTest_FOUND})
if(NOT (EMSCRIPTEN OR WINDROW_TESTS OR WINDROW_FUZZ))
  return()
endif()

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wpedantic)

file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS cpp/engine/*.cpp)

if(EMSCRIPTEN)
  include(cpp/bindings/module.cmake)
  return()
endif()

add_library(windrow_engine STATIC ${engine_sources})
target_include_directories(windrow_engine PUBLIC cpp)
target_link_libraries(windrow_engine PUBLIC windrow::windrow)
# Most of a source's compile time goes to the headers that they all share.
set_target_properties(windrow_engine PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)

set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
target_compile_options(windrow_engine PUBLIC ${sanitizers} -O1 -g1 -fno-omit-frame-pointer)
target_compile_definitions(windrow_engine PUBLIC _GLIBCXX_ASSERTIONS)
target_link_options(windrow_engine PUBLIC ${sanitizers})

if(WINDROW_TESTS)
  find_package(GTest REQUIRED)
  include(GoogleTest)
  enable_testing()
  file(GLOB test_sources CONFIGURE_DEPENDS tests/cpp/*.cpp)
  add_executable(windrow_tests ${test_sources})
  set_target_properties(windrow_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 3)
  target_link_libraries(windrow_tests PRIVATE windrow_engine GTest::gtest_main)
  gtest_discover_tests(windrow_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endif()

if(WINDROW_FUZZ)
  if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    message(FATAL_ERROR "libFuzzer comes with Clang: configure a new folder with -DCMAKE_CXX_COMPILER=clang++")
  endif()
  target_compile_options(windrow_engine PUBLIC -fsanitize=fuzzer-no-link)
  foreach(fuzzer restore_fuzzer program_fuzzer)
    add_executable(${fuzzer} tests/fuzz/${fuzzer}.cpp)
    target_link_libraries(${fuzzer} PRIVATE windrow_engine)
    target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
