// The tree growth parameters that decision_tree and random_forest share.
#pragma once

#include <melon/parameters.hpp>
#include <optional>

namespace melon::common {

enum class Criterion { gini, entropy, gain_ratio };
enum class CategoricalSplit { binary, multiway };
enum class MissingValuePolicy { best_side, fractional };

struct TreeParameters {
  Criterion criterion = Criterion::gini;
  CategoricalSplit categorical_split = CategoricalSplit::binary;
  MissingValuePolicy missing = MissingValuePolicy::best_side;
  std::optional<size_t> max_depth;
  std::optional<size_t> max_leaves;
  size_t min_samples_leaf = 1;
  double min_gain = 0;
  Amount max_features;
  std::optional<size_t> max_bins;

  // Declares all parameters except categorical_split and missing. The arguments are the defaults
  // that differ between the plugins.
  void declare_parameters(Parameters& declare, const char* default_max_features,
                          const char* default_max_bins);

  // Returns nullopt if `table` has fewer rows than max_bins, because no values would be merged.
  std::optional<size_t> get_effective_max_bins(Table table) const {
    return table.rows() < max_bins ? std::nullopt : max_bins;
  }

  // Returns the number of columns sampled at each node, according to max_features.
  size_t count_sampled_columns(const Problem& problem) const;
};

}  // namespace melon::common
