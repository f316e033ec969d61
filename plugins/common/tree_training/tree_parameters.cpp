#include "common/tree_training/tree_parameters.hpp"

#include "common/statistics/max_features.hpp"
#include "common/tree_training/binning.hpp"

namespace melon::common {

void TreeParameters::declare_parameters(Parameters& declare, const char* default_max_features,
                                        const char* default_max_bins) {
  declare(criterion, {.name = "criterion",
                      .default_value = "gini",
                      .help = "Split criterion: gini (CART), entropy (information gain, as in ID3) "
                              "or gain_ratio (C4.5). Regression uses squared error",
                      .choices = "gini|entropy|gain_ratio",
                      .jobs = MELON_CLASSIFICATION});
  declare(max_depth, {.name = "max_depth",
                      .default_value = "none",
                      .help = "Maximum depth of a tree; 1 gives a decision stump",
                      .choices = "none",
                      .min = 1});
  declare(max_leaves,
          {.name = "max_leaves",
           .default_value = "none",
           .help = "Maximum number of leaves; the nodes with the highest gain are split first",
           .choices = "none",
           .min = 2});
  declare(min_samples_leaf,
          {.name = "min_samples_leaf",
           .default_value = "1",
           .help = "Minimum number of rows in each branch of a split, regardless of their weights",
           .min = 1});
  declare(min_gain, {.name = "min_gain",
                     .default_value = "0",
                     .help = "Minimum decrease in the Gini index, entropy (in bits) or mean "
                             "squared error that is required to split a node",
                     .min = 0});
  declare(max_features,
          {.name = "max_features",
           .default_value = default_max_features,
           .help = "Number of columns sampled at each node: a count, a fraction, or a function of "
                   "the column count. auto is sqrt for classification and one third for regression",
           .choices = "all|sqrt|log2|auto",
           .above = 0});
  declare(max_bins, {.name = "max_bins",
                     .default_value = default_max_bins,
                     .help = "Maximum number of bins per column. Only thresholds between bins are "
                             "evaluated, which is faster; none evaluates all thresholds",
                     .choices = "none",
                     .min = 2,
                     .max = max_byte_code_count});
}

size_t TreeParameters::count_sampled_columns(const Problem& problem) const {
  return resolve_max_features(max_features, problem);
}

}  // namespace melon::common
