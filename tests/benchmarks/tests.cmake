# Built only on request: cmake --build build --target kernel_benchmark
add_executable(kernel_benchmark EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/kernels.cpp)
target_link_libraries(kernel_benchmark PRIVATE melon_common)
target_compile_options(kernel_benchmark PRIVATE -O3)
