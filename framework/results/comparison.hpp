// Compares models with the significance tests that are valid for the evaluation protocol.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/model_scores.hpp"

namespace melon::core {

inline constexpr double significance_level = 0.05;

// A row of comparison.csv.
struct Comparison {
  std::optional<size_t> dataset_index;  // nullopt for a test across datasets
  std::string metric;
  std::string test;               // PairedTest::name, friedman or wilcoxon
  std::optional<size_t> model_a;  // both nullopt for friedman
  std::optional<size_t> model_b;
  double statistic = 0;
  double p_value = 1;
  double p_adjusted = 1;  // Holm-adjusted within one dataset, metric and test
  bool a_is_better = false;

  bool is_significant() const { return p_adjusted < significance_level; }
};

// Friedman's test on one metric.
struct ModelRanking {
  std::string metric;
  size_t dataset_count = 0;
  std::vector<double> mean_ranks;  // per model; 1 is best, NaN if the model is excluded
  double critical_difference = 0;  // of the Nemenyi test
  double p_value = 1;
};

struct Comparisons {
  std::vector<Comparison> rows;
  std::vector<ModelRanking> rankings;
  // Complete sentences about the first metric: which differences are significant by which test, and
  // which models and datasets were excluded.
  std::vector<std::string> verdicts;
};

Comparisons compare_models(const ExperimentPlan& plan, const AllScores& scores);

}  // namespace melon::core
