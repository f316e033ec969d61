melon_add_plugin(lda lda.cpp discriminants.cpp)
