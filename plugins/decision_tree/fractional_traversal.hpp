// Row-by-row traversal that can divide a row among branches. Requires TreeModel::node_statistics.
#pragma once

#include <melon/context.hpp>

#include "common/tree/tree_model.hpp"
#include "common/tree_training/tree_parameters.hpp"

namespace melon::common {

struct NodeVisit {
  size_t node;
  double fraction;  // of the row
};

// Fills `visits` with every node that `row` reaches. Under MissingValuePolicy::fractional, a
// missing value sends the row to all branches in proportion to their training weights.
void collect_visited_nodes(const TreeModel& model, MissingValuePolicy missing_policy, Table table,
                           size_t row, std::vector<NodeVisit>& visits);

// Weights each leaf that a row reaches by the row's fraction at that leaf.
void predict_with_fractional_rows(Context context, const TreeModel& model, Table table,
                                  Prediction prediction);

}  // namespace melon::common
