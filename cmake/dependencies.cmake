find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
find_package(TBB CONFIG REQUIRED)
find_package(FastFloat CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(Iconv REQUIRED)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-cpp)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy libhwy-contrib)

# Vector code is compiled for AVX-512, AVX2 and any CPU: each further target costs build time.
add_library(melon_highway INTERFACE)
target_link_libraries(melon_highway INTERFACE PkgConfig::highway)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_definitions(melon_highway INTERFACE
    "HWY_DISABLED_TARGETS=((HWY_EMU128-1)&~(HWY_AVX3|HWY_AVX2))")
else()
  # The vector code needs vectors of a fixed width, and is tested only on x86 and this path.
  target_compile_definitions(melon_highway INTERFACE "HWY_DISABLED_TARGETS=(HWY_EMU128-1)")
endif()
