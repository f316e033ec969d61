cmake_minimum_required(VERSION 4.4)
project(melon VERSION 1.0.0 LANGUAGES C CXX)

# Clang is accepted for clang-tidy and the fuzzers.
if(NOT (CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 16) AND
   NOT (CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22))
  message(FATAL_ERROR "melon needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_ID} "
    "${CMAKE_CXX_COMPILER_VERSION}. `./dev build` says how to get it.")
endif()

option(MELON_TESTS "Build the tests" ON)
option(MELON_FUZZ "Build the libFuzzer targets (needs clang)" OFF)
set(MELON_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The build tree has the installed layout, so programs find their plugins the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# Libraries from outside the system directories, such as conda's, are still found once installed.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

include(cmake/dependencies.cmake)
include(cmake/flags.cmake)
include(cmake/runtime.cmake)
include(cmake/melon_add_plugin.cmake)

add_subdirectory(framework)
add_subdirectory(plugins)
add_subdirectory(host)
include(cmake/install.cmake)
if(MELON_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
