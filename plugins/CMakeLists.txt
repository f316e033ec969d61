# Every directory here with a CMakeLists.txt is a plugin. common/ holds code that several share.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/melon/plugins)
string(REPLACE "-O2" "-O3" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
string(REPLACE "-O0" "-O1" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# A directory of common/ may include only itself and those listed before it, which the test `layers`
# enforces.
set_property(GLOBAL PROPERTY melon_common_layers
  text memory statistics linalg distance linear ensemble tree tree_training)

file(GLOB_RECURSE common_sources CONFIGURE_DEPENDS common/*.cpp)
add_library(melon_common STATIC ${common_sources})
target_include_directories(melon_common PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(melon_common PUBLIC melon::sdk melon_highway ${MELON_BLAS_LIBRARY})
target_precompile_headers(melon_common PRIVATE
  ${melon_standard_headers} ${melon_cereal_headers})

add_custom_target(bundled_plugins)
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH directory)
  add_subdirectory(${directory})
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    target_link_libraries(${target} PRIVATE melon_common)
    if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
      # A precompiled header is valid only under the same definitions.
      set_target_properties(${target} PROPERTIES DEFINE_SYMBOL "" PRECOMPILE_HEADERS_REUSE_FROM melon_common)
    endif()
    add_dependencies(bundled_plugins ${target})
    install(TARGETS ${target} LIBRARY DESTINATION lib/melon/plugins)
  endforeach()
endforeach()
