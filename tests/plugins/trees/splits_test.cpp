// Compares every node of a tree with a brute-force split search written from the definitions.

#include <boost/test/unit_test.hpp>
#include <numeric>

#include "plugins/trees/support.hpp"
#include "text/format.hpp"

using namespace melon::test;
using melon::TreeNode;
using melon::core::format_text;

namespace {

struct SplitOptions {
  bool uses_entropy = false;
  bool is_fractional = false;
  bool is_multiway = false;
  size_t min_samples_leaf = 1;

  std::string to_yaml(const TestDataset& dataset) const {
    return make_tree_yaml(
        format_text("{}missing: {}, categorical_split: {}, min_samples_leaf: {}",
                    uses_entropy && dataset.class_count > 0 ? "criterion: entropy, " : "",
                    is_fractional ? "fractional" : "best_side", is_multiway ? "multiway" : "binary",
                    min_samples_leaf));
  }
};

// Sums over a set of rows: the weight of each class, or the weighted sums of y and y².
struct TargetSums {
  double row_count = 0;
  double weight = 0;
  std::array<double, 12> sums{};

  TargetSums add_scaled(const TargetSums& other, double sign = 1) const {
    TargetSums result{row_count + sign * other.row_count, weight + sign * other.weight, sums};
    std::ranges::transform(sums, other.sums, result.sums.begin(),
                           [=](double a, double b) { return a + sign * b; });
    return result;
  }
};

using WeightedRowList = std::vector<std::pair<size_t, double>>;  // (row index, weight)

class BruteForceChecker {
 public:
  BruteForceChecker(const TestDataset& dataset, const SplitOptions& split_options)
      : dataset_(dataset), split_options_(split_options) {}

  void check_tree(const ParsedTreeDescription& model) const {
    std::vector<WeightedRowList> node_rows(model.nodes.size());
    for (size_t i = 0; i < dataset_.size(); ++i) {
      if (dataset_.get_rows().weight(i) > 0)
        node_rows[0].emplace_back(i, dataset_.get_rows().weight(i));
    }
    for (size_t node_index = 0; node_index < model.nodes.size(); ++node_index) {
      const TreeNode& node = model.nodes[node_index];
      const TargetSums node_sums = compute_sums(node_rows[node_index]);
      BOOST_REQUIRE_SMALL(node.weight - node_sums.weight, 1e-9);
      double best_gain = -1;
      for (size_t j = 0; j < dataset_.get_table_view().columns(); ++j)
        best_gain = std::max(best_gain, find_best_gain(node_rows[node_index], j));
      if (!node.column) {
        // The datasets with fractional rows are unweighted, so a node's weight is its row count.
        const bool has_at_most_one_row = split_options_.is_fractional && node.weight < 1 + 1e-9;
        BOOST_REQUIRE(best_gain < 1e-9 || has_at_most_one_row);
        continue;
      }
      BOOST_REQUIRE_SMALL(node.gain.value_or(HUGE_VAL) - best_gain, 1e-9);
      BOOST_REQUIRE_SMALL(route_rows(model, node_index, *node.column, node_rows) - best_gain, 1e-9);
    }
  }

 private:
  TargetSums compute_sums(const WeightedRowList& rows) const {
    TargetSums sum;
    for (const auto& [row, weight] : rows) {
      const double y = dataset_.targets[row];
      sum.row_count += 1;
      sum.weight += weight;
      sum.sums[dataset_.class_count > 0 ? static_cast<size_t>(y) : 0] +=
          dataset_.class_count > 0 ? weight : weight * y;
      if (dataset_.class_count == 0) sum.sums[1] += weight * y * y;
    }
    return sum;
  }

  double compute_impurity(const TargetSums& target_sums) const {
    if (dataset_.class_count == 0)
      return target_sums.sums[1] / target_sums.weight -
             std::pow(target_sums.sums[0] / target_sums.weight, 2);
    double sum = 0;
    for (size_t k = 0; k < dataset_.class_count; ++k) {
      const double p = target_sums.sums[k] / target_sums.weight;
      if (p > 0) sum += split_options_.uses_entropy ? -p * std::log2(p) : p * (1 - p);
    }
    return sum;
  }

  // The total weight of `branches` may be less than `node_weight`.
  double compute_gain(const std::vector<TargetSums>& branches, double node_weight) const {
    TargetSums node_sums;
    double child_impurity = 0;
    for (const TargetSums& branch : branches) {
      if (branch.row_count < static_cast<double>(split_options_.min_samples_leaf)) return -1;
      node_sums = node_sums.add_scaled(branch);
      child_impurity += branch.weight * compute_impurity(branch);
    }
    return branches.size() < 2
               ? -1
               : (node_sums.weight * compute_impurity(node_sums) - child_impurity) / node_weight;
  }

  double compute_gain_with_missing(std::vector<TargetSums> branches, const TargetSums& missing,
                                   double node_weight) const {
    if (split_options_.is_fractional || missing.row_count == 0)
      return compute_gain(branches, node_weight);
    double best_gain = -1;
    for (TargetSums& branch : branches) {
      const TargetSums original = std::exchange(branch, branch.add_scaled(missing));
      best_gain = std::max(best_gain, compute_gain(branches, node_weight));
      branch = original;
    }
    return best_gain;
  }

  double find_best_gain(const WeightedRowList& rows, size_t j) const {
    std::map<double, WeightedRowList> by_value;
    WeightedRowList missing_rows;
    for (const auto& row : rows) {
      const double cell = dataset_.get_table_view()(row.first, j);
      (std::isnan(cell) ? missing_rows : by_value[cell]).push_back(row);
    }
    std::vector<TargetSums> groups;
    TargetSums known;
    for (const auto& [value, group] : by_value)
      known = known.add_scaled(groups.emplace_back(compute_sums(group)));
    const TargetSums missing = compute_sums(missing_rows);
    const double weight = known.weight + missing.weight;
    const bool is_categorical = dataset_.get_table_view().categorical(j);
    if (is_categorical && split_options_.is_multiway)
      return compute_gain_with_missing(groups, missing, weight);

    double best_gain = -1;
    TargetSums left;
    for (size_t split_index = 0;
         split_index < (is_categorical ? size_t{1} << groups.size() : groups.size());
         ++split_index) {
      left = is_categorical ? TargetSums() : left.add_scaled(groups[split_index]);
      for (size_t g = 0; is_categorical && g < groups.size(); ++g) {
        if ((split_index >> g & 1U) != 0) left = left.add_scaled(groups[g]);
      }
      best_gain = std::max(best_gain, compute_gain_with_missing({left, known.add_scaled(left, -1)},
                                                                missing, weight));
    }
    return best_gain;
  }

  static bool is_branch_taken(const TreeNode& branch, double cell, bool is_categorical) {
    if (std::isnan(cell)) return branch.missing;
    if (is_categorical) return std::ranges::contains(branch.categories, static_cast<size_t>(cell));
    if (branch.at_most) return cell <= *branch.at_most;
    return branch.above ? cell > *branch.above : !branch.missing;
  }

  // Routes the node's rows by column `j` as `model` describes, and returns the split's gain.
  double route_rows(const ParsedTreeDescription& model, size_t node_index, size_t j,
                    std::vector<WeightedRowList>& node_rows) const {
    const std::vector<size_t> children = model.find_children(node_index);
    std::vector<TargetSums> branches;
    double routed_weight = 0;
    for (const size_t child : children) {
      for (const auto& row : node_rows[node_index]) {
        if (is_branch_taken(model.nodes[child], dataset_.get_table_view()(row.first, j),
                            dataset_.get_table_view().categorical(j)))
          node_rows[child].push_back(row);
      }
      if (!node_rows[child].empty())
        routed_weight += branches.emplace_back(compute_sums(node_rows[child])).weight;
    }
    check_midpoint(model.nodes[children[0]].at_most, node_rows[node_index], j);
    for (const size_t child : children) {
      const double fraction = compute_sums(node_rows[child]).weight / routed_weight;
      for (const auto& [row, weight] : node_rows[node_index]) {
        if (split_options_.is_fractional && fraction > 0 &&
            std::isnan(dataset_.get_table_view()(row, j)))
          node_rows[child].emplace_back(row, weight * fraction);
      }
    }
    return compute_gain(branches, model.nodes[node_index].weight);
  }

  void check_midpoint(std::optional<double> threshold, const WeightedRowList& rows,
                      size_t j) const {
    if (!threshold) return;
    double below = -HUGE_VAL;
    double above = HUGE_VAL;
    for (const auto& row : rows) {
      const double cell = dataset_.get_table_view()(row.first, j);
      if (cell <= *threshold) below = std::max(below, cell);
      if (cell > *threshold) above = std::min(above, cell);
    }
    BOOST_REQUIRE_EQUAL(*threshold, (below + above) / 2);
  }

  const TestDataset& dataset_;
  SplitOptions split_options_;
};

void check_every_node(const MixedDatasetOptions& dataset_options,
                      const SplitOptions& split_options) {
  const TestDataset dataset = make_mixed_dataset(dataset_options);
  BOOST_TEST_CONTEXT(split_options.to_yaml(dataset)
                     << " on " << dataset_options.class_count << " classes") {
    const ParsedTreeDescription model(FittedTestModel(split_options.to_yaml(dataset), dataset));
    BOOST_TEST(model.nodes.size() > 10);
    BruteForceChecker(dataset, split_options).check_tree(model);
  }
}

// Calls `check_target` for each combination of target type and criterion.
void for_each_target(
    const std::function<void(size_t class_count, bool uses_entropy)>& check_target) {
  check_target(0, false);
  for (const size_t class_count : {2, 12}) {
    check_target(class_count, false);
    check_target(class_count, true);
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(splits)

BOOST_AUTO_TEST_CASE(numeric_splits_match_brute_force) {
  for_each_target([](size_t class_count, bool uses_entropy) {
    check_every_node({.row_count = 400, .class_count = class_count},
                     {.uses_entropy = uses_entropy});
  });
}

BOOST_AUTO_TEST_CASE(splits_with_weights_missing_values_and_categories_match_brute_force) {
  for_each_target([](size_t class_count, bool uses_entropy) {
    check_every_node({.row_count = 350,
                      .class_count = class_count,
                      .missing_fraction = 0.15,
                      .has_weights = true,
                      .category_counts = {2, 5}},
                     {.uses_entropy = uses_entropy});
  });
}

BOOST_AUTO_TEST_CASE(splits_with_min_samples_leaf_match_brute_force) {
  for_each_target([](size_t class_count, bool uses_entropy) {
    check_every_node({.row_count = 400,
                      .class_count = class_count,
                      .missing_fraction = 0.1,
                      .has_weights = true},
                     {.uses_entropy = uses_entropy, .min_samples_leaf = 7});
  });
}

BOOST_AUTO_TEST_CASE(ordering_many_categories_finds_the_best_subset) {
  check_every_node(
      {.row_count = 80, .class_count = 0, .missing_fraction = 0.1, .category_counts = {9}}, {});
  check_every_node(
      {.row_count = 120, .class_count = 2, .has_weights = true, .category_counts = {10}}, {});
}

BOOST_AUTO_TEST_CASE(multiway_splits_match_brute_force) {
  for_each_target([](size_t class_count, bool uses_entropy) {
    check_every_node({.row_count = 150,
                      .class_count = class_count,
                      .missing_fraction = 0.1,
                      .category_counts = {3, 8}},
                     {.uses_entropy = uses_entropy,
                      .is_multiway = true,
                      .min_samples_leaf = uses_entropy ? 3U : 1U});
  });
}

BOOST_AUTO_TEST_CASE(fractional_splits_match_brute_force) {
  for_each_target([](size_t class_count, bool uses_entropy) {
    check_every_node(
        {.row_count = 80,
         .class_count = class_count,
         .missing_fraction = 0.15,
         .category_counts = {4}},
        {.uses_entropy = uses_entropy, .is_fractional = true, .is_multiway = uses_entropy});
  });
}

// These nodes have no presorted lists, and too many distinct values for a histogram.
BOOST_AUTO_TEST_CASE(splits_found_by_per_node_sorting_match_brute_force) {
  for_each_target([](size_t class_count, bool uses_entropy) {
    check_every_node(
        {.row_count = 1500, .class_count = class_count, .missing_fraction = 0.05},
        {.uses_entropy = uses_entropy, .is_fractional = true, .min_samples_leaf = 120});
  });
}

BOOST_AUTO_TEST_SUITE_END()
