melon_add_plugin(dummy dummy.cpp)
