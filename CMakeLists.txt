cmake_minimum_required(VERSION 3.22)
project(abicheck VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Tells whether a CUDA build will load on a machine, why not, and how to fix it")

option(ABICHECK_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(ABICHECK_BENCHMARKS "Build the library benchmark" OFF)
option(ABICHECK_FUZZERS "Build the libFuzzer targets (clang only)" OFF)
option(ABICHECK_WERROR "Treat warnings as errors" OFF)
set(ABICHECK_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
include(GNUInstallDirs)
include(cmake/Flags.cmake)
include(cmake/Dependencies.cmake)
add_subdirectory(src)
