// Splits on a categorical column. Missing values count as one extra category, the last.
#pragma once

#include "common/tree_training/threshold_search.hpp"

namespace melon::common {

// Orders a node's categories so that a threshold search finds a binary partition of them. The order
// is by mean target, which is optimal for regression and for two classes (Breiman et al., 1984).
// With more classes, it follows the direction in which the categories differ most.
class CategoryRanker {
 public:
  // Means are quantized to `level_count` levels, in the same way as numeric values are binned.
  explicit CategoryRanker(std::optional<size_t> level_count)
      : level_count_(level_count.value_or(1U << 30U)) {}

  // Replaces each row's category, which must be less than `category_count`, with its code.
  void encode_rows(const NodeTargets& targets, int64_t* categories, size_t category_count);

  // Equivalent to searching the codes from encode_rows, but faster because each category's rows are
  // merged into one. Requires targets.has_scalar_target() and more than ColumnBatch::max_row_count
  // rows.
  bool search_category_sums(const NodeTargets& targets, const int64_t* categories,
                            size_t category_count, ThresholdScratch& scratch,
                            ScoredThreshold& best);

 private:
  std::span<const uint32_t> get_present_categories() const {
    return {present_categories_.data(), present_count_};
  }
  auto make_scored_terms_getter(const NodeTargets& targets) const;
  void sum_by_category(const NodeTargets& targets, const int64_t* categories,
                       size_t category_count);
  void find_present_categories(const int64_t* categories, size_t size, size_t category_count);
  void rescore_classes(const NodeTargets& targets, const int64_t* categories);
  NodeCodes encode_categories(size_t level_count);

  size_t level_count_;
  std::vector<SplitTerms> sums_;  // by category; 0 for absent categories
  ScratchBuffer<uint32_t> present_categories_;
  size_t present_count_ = 0;
  // means_, codes_ and merged_terms_ are indexed like present_categories_.
  ScratchBuffer<double> means_;
  ScratchBuffer<int64_t> codes_;
  ScratchBuffer<SplitTerms> merged_terms_;
  NodeTargets merged_targets_;
  ScratchBuffer<int64_t> code_by_category_;  // by category
  ScratchBuffer<double> class_scores_;       // by label
};

// Returns the categories present in the node's rows, in ascending order.
std::vector<uint32_t> find_node_categories(const BinnedColumn& column, const NodeRows& node);

struct MultiwaySplit {
  double gain = -1;              // negative if there is no valid split
  double split_information = 0;  // entropy of the branch fractions, in nats
  uint32_t missing_branch = 0;
};

// Evaluates a split with one branch per category. Missing values go to the branch that maximizes
// the gain or, if the node has none, to the branch with the most weight.
MultiwaySplit evaluate_multiway_split(const NodeTargets& targets, const int64_t* categories,
                                      size_t branch_count, size_t min_row_count);

}  // namespace melon::common
