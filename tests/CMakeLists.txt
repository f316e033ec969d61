# Each directory's *_test.cpp files make one test program, named after the directory: tests/plugins/svm/
# gives test_plugins_svm. A directory that needs more has a tests.cmake of its own.
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS unit_test_framework)

# The tests' own code is not hot, and builds several times faster unoptimized.
string(REPLACE "-O2" "-O0" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test_plugins)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC melon_framework Boost::unit_test_framework)
target_compile_definitions(test_support PUBLIC BOOST_TEST_DYN_LINK)
set_source_files_properties(support/paths.cpp PROPERTIES
  COMPILE_DEFINITIONS MELON_SOURCE_DIR="${PROJECT_SOURCE_DIR}" SKIP_PRECOMPILE_HEADERS ON)
set_source_files_properties(support/main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
target_precompile_headers(test_support PRIVATE
  ${melon_standard_headers} ${melon_cereal_headers} <boost/test/unit_test.hpp>)

# Plugins that only tests load: tests/test_plugins/NAME.cpp or NAME.c gives test_plugins/NAME.so.
add_custom_target(all_test_plugins)
file(GLOB plugin_sources CONFIGURE_DEPENDS test_plugins/*.cpp test_plugins/*.c)
foreach(source IN LISTS plugin_sources)
  cmake_path(GET source STEM name)
  melon_add_plugin(${name} ${source})
  add_dependencies(all_test_plugins ${name})
endforeach()

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
foreach(source IN LISTS test_sources)
  cmake_path(GET source PARENT_PATH directory)
  string(REPLACE "/" "_" name "test_${directory}")
  if(NOT TARGET ${name})
    add_executable(${name})
    target_link_libraries(${name} PRIVATE test_support)
    target_precompile_headers(${name} REUSE_FROM test_support)
    add_dependencies(${name} melon all_test_plugins)
    add_test(NAME ${directory} COMMAND ${name})
    set_tests_properties(${directory} PROPERTIES ENVIRONMENT OPENBLAS_NUM_THREADS=1 TIMEOUT 900)
  endif()
  target_sources(${name} PRIVATE ${source})
endforeach()

get_property(framework_layers GLOBAL PROPERTY melon_framework_layers)
get_property(common_layers GLOBAL PROPERTY melon_common_layers)
add_test(NAME layers COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/layers/layers_test.sh ${CMAKE_COMMAND}
  "-DFRAMEWORK_LAYERS=${framework_layers}" "-DCOMMON_LAYERS=${common_layers}")

file(GLOB_RECURSE additions CONFIGURE_DEPENDS tests.cmake)
foreach(addition IN LISTS additions)
  include(${addition})
endforeach()
