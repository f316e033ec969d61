// The input of the significance tests across datasets.
#pragma once

#include <set>
#include <vector>

#include "results/model_scores.hpp"

namespace melon::core {

// Indices into the plan's evaluations and models.
struct ComparisonExclusions {
  std::set<size_t> dataset_indices;
  std::set<size_t> model_indices;
};

// One metric's mean scores, with no missing entries.
struct MeanScoreTable {
  std::vector<size_t> model_indices;
  std::vector<std::vector<double>> means;  // a row per dataset, a column per model_indices entry
};

// First excludes the models scored on fewer than two datasets: they cannot be tested, and must not
// cause datasets to be dropped for the other models. Then excludes the datasets with a missing
// score. Records both in `exclusions`.
MeanScoreTable make_mean_score_table(const ExperimentPlan& plan, const AllScores& scores,
                                     const Metric& metric, ComparisonExclusions& exclusions);

}  // namespace melon::core
