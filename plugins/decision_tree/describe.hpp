// Describes a tree for `melon show` and the report.
#pragma once

#include <melon/description.hpp>

#include "common/tree/tree_model.hpp"
#include "common/tree_training/tree_parameters.hpp"

namespace melon::common {

// Adds the tree's nodes, leaf count and depth to `description`. Requires model.node_statistics.
void describe_tree(const TreeModel& model, MissingValuePolicy missing_policy,
                   Description& description);

}  // namespace melon::common
