melon_add_plugin(one_vs_rest one_vs_rest.cpp)
