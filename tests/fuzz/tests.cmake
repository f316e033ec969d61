# Each NAME_fuzz.cpp is a libFuzzer target. Under MELON_FUZZ (clang) it becomes the program
# NAME_fuzz; otherwise it is only compiled, so that it cannot rot.
file(GLOB fuzz_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/*_fuzz.cpp)
foreach(source IN LISTS fuzz_sources)
  cmake_path(GET source STEM name)
  if(MELON_FUZZ)
    add_executable(${name} ${source})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${source})
  endif()
  target_link_libraries(${name} PRIVATE melon_framework)
endforeach()
