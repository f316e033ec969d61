melon_add_plugin(polynomial polynomial.cpp)
