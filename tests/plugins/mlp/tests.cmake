# The gradient check calls the network directly.
set(network_sources network.cpp propagation.cpp simd_loops.cpp)
list(TRANSFORM network_sources PREPEND ${PROJECT_SOURCE_DIR}/plugins/mlp/)
target_sources(test_plugins_mlp PRIVATE ${network_sources})
target_link_libraries(test_plugins_mlp PRIVATE melon_common)
# GCC cannot compile Highway's exponential of floats unoptimized.
set_source_files_properties(${PROJECT_SOURCE_DIR}/plugins/mlp/simd_loops.cpp PROPERTIES
  COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
