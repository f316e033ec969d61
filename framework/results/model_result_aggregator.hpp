// Aggregates the task results of one model on one dataset into ModelDetails, in bounded memory.
#pragma once

#include "evaluation/dataset_evaluation.hpp"
#include "results/report_data.hpp"

namespace melon::core::reporting {

// How the rows of a dataset are grouped and sampled. Shared by all its models.
struct RowSamplingPlan {
  explicit RowSamplingPlan(const Dataset& dataset);

  std::vector<std::string> confusion_classes;
  std::vector<size_t> confusion_indices;  // confusion matrix index of each class
  std::vector<size_t> strides;            // per class: the ROC sample takes every n-th row
};

class ModelResultAggregator {
 public:
  ModelResultAggregator(const DatasetEvaluation& evaluation, const RowSamplingPlan& sampling_plan,
                        size_t model_index);

  void add_task_result(size_t split_index, const Split& split, const TaskResult& result,
                       const std::string& model_summary_json);
  ModelDetails finish_details();

 private:
  void add_first_split(const TaskResult& result, const std::string& model_summary_json);
  void add_classification_results(const Split& split, const Predictions& predictions);
  void add_regression_results(const Split& split, const Predictions& predictions);
  void add_trials(const TaskResult& result);
  void compute_roc_and_precision_recall();

  const DatasetEvaluation* evaluation_;
  const RowSamplingPlan* sampling_plan_;
  ModelDetails details_;
  size_t tuned_split_count_ = 0;
  // The row sample for the ROC and precision-recall curves. Each weight is multiplied by the stride
  // of its class, to account for the skipped rows.
  std::vector<size_t> class_row_counts_;  // rows seen so far, per class
  std::vector<double> targets_;
  std::vector<double> weights_;
  std::vector<std::vector<double>> scores_;  // [class][sampled row]
  // Regression keeps one row in `stride_`, which doubles whenever the sample is full.
  size_t regression_row_count_ = 0;
  size_t stride_ = 1;
};

// Returns at most `max_count` evenly spaced elements of `values`, including the first and last.
std::vector<double> downsample_values(const std::vector<double>& values, size_t max_count);

}  // namespace melon::core::reporting
