#include "pruning.hpp"

#include <numeric>

#include "fractional_traversal.hpp"

namespace melon::common {
namespace {

// Whether a < b by more than rounding error.
bool is_strictly_less(double a, double b) { return a < b * (1 - 1e-10); }

double sum_children(const Tree& tree, size_t node, const std::vector<double>& values) {
  const auto first = values.begin() + tree[node].first_child;
  return std::accumulate(first, first + tree.get_branch_count(node), 0.0);
}

}  // namespace

std::vector<double> compute_validation_losses(const TreeModel& model,
                                              MissingValuePolicy missing_policy, const Rows& rows) {
  std::vector<double> predictions;
  predictions.reserve(model.node_statistics.size());
  for (const NodeStatistics& statistics : model.node_statistics)
    predictions.push_back(model.distributions.get_prediction(statistics.value));
  std::vector<double> losses(model.tree.size());
  std::vector<NodeVisit> visits;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows.weight(i) == 0) continue;
    collect_visited_nodes(model, missing_policy, rows.table, i, visits);
    for (const auto [node, fraction] : visits) {
      const double error = predictions[node] - rows.targets[i];
      const double loss = model.distributions.get_class_count() > 0
                              ? static_cast<double>(error != 0)
                              : error * error;
      losses[node] += rows.weight(i) * fraction * loss;
    }
  }
  return losses;
}

std::vector<bool> pre_prune(const Tree& tree, const std::vector<double>& losses) {
  std::vector<bool> is_pruned(tree.size());
  for (size_t node = 0; node < tree.size(); ++node)
    is_pruned[node] = !is_strictly_less(sum_children(tree, node, losses), losses[node]);
  return is_pruned;
}

std::vector<bool> post_prune(const Tree& tree, std::vector<double> losses) {
  std::vector<bool> is_pruned(tree.size());
  for (size_t node = tree.size(); node-- > 0;) {
    if (tree[node].is_leaf()) continue;
    const double subtree_loss = sum_children(tree, node, losses);
    is_pruned[node] = is_strictly_less(losses[node], subtree_loss);
    if (!is_pruned[node]) losses[node] = subtree_loss;
  }
  return is_pruned;
}

std::vector<bool> prune_by_cost_complexity(const TreeModel& model, double alpha) {
  const Tree& tree = model.tree;
  std::vector<bool> is_pruned(tree.size());
  std::vector<double> savings(tree.size());  // cost of a leaf minus cost of the best subtree
  for (size_t node = tree.size(); node-- > 0;) {
    if (tree[node].is_leaf()) continue;
    const NodeStatistics& statistics = model.node_statistics[node];
    const double saving = statistics.gain * (statistics.weight / model.node_statistics[0].weight) -
                          alpha * (tree.get_branch_count(node) - 1) +
                          sum_children(tree, node, savings);
    is_pruned[node] = saving <= 0;
    savings[node] = std::max(saving, 0.0);
  }
  return is_pruned;
}

}  // namespace melon::common
