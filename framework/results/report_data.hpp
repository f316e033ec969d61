// The contents of report.json. Every later release must read old run directories, so a key may be
// added, with a default value, but never renamed or redefined.
#pragma once

#include "inspection/model_summary.hpp"
#include "system/files.hpp"

namespace melon::core::reporting {

// Further datasets get tables but no figures, so their tasks compute no model summaries.
inline constexpr size_t max_plotted_dataset_count = 12;

inline constexpr const char* report_data_file_name = "report.json";

inline constexpr int report_format_version = 1;

struct ScoreSummary {
  double mean = missing_number;
  double standard_deviation = missing_number;
  bool is_pooled = false;
  std::vector<double> split_scores;  // subsampled evenly if there are many splits
  // Result of the significance test against the reference model.
  double p_adjusted = missing_number;
  bool is_significant = false;
  bool is_better_than_reference = false;
};

struct MetricResults {
  std::string name;
  bool higher_is_better = true;
  std::vector<ScoreSummary> scores;  // indexed by model
  size_t reference_model_index = 0;  // the `compare_to` model, or else the best model
  std::string test_name;             // empty if no test was run

  // Returns the indices of the models that have a mean score, best first.
  std::vector<size_t> rank_models() const;
  // Returns rank_models(), followed by the models that have no score.
  std::vector<size_t> rank_all_models() const;
  // True if the model has a mean score and no other model has a better one.
  bool is_best_model(size_t model_index) const;
};

// One hyperparameter candidate of a tuned model.
struct TuningTrial {
  NameValuePairs parameter_values;
  double mean_inner_score = missing_number;
  size_t selection_count = 0;  // number of splits that selected this candidate
};

// The data for the figures of one model on one dataset.
struct ModelDetails {
  size_t model_index = 0;
  // Computed from the test rows of the first repeat.
  std::vector<std::vector<double>> confusion_matrix;  // [true class][predicted class]
  Series roc_curve;
  Series precision_recall_curve;
  Series predicted_vs_actual;  // a sample; x is the target, y the prediction
  // Aggregated over all splits.
  std::vector<TuningTrial> trials;
  // Taken from the first split.
  std::vector<Series> training_curves;
  std::vector<Series> staged_errors;
  ModelSummary summary;

  // Ties are broken by mean_inner_score. Returns null if the model is not tuned.
  const TuningTrial* find_most_selected_trial(bool higher_is_better) const;
};

struct DatasetReportData {
  std::string name;
  std::string target_name;
  size_t row_count = 0;
  size_t feature_count = 0;
  std::vector<std::string> classes;  // empty for regression
  // `classes`, with the rarest merged if there are many
  std::vector<std::string> confusion_classes;
  size_t positive_class = 0;
  std::string majority_class;
  double majority_fraction = missing_number;
  std::string protocol_description;
  size_t split_count = 0;
  size_t repeat_count = 1;
  std::string tuning_metric;
  bool tuning_higher_is_better = true;
  std::vector<MetricResults> metrics;  // never empty; the first is the primary metric
  std::vector<bool> is_optimistic;     // indexed by model
  std::vector<bool> has_failures;
  std::vector<ModelDetails> model_details;  // for the top models only, best first

  // Returns null if the experiment did not request the metric.
  const MetricResults* find_metric(const std::string& metric_name) const;
};

struct ModelReportData {
  std::string name;
  std::string family;
  size_t color_index = 0;  // index of the model's family
  NameValuePairs swept_parameters;
  std::string pipeline_description;  // preprocessing steps and parameters
};

// Result of the Friedman test on one metric.
struct MeanRanks {
  std::string metric_name;
  size_t dataset_count = 0;
  std::vector<double> ranks;  // indexed by model; NaN if excluded from the test
  double critical_difference = 0;
  double p_value = 1;

  // Returns the model indices, best first.
  std::vector<size_t> rank_models() const;
};

// Wilcoxon signed-rank test of two models across the datasets, on the primary metric.
struct PairwiseTestResult {
  size_t better_model_index = 0;
  size_t worse_model_index = 0;
  double p_adjusted = 1;
  bool is_significant = false;
};

struct ReportData {
  int format_version = report_format_version;
  std::string name;
  uint64_t seed = 0;
  NameValuePairs versions;
  std::string compare_to;  // empty if all pairs were compared
  bool is_learning_curve = false;
  std::vector<ModelReportData> models;
  std::vector<DatasetReportData> datasets;
  std::vector<MeanRanks> rankings;
  std::vector<PairwiseTestResult> pairwise_tests;
  std::vector<std::string> verdicts;
  std::vector<std::string> notices;
  std::vector<std::string> failures;

  // Returns the ranking on the primary metric, or null if there is none.
  const MeanRanks* find_primary_ranking() const;
};

void write_report_data(const fs::path& path, const ReportData& report_data);
// Throws InputError if the file is corrupt or has a newer format version.
ReportData read_report_data(const fs::path& path);

}  // namespace melon::core::reporting
