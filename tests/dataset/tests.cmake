target_sources(test_dataset PRIVATE ${CMAKE_CURRENT_LIST_DIR}/dataset_helpers.cpp)
