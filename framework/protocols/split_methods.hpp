// The splitting algorithms that protocol descriptors refer to.
#pragma once

#include "protocols/splits.hpp"

namespace melon::core {

struct SplitMethod {
  // Called once, by the splitter's constructor. Throws Error if there are too few rows.
  SplitCounts (*count_splits)(const Splitter&) = nullptr;
  // Computes what Splitter::get_assignment caches. Null if make_split needs no assignment.
  Assignment (*assign_rows)(const Splitter&, size_t repeat_index) = nullptr;
  Split (*make_split)(const Splitter&, size_t repeat_index, size_t fold_index) = nullptr;
};

// One split, which trains on all rows and tests on the descriptor's scored_rows.
extern const SplitMethod fixed_split_method;
extern const SplitMethod kfold_split_method;
extern const SplitMethod holdout_split_method;
// A fold per row or, if the protocol has a group column, per group.
extern const SplitMethod leave_one_out_split_method;
// Tests on the out-of-bag rows.
extern const SplitMethod bootstrap_split_method;
// Tests on each time block after the first, and trains on all earlier blocks.
extern const SplitMethod forward_split_method;
// Tests on one holdout set, and trains each repeat on a bootstrap sample of the other rows.
extern const SplitMethod bootstrap_holdout_split_method;

}  // namespace melon::core
