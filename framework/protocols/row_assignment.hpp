// Algorithms that assign rows to folds, time blocks or a holdout set. Stored results depend on the
// exact sequence of their random draws.
#pragma once

#include <cstdint>
#include <melon/random.hpp>
#include <vector>

#include "dataset/dataset.hpp"

namespace melon::core {

// The part of each row: its fold, its time block, or 1 if it is held out.
using Assignment = std::vector<uint32_t>;

// The random streams derived from a splitter's seed.
inline constexpr uint64_t assignment_stream = 1;
inline constexpr uint64_t bootstrap_stream = 2;
inline constexpr uint64_t subsample_stream = 3;

// The indivisible units of a split: single rows, or groups numbered in the order of their codes.
struct SplitUnits {
  size_t count = 0;
  std::vector<uint32_t> unit_by_row;
};

SplitUnits find_split_units(const Dataset& dataset, const std::vector<RowIndex>& rows,
                            bool is_grouped);

// Returns each row's class, or all zeros without stratification. Classes are numbered in order of
// first appearance, so that renaming the labels does not change the splits.
std::vector<uint32_t> find_strata(const Dataset& dataset, const std::vector<RowIndex>& rows,
                                  bool stratify);

// Returns the indices of `keys` sorted by key, in random order among equal keys.
std::vector<uint32_t> shuffle_and_sort_by_key(const std::vector<uint32_t>& keys, Random& random);

// Round-robin assignment that continues across classes, so fold sizes differ by at most one.
Assignment assign_rows_to_folds(const std::vector<uint32_t>& strata, size_t fold_count,
                                Random random);

// Assigns each group, in approximately descending size, to the fold with the smallest fraction of
// its classes.
Assignment assign_groups_to_folds(const SplitUnits& units, const std::vector<uint32_t>& strata,
                                  size_t fold_count, Random random);

// Returns 1 for held-out rows. Units are sampled systematically in class order, which keeps the
// class proportions.
Assignment assign_holdout(const SplitUnits& units, const std::vector<uint32_t>& strata,
                          double fraction, Random random);

// Splits the rows into fold_count + 1 time blocks; the first takes the remainder. Rows with equal
// times stay in one block. Throws Error if there are fewer distinct times than blocks.
Assignment assign_time_blocks(const std::vector<double>& times, size_t fold_count);

}  // namespace melon::core
