target_sources(test_plugins_trees PRIVATE ${CMAKE_CURRENT_LIST_DIR}/support.cpp)
