target_sources(test_plugins_ensembles PRIVATE ${CMAKE_CURRENT_LIST_DIR}/helpers.cpp)
