// Pruning (the book's section 4.3). Each method takes a fully grown tree with node statistics and
// returns a mask of the nodes to turn into leaves.
#pragma once

#include <melon/context.hpp>

#include "common/tree/tree_model.hpp"
#include "common/tree_training/tree_parameters.hpp"

namespace melon::common {

// Returns each node's loss as a leaf on the validation rows that reach it: the misclassified
// weight, or the weighted squared error.
std::vector<double> compute_validation_losses(const TreeModel& model,
                                              MissingValuePolicy missing_policy, const Rows& rows);

// Keeps a split only if its children, as leaves, have a strictly lower loss. Split selection does
// not use the validation rows, so applying this after growth equals applying it during growth.
std::vector<bool> pre_prune(const Tree& tree, const std::vector<double>& losses);

// Bottom-up: replaces a subtree with a leaf only if the leaf has a strictly lower loss.
std::vector<bool> post_prune(const Tree& tree, std::vector<double> losses);

// Selects the smallest subtree that minimizes mean leaf impurity + alpha × leaf count.
std::vector<bool> prune_by_cost_complexity(const TreeModel& model, double alpha);

}  // namespace melon::common
