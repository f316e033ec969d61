#include "common/tree_training/column_search.hpp"

#include <algorithm>

namespace melon::common {
namespace {

using Kind = Split::Kind;

// Replaces each one-hot category in `bits` with 1 if it is in `subset`, and otherwise with 0.
void apply_subset_mask(int64_t* bits, size_t size, int64_t subset) {
  for (size_t i = 0; i < size; ++i) bits[i] = (bits[i] & subset) != 0 ? 1 : 0;
}

// For a scalar target, ordering the categories finds the same split, and is faster for more than a
// few categories.
bool should_enumerate_subsets(const NodeTargets& targets, const BinnedColumn& binned_column) {
  return targets.has_scalar_target() ? binned_column.get_code_count() <= 4
                                     : binned_column.bin_count <= max_subset_category_count;
}

}  // namespace

double Split::compute_split_information() const {
  const double known_information =
      kind == Kind::multiway
          ? multiway_information
          : -x_log_x(threshold.fraction_above) - x_log_x(1 - threshold.fraction_above);
  return known_fraction * known_information - x_log_x(known_fraction) - x_log_x(1 - known_fraction);
}

NodeCodes ColumnSearch::gather_codes(const NodeRows& rows, uint32_t column) {
  int64_t* codes = codes_.acquire(rows.size);
  copy_codes(table_.binned_table[column], rows, codes);
  return compute_code_range(codes, rows.size);
}

void ColumnSearch::search_columns(const NodeSearchInput& node, std::span<const uint32_t> columns,
                                  Split& best) {
  const bool can_batch_node =
      node.rows.size <= ColumnBatch::max_row_count && table_.parameters.min_samples_leaf == 1;
  // Stop early at pure children, which give the maximum gain. Most small nodes find them quickly.
  const double max_gain =
      node.targets.impurity - node.targets.compute_tolerance(node.targets.impurity);
  for (size_t next = 0; next < columns.size() && best.threshold.gain < max_gain;) {
    if (can_batch_node && can_batch_column(node.targets, columns[next])) {
      next += search_batch(node, columns.subspan(next), best);
    } else {
      search_column(node, columns[next++], best);
    }
  }
}

bool ColumnSearch::can_batch_column(const NodeTargets& targets, uint32_t column) const {
  const BinnedColumn& binned_column = table_.binned_table[column];
  return !table_.uses_fractional_weights(column) && !table_.uses_multiway_split(column) &&
         (!binned_column.is_categorical || !should_enumerate_subsets(targets, binned_column));
}

// Returns the number of `columns` consumed.
size_t ColumnSearch::search_batch(const NodeSearchInput& node, std::span<const uint32_t> columns,
                                  Split& best) {
  const size_t size = node.rows.size;
  // With two rows, any non-constant column gives the maximum gain. A column with missing values
  // uses two batch slots.
  const size_t max_input_count =
      std::min(columns.size(), size == 2 ? 1 : ColumnBatch::max_column_count / 2);
  ColumnBatch batch;
  struct Source {
    uint32_t column;
    bool missing_goes_left;
  };
  std::array<Source, ColumnBatch::max_column_count> sources;
  size_t consumed_count = 0;
  for (;
       consumed_count < max_input_count && can_batch_column(node.targets, columns[consumed_count]);
       ++consumed_count) {
    const BinnedColumn& binned_column = table_.binned_table[columns[consumed_count]];
    int64_t* codes = batch.codes[batch.column_count].data();
    if (!copy_codes(binned_column, node.rows, codes)) continue;
    sources[batch.column_count++] = {columns[consumed_count], false};
    if (binned_column.is_categorical) {
      category_ranker_.encode_rows(node.targets, codes, binned_column.get_code_count());
    } else if (binned_column.has_missing) {
      int64_t* missing_left_codes = batch.codes[batch.column_count].data();
      sources[batch.column_count] = {columns[consumed_count], true};
      batch.column_count +=
          replace_code(codes, size, binned_column.bin_count, -1, missing_left_codes) > 0 ? 1 : 0;
    }
  }
  if (batch.column_count == 0) return consumed_count;
  if (const std::optional<size_t> best_index =
          common::search_column_batch(node.targets, batch, best.threshold)) {
    const auto [column, missing_goes_left] = sources[*best_index];
    const Kind kind =
        table_.binned_table[column].is_categorical ? Kind::category_order : Kind::threshold;
    best = {best.threshold, column, kind, missing_goes_left};
  }
  return consumed_count;
}

void ColumnSearch::search_column(const NodeSearchInput& node, uint32_t column, Split& best) {
  const BinnedColumn& binned_column = table_.binned_table[column];
  if (table_.uses_multiway_split(column) && binned_column.bin_count > node.max_branch_count) return;
  const bool is_fractional = table_.uses_fractional_weights(column);
  if (!node.lists.ranges.empty() && table_.sorted_columns->has_list(column) && !is_fractional) {
    search_presorted_column(node, column, best);
    return;
  }
  const NodeCodes codes = gather_codes(node.rows, column);
  if (codes.min_code == codes.max_code) return;
  if (is_fractional && codes.max_code == binned_column.bin_count) {
    search_known_rows(node, codes, column, best);
  } else {
    search_rows(node.targets, codes, column, best);
  }
}

void ColumnSearch::search_presorted_column(const NodeSearchInput& node, uint32_t column,
                                           Split& best) {
  const std::span<const SortedEntry> full_list =
      table_.sorted_columns->get_list(node.lists, column);
  if (full_list.empty()) return;
  const size_t min_row_count = table_.parameters.min_samples_leaf;
  // The rows omitted from a list have code 0 and logically follow it.
  const auto search_list = [&](std::span<const SortedEntry> list, size_t row_count,
                               bool missing_goes_left) {
    const auto get_code = [&](size_t i) { return i < list.size() ? get_entry_code(list[i]) : 0; };
    const ThresholdRange range{get_code(std::min(node.rows.size - min_row_count, row_count - 1)),
                               get_code(min_row_count - 1)};
    ScoredThreshold threshold = best.threshold;
    if (common::search_sorted_list(node.targets, node.list_terms, list, range, scratch_, threshold))
      best = {threshold, column, Kind::threshold, missing_goes_left};
  };
  search_list(full_list, node.rows.size, false);

  const int64_t missing_code = table_.binned_table[column].bin_count;
  if (get_entry_code(full_list[0]) != missing_code) return;
  const auto known_begin = std::ranges::partition_point(
      full_list, [=](SortedEntry entry) { return get_entry_code(entry) == missing_code; });
  if (known_begin != full_list.end())
    search_list({known_begin, full_list.end()}, node.rows.size - (known_begin - full_list.begin()),
                true);
}

bool ColumnSearch::has_min_leaf_size(const int64_t* codes, size_t size, int64_t threshold) const {
  const size_t above_count = find_threshold_neighbors(codes, size, threshold).above_count;
  return std::min(above_count, size - above_count) >= table_.parameters.min_samples_leaf;
}

// The best threshold usually satisfies min_samples_leaf, so the valid range is computed only when
// it does not.
bool ColumnSearch::search_with_min_leaf_size(const NodeTargets& targets, const NodeCodes& codes,
                                             ThresholdRange range, ScoredThreshold& best) {
  const size_t min_row_count = table_.parameters.min_samples_leaf;
  const size_t size = targets.size;
  ScoredThreshold threshold = best;
  if (!search_codes(targets, codes, range, scratch_, threshold)) return false;
  if (min_row_count == 1 || has_min_leaf_size(codes.values, size, threshold.code)) {
    best = threshold;
    return true;
  }
  SortedEntry* sorted_codes = scratch_.entries.acquire(size);
  for (size_t i = 0; i < size; ++i) sorted_codes[i] = codes.values[i] - codes.min_code;
  scratch_.sort_descending(sorted_codes, size);
  range.first = std::max<int64_t>(range.first, codes.min_code + sorted_codes[size - min_row_count]);
  range.end = codes.min_code + sorted_codes[min_row_count - 1];
  return search_codes(targets, codes, range, scratch_, best);
}

void ColumnSearch::search_rows(const NodeTargets& targets, const NodeCodes& codes, uint32_t column,
                               Split& best) {
  const BinnedColumn& binned_column = table_.binned_table[column];
  if (binned_column.is_categorical) {
    search_categories(targets, codes, column, best);
    return;
  }
  if (search_with_min_leaf_size(targets, codes, {codes.min_code, codes.max_code}, best.threshold))
    best = {best.threshold, column, Kind::threshold, false};
  if (codes.max_code != binned_column.bin_count) return;
  // Recode missing values to min_code - 1, which keeps the code range small.
  replace_code(codes.values, targets.size, binned_column.bin_count, codes.min_code - 1,
               codes.values);
  const NodeCodes remapped_codes = compute_code_range(codes.values, targets.size);
  if (search_with_min_leaf_size(targets, remapped_codes, {codes.min_code, remapped_codes.max_code},
                                best.threshold))
    best = {best.threshold, column, Kind::threshold, true};
}

void ColumnSearch::search_categories(const NodeTargets& targets, const NodeCodes& codes,
                                     uint32_t column, Split& best) {
  const BinnedColumn& binned_column = table_.binned_table[column];
  const size_t min_row_count = table_.parameters.min_samples_leaf;
  if (table_.uses_multiway_split(column)) {
    const MultiwaySplit split =
        evaluate_multiway_split(targets, codes.values, binned_column.bin_count, min_row_count);
    if (split.gain >= 0 &&
        split.gain > best.threshold.gain + targets.compute_tolerance(best.threshold.gain))
      best = {{split.gain, split.missing_branch},
              column,
              Kind::multiway,
              false,
              1,
              split.split_information};
    return;
  }

  if (should_enumerate_subsets(targets, binned_column) ||
      (min_row_count > 1 && binned_column.bin_count <= max_subset_category_count)) {
    ScoredThreshold threshold = best.threshold;
    int64_t* bits = ordered_codes_.acquire(targets.size);
    std::copy_n(codes.values, targets.size, bits);
    if (!search_category_subsets(targets, bits, threshold)) return;
    if (min_row_count > 1) apply_subset_mask(bits, targets.size, threshold.code);
    if (min_row_count == 1 || has_min_leaf_size(bits, targets.size, 0)) {
      best = {threshold, column, Kind::category_subset};
      return;
    }
  }
  bool improved = false;
  if (targets.has_scalar_target() && targets.size > ColumnBatch::max_row_count &&
      min_row_count == 1) {
    improved = category_ranker_.search_category_sums(
        targets, codes.values, binned_column.get_code_count(), scratch_, best.threshold);
  } else {
    const NodeCodes ordered_codes = compute_ordered_codes(targets, codes.values, column);
    improved = search_with_min_leaf_size(
        targets, ordered_codes, {ordered_codes.min_code, ordered_codes.max_code}, best.threshold);
  }
  if (improved) best = {best.threshold, column, Kind::category_order};
}

NodeCodes ColumnSearch::compute_ordered_codes(const NodeTargets& targets, const int64_t* categories,
                                              uint32_t column) {
  int64_t* codes = ordered_codes_.acquire(targets.size);
  std::copy_n(categories, targets.size, codes);
  category_ranker_.encode_rows(targets, codes, table_.binned_table[column].get_code_count());
  return compute_code_range(codes, targets.size);
}

// Also computes their statistics in known_targets_.
NodeRows ColumnSearch::select_known_rows(const NodeRows& rows, const NodeCodes& codes,
                                         uint32_t column) {
  NodeRows known_rows = known_store_.allocate_rows(rows.size);
  known_rows.size = 0;
  for (size_t i = 0; i < rows.size; ++i) {
    known_rows.rows[known_rows.size] = rows.rows[i];
    known_rows.observations[known_rows.size] = rows.observations[i];
    known_rows.size += codes.values[i] != table_.binned_table[column].bin_count ? 1 : 0;
  }
  known_targets_.summarize_rows(known_rows, table_.is_classification);
  if (!known_targets_.is_pure)
    known_targets_.compute_split_terms(known_rows, table_.parameters.criterion);
  return known_rows;
}

// The gain on the rows with a known value, times their weight fraction (the book's equation 4.12).
void ColumnSearch::search_known_rows(const NodeSearchInput& node, const NodeCodes& codes,
                                     uint32_t column, Split& best) {
  const NodeRows known_rows = select_known_rows(node.rows, codes, column);
  if (known_targets_.is_pure || known_rows.size / 2 < table_.parameters.min_samples_leaf) return;
  const NodeCodes known_codes = gather_codes(known_rows, column);
  if (known_codes.min_code == known_codes.max_code) return;
  Split split;
  search_rows(known_targets_, known_codes, column, split);
  if (!split.is_valid()) return;
  split.known_fraction = std::min(known_targets_.weight / node.targets.weight, 1 - 1e-16);
  split.threshold.gain *=
      split.known_fraction * known_targets_.gain_scale / node.targets.gain_scale;
  if (split.threshold.gain >
      best.threshold.gain + node.targets.compute_tolerance(best.threshold.gain))
    best = split;
}

}  // namespace melon::common
