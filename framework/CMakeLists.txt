# One library per directory. A directory may include only itself and those listed before it, which
# the test `layers` enforces.
set(layers
  text system table input/core input/formats input/inference dataset plugin estimator metrics
  protocols inspection experiment evaluation results report/plot report/figures report run/storage
  run authoring)
set_property(GLOBAL PROPERTY melon_framework_layers ${layers})

add_library(melon_framework_settings INTERFACE)
target_include_directories(melon_framework_settings INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(melon_framework_settings INTERFACE
  BOOST_DLL_USE_STD_FS MELON_VERSION="${PROJECT_VERSION}")
target_link_libraries(melon_framework_settings INTERFACE
  melon::sdk melon_highway Boost::headers TBB::tbb FastFloat::fast_float
  nlohmann_json::nlohmann_json PkgConfig::sqlite ZLIB::ZLIB PkgConfig::yaml PkgConfig::xxhash
  PkgConfig::utf8proc Threads::Threads ${Iconv_LIBRARIES} ${CMAKE_DL_LIBS})

# Each library links the one before it, so a call into a later layer cannot be resolved by accident.
set(lower_library melon_framework_settings)
foreach(layer IN LISTS layers)
  string(REPLACE "/" "_" library melon_${layer})
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  add_library(${library} STATIC ${sources})
  target_link_libraries(${library} PUBLIC ${lower_library})
  if(layer STREQUAL text)
    target_precompile_headers(${library} PRIVATE ${melon_standard_headers} ${melon_cereal_headers})
  else()
    target_precompile_headers(${library} REUSE_FROM melon_text)
  endif()
  set(lower_library ${library})
endforeach()
add_library(melon_framework ALIAS ${lower_library})

# A run's manifest records the version of Armadillo, which only the plugins use.
set_source_files_properties(run/storage/provenance.cpp PROPERTIES
  COMPILE_DEFINITIONS MELON_ARMADILLO_VERSION="${Armadillo_VERSION}")

# GCC cannot compile Highway's AVX-512 code unoptimized.
set_source_files_properties(input/core/simd_scan.cpp PROPERTIES
  COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)

# The file explains why.
if(MELON_SANITIZE STREQUAL thread)
  set_source_files_properties(system/parallel.cpp PROPERTIES
    COMPILE_OPTIONS -fno-sanitize=thread COMPILE_DEFINITIONS MELON_THREAD_SANITIZER SKIP_PRECOMPILE_HEADERS ON)
endif()
