melon_add_plugin(pca pca.cpp covariance.cpp lanczos.cpp)
