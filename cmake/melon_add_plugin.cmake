# The SDK as the target melon::sdk, and melon_add_plugin. Used by melon's own build and, once
# installed, by find_package(melon).

file(REAL_PATH ${CMAKE_CURRENT_LIST_DIR} melon_cmake_dir)  # /lib may be a link to /usr/lib
find_path(MELON_SDK_INCLUDE_DIR melon/abi.h REQUIRED NO_DEFAULT_PATH NO_CACHE
  PATHS ${melon_cmake_dir}/../framework/include ${melon_cmake_dir}/../../../include)
find_path(MELON_ARMADILLO_INCLUDE_DIR armadillo REQUIRED)
find_path(MELON_CEREAL_INCLUDE_DIR cereal/cereal.hpp REQUIRED)
find_library(MELON_BLAS_LIBRARY openblas REQUIRED)

if(NOT TARGET melon::sdk)
  add_library(melon_sdk INTERFACE)
  add_library(melon::sdk ALIAS melon_sdk)
  target_include_directories(melon_sdk INTERFACE ${MELON_SDK_INCLUDE_DIR})
  # The SDK needs only C++20; a plugin project may select a later standard.
  if(CMAKE_CXX_COMPILER_LOADED)
    target_compile_features(melon_sdk INTERFACE cxx_std_20)
  endif()
  target_include_directories(melon_sdk SYSTEM INTERFACE
    ${MELON_ARMADILLO_INCLUDE_DIR} ${MELON_CEREAL_INCLUDE_DIR})
  # Armadillo calls OpenBLAS directly: its wrapper library would load several more on every run.
  target_compile_definitions(melon_sdk INTERFACE
    ARMA_DONT_USE_WRAPPER ARMA_DONT_USE_OPENMP ARMA_DONT_USE_ARPACK ARMA_DONT_USE_SUPERLU
    ARMA_DONT_USE_HDF5 ARMA_DONT_PRINT_EXCEPTIONS ARMA_WARN_LEVEL=0)
endif()

# melon_add_plugin(NAME SOURCE...) builds NAME.so, which exports only melon_entry.
function(melon_add_plugin name)
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin_exports.map)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES PREFIX "" SUFFIX ".so" LINK_DEPENDS ${exports}
    C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_link_libraries(${name} PRIVATE melon::sdk ${MELON_BLAS_LIBRARY} m)
  target_link_options(${name} PRIVATE LINKER:--as-needed LINKER:--gc-sections
    "LINKER:--version-script=${exports}")
  # A missing symbol should fail the link, not a run. Sanitizers leave theirs to the program.
  if(NOT MELON_SANITIZE)
    target_link_options(${name} PRIVATE LINKER:-z,defs)
  endif()
endfunction()
