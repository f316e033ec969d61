// Selects the column on which a node splits (the book's section 4.2).
#pragma once

#include "common/tree/tree_model.hpp"
#include "common/tree_training/column_search.hpp"

namespace melon::common {

// The minimum cell count (rows x columns) for which parallel execution is faster.
inline constexpr size_t min_parallel_cell_count = 1U << 15U;

class Splitter {
 public:
  Splitter(Context context, const TableSearchInput& table, size_t sample_size, bool is_parallel);

  // Ties go to the lowest column index or, if columns are sampled, to the first one sampled.
  Split select_split(const NodeSearchInput& node, Random& random);
  // Returns the best splits on the columns that select_split last sampled, for NodeStatistics.
  std::vector<CandidateSummary> summarize_candidates(const NodeSearchInput& node);

  SplitRouting compute_routing(const NodeRows& rows, const NodeTargets& targets,
                               const Split& split) {
    return searches_.front().compute_routing(rows, targets, split);
  }

  // Calls body(search, i) for each i < column_count, in parallel if the node is large.
  template <class Body>
  void run_per_column(size_t column_count, size_t row_count, const Body& body) {
    if (!should_parallelize(column_count, row_count)) {
      for (size_t i = 0; i < column_count; ++i) body(searches_.front(), i);
      return;
    }
    const size_t group_count = std::min(column_count, max_group_count);
    while (searches_.size() < group_count) searches_.emplace_back(table_);
    context_.parallel_for(group_count, [&](size_t g) {
      for (size_t i = g; i < column_count; i += group_count) body(searches_[g], i);
    });
  }

 private:
  static constexpr size_t max_group_count = 16;

  bool should_parallelize(size_t column_count, size_t row_count) const {
    return is_parallel_ && column_count > 1 && column_count * row_count >= min_parallel_cell_count;
  }
  void sample_next_column(Random& random);
  // Returns the best split on each sampled column that has a valid split.
  const std::vector<Split>& find_column_splits(const NodeSearchInput& node);
  Split select_by_gain(const NodeSearchInput& node);
  Split select_by_gain_ratio(const NodeSearchInput& node);

  Context context_;
  const TableSearchInput& table_;
  size_t sample_size_;
  bool is_parallel_;
  std::vector<uint32_t> columns_;  // the first sampled_count_ are the current node's sample
  size_t sampled_count_ = 0;
  std::vector<ColumnSearch> searches_;
  // Cached for the current node and column sample.
  std::optional<std::vector<Split>> column_splits_;
};

}  // namespace melon::common
