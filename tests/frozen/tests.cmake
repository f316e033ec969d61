# It sees the frozen header alone, and none of today's SDK.
add_library(abi_1 MODULE ${CMAKE_CURRENT_LIST_DIR}/abi_1/plugin.c)
set_target_properties(abi_1 PROPERTIES PREFIX "")
target_include_directories(abi_1 PRIVATE ${CMAKE_CURRENT_LIST_DIR}/abi_1)
add_dependencies(test_frozen abi_1 melon)

# The same 1.0 source, compiled as a 1.0 binary was and against the current SDK.
add_library(sdk_1 MODULE ${CMAKE_CURRENT_LIST_DIR}/sdk_1/wrapper.cpp)
set_target_properties(sdk_1 PROPERTIES PREFIX "" CXX_STANDARD 20)
target_include_directories(sdk_1 SYSTEM PRIVATE ${CMAKE_CURRENT_LIST_DIR}/sdk_1)
target_compile_definitions(sdk_1 PRIVATE $<TARGET_PROPERTY:melon_sdk,INTERFACE_COMPILE_DEFINITIONS>)
target_link_libraries(sdk_1 PRIVATE ${MELON_BLAS_LIBRARY})
melon_add_plugin(sdk_1_recompiled ${CMAKE_CURRENT_LIST_DIR}/sdk_1/wrapper.cpp)
set_target_properties(sdk_1_recompiled PROPERTIES CXX_STANDARD 20 OUTPUT_NAME sdk_1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/recompiled)
add_dependencies(test_frozen sdk_1 sdk_1_recompiled)
