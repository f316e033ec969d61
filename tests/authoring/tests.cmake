# The scaffold's source and the tutorial's examples are built, and checked, as test plugins.
melon_add_plugin(perceptron ${PROJECT_SOURCE_DIR}/framework/authoring/scaffold/perceptron.cpp)
melon_add_plugin(clip ${PROJECT_SOURCE_DIR}/docs/examples/clip.cpp)
melon_add_plugin(midpoint ${PROJECT_SOURCE_DIR}/docs/examples/midpoint.c)
melon_add_plugin(shifted ${PROJECT_SOURCE_DIR}/docs/examples/shifted.cpp)
# Two plugins with the same class name, built without melon_add_plugin's hidden visibility.
foreach(value IN ITEMS 1 2)
  add_library(constant_${value} MODULE ${CMAKE_CURRENT_LIST_DIR}/constant_regressor.cpp)
  set_target_properties(constant_${value} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET default
    VISIBILITY_INLINES_HIDDEN OFF)
  target_compile_definitions(constant_${value} PRIVATE ANSWER=${value})
  target_link_libraries(constant_${value} PRIVATE melon::sdk)
endforeach()
add_dependencies(test_authoring melon faulty perceptron clip midpoint shifted constant_1 constant_2)

add_custom_target(plugin_reference COMMENT "Writing docs/plugins.md"
  COMMAND ${CMAKE_COMMAND} -E env MELON_WRITE_REFERENCE=1
    $<TARGET_FILE:test_authoring> --run_test=the_plugin_reference_is_current)
add_dependencies(plugin_reference test_authoring)
