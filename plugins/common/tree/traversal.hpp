// Prediction: tree traversal for blocks of rows.
#pragma once

#include <functional>
#include <melon/context.hpp>
#include <span>

#include "common/tree/tree.hpp"

namespace melon::common {

inline constexpr size_t max_block_row_count = 16384;

// Calls body(first_row, row_count) in parallel on blocks of rows. The block size is tuned for
// evaluating a sequence of trees of about the size of `typical_tree`.
void for_each_row_block(Context context, Table table, const Tree& typical_tree,
                        const std::function<void(size_t first_row, size_t row_count)>& body);

// Sets values[i] to the value of the leaf that row first_row + i reaches, for one block of rows. If
// row_mask[i] is 0, values[i] may be set to 0 instead.
void compute_leaf_values(const Tree& tree, Table table, size_t first_row, std::span<double> values,
                         std::span<const double> row_mask = {});

// Adds each row's leaf value in tree t to column t % output_count of `sums`, in tree order. `sums`
// is column-major, row_count x output_count.
void add_leaf_values(Context context, std::span<const Tree> trees, Table table,
                     std::span<double> sums);

}  // namespace melon::common
