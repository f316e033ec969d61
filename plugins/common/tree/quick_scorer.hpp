// QuickScorer prediction for small trees, such as those of boosting. Evaluating every split on a
// vector of rows is faster than following each row's path.
#pragma once

#include <melon/table.hpp>
#include <span>

#include "common/tree/tree.hpp"

namespace melon::common {

// Computes the same result as compute_leaf_values and returns true. Returns false without writing
// `values` if the tree is too large or unsupported, or there are too few rows.
bool try_quick_score(const Tree& tree, Table table, size_t first_row, std::span<double> values);

}  // namespace melon::common
