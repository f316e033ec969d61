# How melon's own code is compiled. Outside plugins get only what melon_add_plugin sets.

# -O3 is kept for the plugins: the rest gains nothing from it and builds faster without.
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
# -fPIC throughout, so that libraries and programs can share precompiled headers.
add_compile_options(-fPIC -Wall -Wextra -Wshadow -fno-math-errno -fno-trapping-math)
add_link_options(LINKER:--as-needed)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options(-fvect-cost-model=dynamic)
endif()
if(MELON_SANITIZE)
  add_compile_options(-fsanitize=${MELON_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${MELON_SANITIZE})
  # Instrumented code takes several times as long to optimize, so only the plugins, whose vector
  # code needs it, and the fuzzers are.
  string(REPLACE "-O2" "-O0" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
endif()
if(MELON_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link -O1)
endif()

set(melon_standard_headers
  <algorithm> <array> <atomic> <cmath> <filesystem> <format> <functional> <map> <memory> <mutex>
  <numeric> <optional> <ranges> <set> <span> <sstream> <string> <string_view> <unordered_map> <vector>)
set(melon_cereal_headers <cereal/cereal.hpp> <cereal/types/string.hpp> <cereal/types/vector.hpp>)
