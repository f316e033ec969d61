melon_add_plugin(minmax minmax.cpp)
