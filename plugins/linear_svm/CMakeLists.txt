melon_add_plugin(linear_svm linear_svm.cpp coordinate_ascent.cpp augmented_lagrangian.cpp subproblem.cpp smoothed_hinge.cpp hinge_kernels.cpp newton_sums.cpp)
