// Grows one tree best-first: the leaf with the highest gain is split next.
#pragma once

#include <optional>

#include "common/tree/tree.hpp"
#include "gradient_boosting/leaf_searcher.hpp"

namespace melon::boosting {

// State shared by all trees of one fit.
struct GrowthContext {
  const common::BinnedTable& binned_table;
  const HistogramLayout& layout;
  const Derivatives& derivatives;
  size_t row_count = 0;
  size_t max_leaves = 0;
  std::optional<size_t> max_depth;
  double step_scale = 0;     // leaf value = step_scale × Newton step
  size_t min_task_cost = 0;  // minimum work per parallel task, in histogram additions
};

using SplitGains = std::vector<std::pair<uint32_t, double>>;  // each split's column and gain

struct GrownTree {
  common::Tree tree;
  SplitGains gains;
};

// Reuses its buffers between trees. Not thread-safe.
class TreeGrower {
 public:
  TreeGrower(Context context, const GrowthContext& growth)
      : context_(context),
        growth_(growth),
        quantization_(growth.derivatives.quantization),
        partition_(growth.row_count, growth.derivatives),
        searcher_(context, growth.layout, quantization_, partition_, growth.min_task_cost) {}

  // Fits a tree to the residuals, and adds its prediction to each row's score.
  GrownTree grow_tree(const float* residuals, double* scores);

 private:
  bool can_split(const Leaf& leaf) const;
  uint32_t add_split(common::Tree& tree, const Leaf& leaf);
  void split_leaf(common::Tree& tree, size_t index);

  Context context_;
  const GrowthContext& growth_;
  Quantization quantization_;
  RowPartition partition_;
  LeafSearcher searcher_;
  std::vector<Leaf> leaves_;
  std::vector<uint8_t> goes_right_;  // indexed by the split column's code
};

}  // namespace melon::boosting
