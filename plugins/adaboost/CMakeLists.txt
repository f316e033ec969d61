melon_add_plugin(adaboost adaboost.cpp)
