melon_add_plugin(knn knn.cpp kd_tree.cpp search.cpp candidate_list.cpp quantization.cpp simd_loops.cpp)
