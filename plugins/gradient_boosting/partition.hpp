// The assignment of rows to leaves. The rows are divided into shards, and each shard is ordered by
// leaf independently, so threads can split a leaf without exchanging rows.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "common/tree_training/binning.hpp"
#include "gradient_boosting/histogram_kernels.hpp"

namespace melon::boosting {

inline constexpr size_t max_shard_count = 16;

// A half-open range of indices into RowPartition::row_order_.
struct IndexRange {
  uint32_t first = 0;
  uint32_t last = 0;
};

// One leaf's rows.
struct LeafRows {
  std::array<IndexRange, max_shard_count> ranges = {};

  size_t size() const;
};

// The methods that take a shard may run on different shards at once.
class RowPartition {
 public:
  RowPartition(size_t row_count, const Derivatives& derivatives);

  size_t get_shard_count() const { return shard_count_; }

  // Starts a tree on `residuals` and returns the root's rows. Call reset_shard for each shard next.
  LeafRows start_tree(const float* residuals);
  void reset_shard(size_t shard);
  // Moves the rows of `left` with goes_right[code] == 1 to `right`.
  void split_leaf(size_t shard, const common::BinnedColumn& column, const uint8_t* goes_right,
                  LeafRows& left, LeafRows& right);
  // Writes the leaf's GradientSums contiguously, once for all histogram blocks. Returns their
  // total.
  GradientSums gather_sums(size_t shard, const LeafRows& leaf);
  // Requires a previous gather_sums call for `leaf`.
  RowSpan get_row_span(size_t shard, const LeafRows& leaf) const;
  void add_to_scores(size_t shard, const LeafRows& leaf, double step, double* scores) const;

 private:
  const Derivatives& derivatives_;
  const float* residuals_ = nullptr;
  size_t shard_count_;
  LeafRows root_;
  // Parallel arrays. Each shard is followed by `prefetch_distance` unused elements.
  std::vector<uint32_t> row_order_;
  std::vector<uint32_t> scratch_rows_;
  std::vector<GradientSums> sums_;
};

}  // namespace melon::boosting
