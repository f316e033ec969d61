// Helpers shared by the tree tests.
#pragma once

#include <map>
#include <melon/description.hpp>

#include "support/fitting.hpp"

namespace melon::test {

// The parsed JSON description of a model.
struct ParsedTreeDescription {
  std::map<std::string, double> facts;
  std::vector<double> importances;
  std::vector<TreeNode> nodes;

  explicit ParsedTreeDescription(const FittedTestModel& fitted);
  std::vector<size_t> find_children(size_t node) const;
};

// "{type: decision_tree, PARAMETERS}"
std::string make_tree_yaml(const std::string& parameters = "");

struct MixedDatasetOptions {
  size_t row_count = 300;
  size_t class_count = 2;                    // 0 for regression
  double missing_fraction = 0;               // of all cells
  bool has_weights = false;                  // real-valued weights, 20% of them 0
  std::vector<size_t> category_counts = {};  // one per additional categorical column
  uint64_t seed = 1;
};

// Generates noisy targets from five numeric columns: two without ties, one that is mostly zero, one
// with 10 distinct values and one with about 100.
TestDataset make_mixed_dataset(const MixedDatasetOptions& options);

}  // namespace melon::test
