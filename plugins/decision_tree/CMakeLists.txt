melon_add_plugin(decision_tree decision_tree.cpp describe.cpp fractional_traversal.cpp pruning.cpp)
