melon_add_plugin(impute impute.cpp)
