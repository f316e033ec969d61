melon_add_plugin(naive_bayes naive_bayes.cpp)
