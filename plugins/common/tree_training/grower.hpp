// Grows a classification or regression tree.
#pragma once

#include <melon/context.hpp>

#include "common/tree/tree_model.hpp"
#include "common/tree_training/tree_parameters.hpp"

namespace melon::common {

struct GrowthOptions {
  // Whether to fill TreeModel::node_statistics.
  bool record_statistics = false;
  // Also record categories and candidates (in a large tree, candidates only near the root).
  bool record_details = false;
  // Not part of a forest, so it may use all threads and does not share the table.
  bool is_standalone = false;
};

TreeModel grow_tree(Context context, const Training& training, const TreeParameters& parameters,
                    GrowthOptions options, Random random);

}  // namespace melon::common
