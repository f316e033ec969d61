melon_add_plugin(gradient_boosting gradient_boosting.cpp threshold_search.cpp derivatives.cpp grower.cpp
  histogram_kernels.cpp histogram_layout.cpp loss.cpp partition.cpp leaf_searcher.cpp split_search.cpp early_stopping.cpp)
