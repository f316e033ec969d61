// Converts the selected split to the form that a Tree stores, and assigns each row to a branch.
#include "common/tree_training/column_search.hpp"

namespace melon::common {
namespace {

using Kind = Split::Kind;

bool has_more_weight_above(const ScoredThreshold& threshold) {
  return threshold.fraction_above > 0.5 + 1e-10;
}

}  // namespace

SplitRouting ColumnSearch::compute_threshold_routing(const NodeRows& rows, const Split& split) {
  const BinnedColumn& binned_column = table_.binned_table[split.column];
  const NodeCodes codes = gather_codes(rows, split.column);
  if (split.missing_goes_left)
    replace_code(codes.values, rows.size, binned_column.bin_count, -1, codes.values);
  const ThresholdNeighbors neighbors =
      find_threshold_neighbors(codes.values, rows.size, split.threshold.code);
  const int64_t code_below = codes.values[neighbors.nearest_below_index];
  const int64_t code_above = codes.values[neighbors.nearest_above_index];

  SplitRouting routing{codes.values, split.threshold.code, neighbors.above_count};
  if (code_above == binned_column.bin_count) {
    routing.threshold = HUGE_VAL;
  } else if (binned_column.bin_minima != nullptr) {
    routing.threshold = compute_threshold(binned_column.bin_maxima[code_below],
                                          binned_column.bin_minima[code_above]);
  } else {
    const std::span<const double> cells = table_.table.column(split.column);
    routing.threshold = compute_threshold(cells[rows.rows[neighbors.nearest_below_index]],
                                          cells[rows.rows[neighbors.nearest_above_index]]);
  }
  const bool has_missing = codes.max_code == binned_column.bin_count;
  routing.missing_goes_right =
      has_missing ? !split.missing_goes_left : has_more_weight_above(split.threshold);
  return routing;
}

// Categories absent from the node's rows take the same branch as missing values.
SplitRouting ColumnSearch::compute_category_routing(const NodeRows& rows,
                                                    const NodeTargets& targets,
                                                    const Split& split) {
  const BinnedColumn& binned_column = table_.binned_table[split.column];
  int64_t* categories = codes_.acquire(rows.size);
  copy_codes(binned_column, rows, categories);
  SplitRouting routing{ordered_codes_.acquire(rows.size)};
  if (split.kind == Kind::category_subset) {
    for (size_t i = 0; i < rows.size; ++i)
      routing.codes[i] = split.threshold.code >> categories[i] & 1;
  } else {
    compute_ordered_codes(targets, categories, split.column);
    routing.threshold_code = split.threshold.code;
  }
  routing.right_row_count =
      find_threshold_neighbors(routing.codes, rows.size, routing.threshold_code).above_count;

  const auto goes_right = [&](size_t i) { return routing.codes[i] > routing.threshold_code; };
  const size_t first_missing_index =
      binned_column.has_missing
          ? std::find(categories, categories + rows.size, binned_column.bin_count) - categories
          : rows.size;
  routing.missing_goes_right = first_missing_index < rows.size
                                   ? goes_right(first_missing_index)
                                   : has_more_weight_above(split.threshold);
  uint32_t* listed_categories = listed_categories_.acquire(rows.size);
  size_t listed_count = 0;
  for (size_t i = 0; i < rows.size; ++i) {
    listed_categories[listed_count] = categories[i];
    listed_count += goes_right(i) != routing.missing_goes_right ? 1 : 0;
  }
  routing.listed_categories = {listed_categories, listed_count};
  return routing;
}

SplitRouting ColumnSearch::compute_routing(NodeRows rows, const NodeTargets& targets,
                                           const Split& split) {
  const bool is_fractional = split.known_fraction < 1;
  if (is_fractional) rows = select_known_rows(rows, gather_codes(rows, split.column), split.column);
  if (split.kind == Kind::threshold) return compute_threshold_routing(rows, split);
  return compute_category_routing(rows, is_fractional ? known_targets_ : targets, split);
}

}  // namespace melon::common
