melon_add_plugin(svm svm.cpp training.cpp examples.cpp solver.cpp working_set.cpp smo.cpp newton.cpp kernel.cpp kernel_matrix.cpp
  row_cache.cpp decision_functions.cpp probability.cpp simd_loops.cpp)
