target_sources(test_plugins_linear PRIVATE ${CMAKE_CURRENT_LIST_DIR}/helpers.cpp
  ${PROJECT_SOURCE_DIR}/plugins/pca/lanczos.cpp)
target_link_libraries(test_plugins_linear PRIVATE melon_common)
