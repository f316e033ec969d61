// The position of each column's bins in a histogram, and the table's codes packed for fast
// histogram construction. The layout affects only speed, not the resulting trees.
#pragma once

#include <bit>
#include <melon/context.hpp>
#include <vector>

#include "common/tree_training/binning.hpp"
#include "gradient_boosting/derivatives.hpp"

namespace melon::boosting {

inline constexpr size_t columns_per_group = 8;

using LaneMask = uint32_t;  // one bit per lane

template <class Visitor>
void for_each_lane(LaneMask mask, const Visitor& visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<size_t>(std::countr_zero(mask)));
}

// A column's bin is its code. If the column has missing values, they use bin 0 and the other bins
// are code + 1.
struct LaneColumn {
  uint32_t column = 0;
  uint32_t bin_count = 0;
  bool has_missing = false;
  bool is_categorical = false;
  uint32_t most_frequent_bin = 0;

  uint32_t to_bin(uint32_t code) const {
    const uint32_t shifted_code = code + (has_missing ? 1 : 0);
    return shifted_code == bin_count ? 0 : shifted_code;
  }
  uint32_t to_code(uint32_t known_bin) const { return known_bin - (has_missing ? 1 : 0); }
};

// Up to 8 interleaved columns, searched together with SIMD. Bin b of lane l is at slot first_slot +
// b * stride + l of the block's histogram.
struct ColumnGroup {
  std::vector<LaneColumn> columns;
  size_t max_bin_count = 0;           // over `columns`
  size_t stride = columns_per_group;  // 1 for a single high-cardinality categorical column
  size_t first_slot = 0;
  LaneMask numeric_lanes = 0;
  LaneMask categorical_lanes = 0;
  LaneMask missing_lanes = 0;
};

// Groups whose histogram is filled in one pass over the rows and fits in the L1 or L2 cache.
struct HistogramBlock {
  std::vector<ColumnGroup> groups;
  size_t first_slot = 0;  // offset in the histogram of all columns
  size_t slot_count = 0;

  // A dense block has one word per row, with one byte per lane. With several groups, the byte is a
  // mixed-radix number of their bins (first group least significant), so one addition covers all
  // groups.
  std::vector<uint64_t> packed_bins;
  size_t joint_bin_count = 1;  // the number of possible byte values
  // A sparse block lists each row's slots, except for the most frequent bins. Those are computed as
  // the total minus the other bins.
  bool is_sparse = false;
  std::vector<size_t> row_offsets;
  std::vector<uint32_t> row_slots;
};

struct HistogramLayout {
  // Omits the columns that cannot give a valid split.
  HistogramLayout(Context context, Table table, const common::BinnedTable& binned_table,
                  const Derivatives& derivatives);

  std::vector<HistogramBlock> blocks;
  bool has_categories = false;
  size_t slot_count = 0;
  size_t max_block_slot_count = 0;
  // Estimated costs of filling a histogram, in additions.
  size_t additions_per_row = 0;
  size_t clearing_cost = 0;
};

}  // namespace melon::boosting
