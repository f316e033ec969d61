melon_add_plugin(bagging bagging.cpp)
