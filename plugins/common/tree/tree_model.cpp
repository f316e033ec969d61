#include "common/tree/tree_model.hpp"

#include <algorithm>
#include <numeric>

#include "common/statistics/sum.hpp"

namespace melon::common {

double LeafDistributions::import_value(const LeafDistributions& other, double value) {
  if (class_count_ == 0 || value < static_cast<double>(class_count_)) return value;
  return add(other.get_mixture(static_cast<size_t>(value)));
}

double LeafDistributions::get_prediction(double value) const {
  if (class_count_ == 0 || value < static_cast<double>(class_count_)) return value;
  const std::span<const ClassFraction> class_fractions = get_mixture(static_cast<size_t>(value));
  return std::ranges::max_element(class_fractions, {}, &ClassFraction::fraction)->label;
}

void LeafDistributions::check_loaded(size_t class_count) const {
  require_intact(class_count_ == class_count && !offsets_.empty() &&
                 offsets_.back() == class_fractions_.size());
  require_intact(std::ranges::adjacent_find(offsets_, std::greater_equal()) == offsets_.end());
  for (const ClassFraction& class_fraction : class_fractions_)
    require_intact(class_fraction.label < class_count && class_fraction.fraction >= 0 &&
                   class_fraction.fraction <= 1);
}

bool LeafDistributions::is_valid_value(double value) const {
  if (class_count_ == 0) return std::isfinite(value);
  return value >= 0 && value < static_cast<double>(class_count_ + offsets_.size() - 1) &&
         value == std::floor(value);
}

void TreeModel::graft_subtree(size_t leaf, const TreeModel& other,
                              const std::vector<bool>& is_pruned) {
  constexpr size_t not_copied = SIZE_MAX;
  std::vector<size_t> copy_indices(other.tree.size(), not_copied);
  copy_indices[0] = leaf;
  for (size_t node = 0; node < other.tree.size(); ++node) {
    const size_t copy_index = copy_indices[node];
    if (copy_index == not_copied) continue;
    const bool is_internal = !other.tree[node].is_leaf() && (is_pruned.empty() || !is_pruned[node]);
    if (is_internal) {
      const auto children = copy_indices.begin() + other.tree[node].first_child;
      std::iota(children, children + other.tree.get_branch_count(node),
                tree.copy_split(copy_index, other.tree, node));
    }
    if (other.node_statistics.empty()) {
      if (!is_internal)
        tree.set_value(copy_index,
                       distributions.import_value(other.distributions, other.tree[node].value));
      continue;
    }
    NodeStatistics statistics = other.node_statistics[node];
    statistics.value = distributions.import_value(other.distributions, statistics.value);
    if (!is_internal) {
      statistics = {statistics.weight, statistics.value};
      tree.set_value(copy_index, statistics.value);
    }
    node_statistics.resize(tree.size());
    node_statistics[copy_index] = std::move(statistics);
  }
}

void TreeModel::drop_node_statistics() {
  tree.shrink_to_fit();
  if (node_statistics.empty()) return;
  node_statistics = std::vector<NodeStatistics>();
  const LeafDistributions old_distributions =
      std::exchange(distributions, LeafDistributions(distributions.get_class_count()));
  for (size_t node = 0; node < tree.size(); ++node) {
    if (tree[node].is_leaf())
      tree.set_value(node, distributions.import_value(old_distributions, tree[node].value));
  }
}

std::vector<double> TreeModel::compute_importances(size_t column_count) const {
  std::vector<double> gains(column_count);
  for (size_t node = 0; node < node_statistics.size(); ++node) {
    if (!tree[node].is_leaf())
      gains[tree[node].get_column()] += node_statistics[node].weight * node_statistics[node].gain;
  }
  return normalize_to_unit_sum(std::move(gains));
}

void TreeModel::check_loaded(const Problem& problem) const {
  tree.check_loaded(problem.columns);
  distributions.check_loaded(problem.classes);
  require_intact(node_statistics.empty() || node_statistics.size() == tree.size());
  for (size_t node = 0; node < tree.size(); ++node)
    require_intact(!tree[node].is_leaf() || distributions.is_valid_value(tree[node].value));
  for (const NodeStatistics& statistics : node_statistics) {
    require_intact(distributions.is_valid_value(statistics.value) && statistics.weight >= 0 &&
                   std::isfinite(statistics.weight));
    for (const CandidateSummary& candidate : statistics.candidates)
      require_intact(candidate.column < problem.columns);
  }
}

}  // namespace melon::common
