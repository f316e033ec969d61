melon_add_plugin(zscore zscore.cpp)
