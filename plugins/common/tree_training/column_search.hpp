// Finds a node's best split on one column, for every column type and missing value policy.
#pragma once

#include "common/tree_training/categorical_splits.hpp"
#include "common/tree_training/sorted_columns.hpp"

namespace melon::common {

struct Split {
  enum class Kind : uint8_t { threshold, category_order, category_subset, multiway };

  ScoredThreshold threshold;  // for a multiway split, `code` is the branch for missing values
  uint32_t column = 0;
  Kind kind = Kind::threshold;
  bool missing_goes_left = false;  // for Kind::threshold only
  // Under MissingValuePolicy::fractional, the fraction of the node's weight with a known value.
  // `threshold` refers to those rows only.
  double known_fraction = 1;
  double multiway_information = 0;

  bool is_valid() const { return threshold.gain >= 0; }
  bool is_binary_categorical() const {
    return kind == Kind::category_order || kind == Kind::category_subset;
  }
  // Returns the entropy of the branch fractions, the denominator of C4.5's gain ratio. As in C4.5,
  // missing values that go to all branches count as one extra branch.
  double compute_split_information() const;
};

// The per-node inputs of a split search.
struct NodeSearchInput {
  const NodeRows& rows;
  const NodeTargets& targets;
  const NodeSortedLists& lists;
  const SplitTerms* list_terms;  // indexed by the entries of `lists`
  size_t max_branch_count;
};

// How a split routes the node's rows, and rows seen later.
struct SplitRouting {
  // By node-local index, unless known_fraction < 1. A row goes right if its code > threshold_code.
  int64_t* codes = nullptr;
  int64_t threshold_code = 0;
  size_t right_row_count = 0;
  double threshold = 0;
  std::span<const uint32_t> listed_categories = {};  // for Tree::split_by_categories
  bool missing_goes_right = false;
};

// The inputs shared by all split searches of one tree.
struct TableSearchInput {
  Table table;
  const TreeParameters& parameters;
  const BinnedTable& binned_table;
  SortedColumns* sorted_columns;  // null if no node has sorted lists
  bool is_classification;

  bool uses_multiway_split(size_t column) const {
    return binned_table[column].is_categorical &&
           parameters.categorical_split == CategoricalSplit::multiway;
  }
  bool uses_fractional_weights(size_t column) const {
    return binned_table[column].has_missing && parameters.missing == MissingValuePolicy::fractional;
  }
};

// Holds one thread's scratch buffers.
class ColumnSearch {
 public:
  explicit ColumnSearch(const TableSearchInput& table)
      : table_(table), category_ranker_(table.parameters.max_bins) {}

  // Replaces `best` if a split on one of `columns` has a higher gain. Ties go to the first column.
  void search_columns(const NodeSearchInput& node, std::span<const uint32_t> columns, Split& best);

  // For binary splits only. The result is valid until the next call on this object.
  SplitRouting compute_routing(NodeRows rows, const NodeTargets& targets, const Split& split);

  ScratchBuffer<SortedEntry>& get_entry_buffer() { return scratch_.entries; }

 private:
  NodeCodes gather_codes(const NodeRows& rows, uint32_t column);
  bool can_batch_column(const NodeTargets& targets, uint32_t column) const;
  size_t search_batch(const NodeSearchInput& node, std::span<const uint32_t> columns, Split& best);
  void search_column(const NodeSearchInput& node, uint32_t column, Split& best);
  void search_presorted_column(const NodeSearchInput& node, uint32_t column, Split& best);
  void search_rows(const NodeTargets& targets, const NodeCodes& codes, uint32_t column,
                   Split& best);
  void search_known_rows(const NodeSearchInput& node, const NodeCodes& codes, uint32_t column,
                         Split& best);
  void search_categories(const NodeTargets& targets, const NodeCodes& codes, uint32_t column,
                         Split& best);
  bool search_with_min_leaf_size(const NodeTargets& targets, const NodeCodes& codes,
                                 ThresholdRange range, ScoredThreshold& best);
  bool has_min_leaf_size(const int64_t* codes, size_t size, int64_t threshold) const;
  NodeCodes compute_ordered_codes(const NodeTargets& targets, const int64_t* categories,
                                  uint32_t column);
  NodeRows select_known_rows(const NodeRows& rows, const NodeCodes& codes, uint32_t column);

  SplitRouting compute_threshold_routing(const NodeRows& rows, const Split& split);
  SplitRouting compute_category_routing(const NodeRows& rows, const NodeTargets& targets,
                                        const Split& split);

  const TableSearchInput& table_;
  ScratchBuffer<int64_t> codes_;
  ScratchBuffer<int64_t> ordered_codes_;
  ThresholdScratch scratch_;
  CategoryRanker category_ranker_;
  ScratchBuffer<uint32_t> listed_categories_;
  RowStore known_store_;
  NodeTargets known_targets_;
};

}  // namespace melon::common
