melon_add_plugin(mlp mlp.cpp network.cpp propagation.cpp training.cpp simd_loops.cpp)
