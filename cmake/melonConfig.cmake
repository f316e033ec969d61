# find_package(melon): gives the target melon::sdk and melon_add_plugin(NAME SOURCE...).
include(${CMAKE_CURRENT_LIST_DIR}/melon_add_plugin.cmake)
