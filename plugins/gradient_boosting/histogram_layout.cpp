#include "gradient_boosting/histogram_layout.hpp"

#include <algorithm>
#include <numeric>

namespace melon::boosting {
namespace {

// Costs are in histogram additions. A sparse row's variable length causes branch mispredictions.
constexpr double sparse_cell_cost = 1.5;
constexpr double sparse_row_cost = 16;
constexpr size_t max_sparse_slot_count = 1U << 15U;
// The worst-case cost per cell, because max_sparse_slot_count slots do not fit in the L1 cache.
constexpr size_t uncached_cell_cost = 3;

// Calls visit(row, bin) for each row of a column.
template <class Visitor>
void for_each_bin(LaneColumn lane, const common::BinnedTable& binned_table, size_t row_count,
                  const Visitor& visit) {
  const common::BinnedColumn column = binned_table[lane.column];
  for (size_t i = 0; i < row_count; ++i) visit(i, lane.to_bin(column.get_code(i)));
}

// Sets lane.most_frequent_bin from a row sample, and returns the fraction of rows in other bins.
double estimate_density(LaneColumn& lane, const common::BinnedColumn& column, size_t row_count) {
  std::vector<uint32_t> counts(lane.bin_count);
  double sample_count = 0;
  for (size_t i = 0; i < row_count; i += 1 + row_count / 1000) {
    ++counts[lane.to_bin(column.get_code(i))];
    ++sample_count;
  }
  const auto max_count = std::ranges::max_element(counts);
  lane.most_frequent_bin = static_cast<uint32_t>(max_count - counts.begin());
  return 1 - *max_count / sample_count;
}

// One side of every split excludes the most frequent bin, so the other bins must have enough rows
// for a leaf. Most bag-of-words columns fail this check.
bool can_split(LaneColumn lane, const common::BinnedColumn& column, size_t row_count,
               const Derivatives& derivatives) {
  int64_t other_row_count = 0;
  for (size_t i = 0; i < row_count && other_row_count < derivatives.quantization.min_count; ++i) {
    if (lane.to_bin(column.get_code(i)) != lane.most_frequent_bin)
      other_row_count += derivatives.counts.empty() ? 1 : derivatives.counts[i];
  }
  return other_row_count >= derivatives.quantization.min_count;
}

struct ColumnsByStorage {
  std::vector<LaneColumn> dense;
  std::vector<LaneColumn> sparse;
  std::vector<LaneColumn> wide;  // too many bins for a byte
};

ColumnsByStorage classify_columns(Table table, const common::BinnedTable& binned_table,
                                  const Derivatives& derivatives) {
  ColumnsByStorage columns_by_storage;
  double saved_cost = 0;
  for (uint32_t j = 0; j < table.columns(); ++j) {
    const common::BinnedColumn& column = binned_table[j];
    LaneColumn lane{j, static_cast<uint32_t>(column.get_code_count()), column.has_missing,
                    column.is_categorical};
    if (lane.bin_count < 2) continue;
    const double sparse_cost = sparse_cell_cost * estimate_density(lane, column, table.rows());
    if (!can_split(lane, column, table.rows(), derivatives)) continue;
    const double dense_cost = 1 / std::floor(8 / std::log2(lane.bin_count));
    if (lane.bin_count > common::max_byte_code_count) {
      columns_by_storage.wide.push_back(lane);
    } else if (sparse_cost < dense_cost / 2) {
      columns_by_storage.sparse.push_back(lane);
      saved_cost += dense_cost - sparse_cost;
    } else {
      columns_by_storage.dense.push_back(lane);
    }
  }
  if (saved_cost < sparse_row_cost) {
    columns_by_storage.dense.append_range(columns_by_storage.sparse);
    columns_by_storage.sparse.clear();
  }
  return columns_by_storage;
}

// Groups columns with similar bin counts, in descending order of bin count.
std::vector<ColumnGroup> make_column_groups(std::vector<LaneColumn> columns, size_t stride) {
  std::ranges::stable_sort(columns, std::greater(), &LaneColumn::bin_count);
  std::vector<ColumnGroup> groups;
  for (size_t c = 0; c < columns.size(); ++c) {
    if (c % stride == 0) groups.push_back({{}, columns[c].bin_count, stride});
    ColumnGroup& group = groups.back();
    group.columns.push_back(columns[c]);
    const LaneMask lane_bit = 1U << (c % stride);
    (columns[c].is_categorical ? group.categorical_lanes : group.numeric_lanes) |= lane_bit;
    if (columns[c].has_missing) group.missing_lanes |= lane_bit;
  }
  return groups;
}

void append_group(HistogramBlock& block, ColumnGroup group) {
  group.first_slot = block.slot_count;
  block.slot_count += group.max_bin_count * group.stride;
  block.groups.push_back(std::move(group));
}

void pack_dense_block(HistogramBlock& block, const common::BinnedTable& binned_table,
                      size_t row_count) {
  block.packed_bins.resize(row_count);
  uint64_t* packed_bins = block.packed_bins.data();
  size_t digit_weight = 1;
  for (const ColumnGroup& group : block.groups) {
    uint64_t multiplier = digit_weight;
    for (const LaneColumn& lane : group.columns) {
      for_each_bin(lane, binned_table, row_count,
                   [=](size_t i, uint32_t bin) { packed_bins[i] += bin * multiplier; });
      multiplier <<= 8U;
    }
    digit_weight *= group.max_bin_count;
  }
}

void pack_sparse_block(HistogramBlock& block, const common::BinnedTable& binned_table,
                       size_t row_count) {
  auto for_each_entry = [&](const auto& visit) {
    for (const ColumnGroup& group : block.groups) {
      for (size_t lane_index = 0; lane_index < group.columns.size(); ++lane_index) {
        const LaneColumn lane = group.columns[lane_index];
        for_each_bin(lane, binned_table, row_count, [&](size_t i, uint32_t bin) {
          if (bin != lane.most_frequent_bin)
            visit(i, group.first_slot + bin * group.stride + lane_index);
        });
      }
    }
  };
  std::vector<size_t>& offsets = block.row_offsets;
  offsets.resize(row_count + 1);
  for_each_entry([&](size_t i, size_t /*slot*/) { ++offsets[i]; });
  // Each row is filled backward from its end offset, which leaves offsets[i] at the row's start.
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  block.row_slots.resize(offsets.back());
  for_each_entry([&](size_t i, size_t slot) { block.row_slots[--offsets[i]] = slot; });
}

}  // namespace

HistogramLayout::HistogramLayout(Context context, Table table,
                                 const common::BinnedTable& binned_table,
                                 const Derivatives& derivatives) {
  for (size_t j = 0; j < table.columns(); ++j) has_categories |= table.categorical(j);
  const ColumnsByStorage columns_by_storage = classify_columns(table, binned_table, derivatives);
  // Marginalizing a joint histogram costs one step per joint bin, which small tables do not
  // amortize.
  const size_t max_joint_bin_count = std::min(common::max_byte_code_count, table.rows() / 16);
  for (ColumnGroup& group : make_column_groups(columns_by_storage.dense, columns_per_group)) {
    if (blocks.empty() || blocks.back().joint_bin_count * group.max_bin_count > max_joint_bin_count)
      blocks.emplace_back();
    blocks.back().joint_bin_count *= group.max_bin_count;
    append_group(blocks.back(), std::move(group));
  }
  for (const auto& groups : {make_column_groups(columns_by_storage.sparse, columns_per_group),
                             make_column_groups(columns_by_storage.wide, 1)}) {
    for (const ColumnGroup& group : groups) {
      if (blocks.empty() || !blocks.back().is_sparse ||
          blocks.back().slot_count >= max_sparse_slot_count) {
        blocks.emplace_back().is_sparse = true;
      }
      append_group(blocks.back(), group);
    }
  }

  context.parallel_for(blocks.size(), [&](size_t block_index) {
    HistogramBlock& block = blocks[block_index];
    (block.is_sparse ? pack_sparse_block : pack_dense_block)(block, binned_table, table.rows());
  });
  for (HistogramBlock& block : blocks) {
    block.first_slot = std::exchange(slot_count, slot_count + block.slot_count);
    max_block_slot_count = std::max(max_block_slot_count, block.slot_count);
    additions_per_row +=
        columns_per_group + uncached_cell_cost * block.row_slots.size() / table.rows();
    clearing_cost += std::max(block.slot_count, block.joint_bin_count * columns_per_group);
  }
}

}  // namespace melon::boosting
