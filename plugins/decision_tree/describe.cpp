#include "describe.hpp"

#include <algorithm>

namespace melon::common {
namespace {

TreeNode describe_node(const TreeModel& model, size_t node_index) {
  const NodeStatistics& statistics = model.node_statistics[node_index];
  TreeNode tree_node{.weight = statistics.weight,
                     .value = model.distributions.get_prediction(statistics.value),
                     .class_weights = std::vector<double>(model.distributions.get_class_count())};
  if (model.distributions.get_class_count() > 0) {
    model.distributions.for_each_class(statistics.value, [&](size_t k, double fraction) {
      tree_node.class_weights[k] = fraction * statistics.weight;
    });
  }
  if (model.tree[node_index].is_leaf()) return tree_node;
  tree_node.column = model.tree[node_index].get_column();
  tree_node.gain = statistics.gain;
  for (const auto [column, gain, threshold] : statistics.candidates) {
    tree_node.candidates.push_back(
        {column, gain, std::isfinite(threshold) ? std::optional(threshold) : std::nullopt});
  }
  return tree_node;
}

void describe_branch(const TreeModel& model, MissingValuePolicy missing_policy, size_t parent,
                     size_t child, TreeNode& tree_node) {
  const Node& split_node = model.tree[parent];
  const size_t branch_index = child - split_node.first_child;
  tree_node.parent = parent;
  tree_node.missing = missing_policy == MissingValuePolicy::best_side &&
                      model.tree.select_branch(split_node, NAN) == branch_index;
  if (split_node.get_split_type() == Node::SplitType::multiway) {
    tree_node.categories = {branch_index};
  } else if (split_node.get_split_type() != Node::SplitType::threshold) {
    for (const uint32_t category : model.node_statistics[parent].categories) {
      if (model.tree.select_branch(split_node, category) == branch_index)
        tree_node.categories.push_back(category);
    }
  } else if (std::isfinite(split_node.value)) {
    (branch_index == 0 ? tree_node.at_most : tree_node.above) = split_node.value;
  }
}

}  // namespace

void describe_tree(const TreeModel& model, MissingValuePolicy missing_policy,
                   Description& description) {
  const Tree& tree = model.tree;
  std::vector<size_t> parents(tree.size());
  std::vector<size_t> depths(tree.size());
  for (size_t node_index = 0; node_index < tree.size(); ++node_index) {
    std::fill_n(&parents[tree[node_index].first_child], tree.get_branch_count(node_index),
                node_index);
    std::fill_n(&depths[tree[node_index].first_child], tree.get_branch_count(node_index),
                depths[node_index] + 1);
    TreeNode tree_node = describe_node(model, node_index);
    if (node_index > 0)
      describe_branch(model, missing_policy, parents[node_index], node_index, tree_node);
    description.node(tree_node);
  }
  description.fact("leaves", static_cast<double>(tree.count_leaves()));
  description.fact("depth", static_cast<double>(std::ranges::max(depths)));
}

}  // namespace melon::common
