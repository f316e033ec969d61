// Predictions of one tree, or the mean of several trees.
#pragma once

#include <melon/context.hpp>

#include "common/tree/tree_model.hpp"

namespace melon::common {

// The prediction for row i is unspecified if row_mask[i] is 0.
void predict_with_tree(Context context, const TreeModel& model, Table table, Prediction prediction,
                       std::span<const double> row_mask = {});

// A class's score is its mean fraction over the leaves that the row reaches.
void predict_with_trees(Context context, std::span<const TreeModel> trees, Table table,
                        Prediction prediction);

}  // namespace melon::common
