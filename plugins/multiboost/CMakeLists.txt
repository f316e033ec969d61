melon_add_plugin(multiboost multiboost.cpp)
