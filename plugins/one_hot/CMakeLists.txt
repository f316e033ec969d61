melon_add_plugin(one_hot one_hot.cpp)
