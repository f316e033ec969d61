#include "gradient_boosting/grower.hpp"

#include <queue>

namespace melon::boosting {

GrownTree TreeGrower::grow_tree(const float* residuals, double* scores) {
  if (growth_.layout.has_categories)
    quantization_.noise_gain =
        growth_.derivatives.compute_noise_gain({residuals, growth_.row_count});
  leaves_.clear();
  leaves_.push_back({.rows = partition_.start_tree(residuals)});
  const std::array root{HistogramRequest{leaves_.data()}};
  searcher_.search_leaves(root, growth_.row_count, growth_.row_count,
                          [&](size_t shard) { partition_.reset_shard(shard); });

  // The index is negated so that ties in gain go to the lowest index in leaves_.
  std::priority_queue<std::pair<double, ptrdiff_t>> open_leaves;
  auto enqueue_leaf = [&](size_t index) {
    const double gain = leaves_[index].split.gain;
    if (gain > 0) open_leaves.emplace(gain, -static_cast<ptrdiff_t>(index));
  };
  GrownTree grown_tree;
  enqueue_leaf(0);
  while (!open_leaves.empty() && leaves_.size() < growth_.max_leaves) {
    context_.stop_if_cancelled();
    const size_t best_index = -open_leaves.top().second;
    open_leaves.pop();
    grown_tree.gains.emplace_back(leaves_[best_index].split.column, leaves_[best_index].split.gain);
    split_leaf(grown_tree.tree, best_index);
    enqueue_leaf(best_index);
    enqueue_leaf(leaves_.size() - 1);
  }

  for (Leaf& leaf : leaves_) {
    grown_tree.tree.set_value(leaf.node,
                              growth_.step_scale * quantization_.compute_newton_step(leaf.total));
    searcher_.release_histogram(leaf.histogram);
  }
  searcher_.for_each_shard(growth_.row_count, [&](size_t shard) {
    for (const Leaf& leaf : leaves_) {
      partition_.add_to_scores(shard, leaf.rows, grown_tree.tree[leaf.node].value, scores);
    }
  });
  grown_tree.tree.shrink_to_fit();
  return grown_tree;
}

bool TreeGrower::can_split(const Leaf& leaf) const {
  return leaves_.size() < growth_.max_leaves && leaf.depth != growth_.max_depth &&
         quantization_.get_count(leaf.total) >= 2 * quantization_.min_count &&
         quantization_.get_hessian(leaf.total) >= 2 * quantization_.min_hessian;
}

// Adds the leaf's split to `tree` and fills goes_right_. Returns the left child's node index.
uint32_t TreeGrower::add_split(common::Tree& tree, const Leaf& leaf) {
  const Split& split = leaf.split;
  const common::BinnedColumn& column = growth_.binned_table[split.column];
  const uint8_t missing_side = split.missing_goes_right ? 1 : 0;
  goes_right_.assign(column.bin_count + 1, missing_side);
  if (column.is_categorical) {
    for (const uint32_t code : split.listed_categories) goes_right_[code] = 1 - missing_side;
    return tree.split_by_categories(leaf.node, split.column, split.listed_categories,
                                    split.missing_goes_right);
  }
  std::fill(std::fill_n(goes_right_.begin(), split.lower_code + 1, 0), goes_right_.end() - 1, 1);
  const double threshold = split.upper_code == column.bin_count
                               ? HUGE_VAL
                               : common::compute_threshold(column.bin_maxima[split.lower_code],
                                                           column.bin_minima[split.upper_code]);
  return tree.split_by_threshold(leaf.node, split.column, threshold, split.missing_goes_right);
}

// leaves_[index] becomes the left child, and the right child is appended.
void TreeGrower::split_leaf(common::Tree& tree, size_t index) {
  Leaf& right = leaves_.emplace_back();
  Leaf& left = leaves_[index];
  left.node = add_split(tree, left);
  const Split split = std::exchange(left.split, {});
  right = {left.node + 1, ++left.depth, left.total - split.left};
  left.total = split.left;
  left.can_split = can_split(left);
  right.can_split = can_split(right);

  // The larger child's histogram is the parent's minus the smaller child's.
  const bool left_is_smaller =
      quantization_.get_count(left.total) <= quantization_.get_count(right.total);
  Leaf& smaller = left_is_smaller ? left : right;
  Leaf& larger = left_is_smaller ? right : left;
  if (!larger.can_split) searcher_.release_histogram(left.histogram);
  if (left_is_smaller) larger.histogram = std::move(left.histogram);
  const bool use_subtraction = larger.histogram != nullptr;
  std::vector<HistogramRequest> requests;
  if (use_subtraction || smaller.can_split) requests.push_back({&smaller});
  if (larger.can_split) requests.push_back({&larger, use_subtraction});

  const size_t moved_row_count = left.rows.size();
  const size_t histogram_row_count =
      std::min<size_t>(moved_row_count / 2, quantization_.get_count(smaller.total));
  searcher_.search_leaves(requests, moved_row_count, histogram_row_count, [&](size_t shard) {
    partition_.split_leaf(shard, growth_.binned_table[split.column], goes_right_.data(), left.rows,
                          right.rows);
  });
}

}  // namespace melon::boosting
