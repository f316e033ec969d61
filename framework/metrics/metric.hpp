// The metrics that an experiment can request. Each is a row of the table in metric.cpp; code
// outside this directory depends only on the fields of MetricDescriptor.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "metrics/metric_computation.hpp"
#include "text/diagnostics.hpp"

namespace melon::core {

// What a metric is computed from.
enum class MetricInput {
  predicted_values,  // class codes or regression values
  class_scores,      // a score per row and class; probabilities also serve as scores
  probabilities,
  iteration_count,  // reported by the plugin
  bias_variance,    // the decomposition of the loss over all splits
};

// Whether a metric is computed once on the predictions of all splits if a split cannot define it.
enum class MetricPooling {
  never_needed,  // every split defines the metric, so no predictions are retained
  if_undefined,
  if_undefined_with_bias,  // as if_undefined, but comparing scores across fits biases it low
};

// Training scores use the bits of a task's 64-bit output mask from bit 8 upward.
inline constexpr size_t max_metric_storage_count = 56;

struct MetricDescriptor {
  using ComputeFunction = OptionalScore (*)(const GroundTruth&, const Predictions&);

  std::string_view name;
  // Identifies the metric's training score in stored tasks, so a released value never changes or
  // is reused. Set if and only if `compute` is set.
  std::optional<size_t> storage_index = {};
  uint32_t task_types = 0;  // MELON_CLASSIFICATION, MELON_REGRESSION or both
  bool higher_is_better = true;
  MetricInput input = MetricInput::predicted_values;
  MetricPooling pooling = MetricPooling::if_undefined;
  // The metric is a function of the number of misclassified rows, so McNemar's test applies.
  bool counts_errors = false;
  // False if the metric describes a fit but does not measure its overall quality.
  bool can_rank_models = true;
  // Set if the metric is computed from the predictions of one fit.
  ComputeFunction compute = nullptr;
  // Optional fallback if `compute` is undefined on the pooled predictions. It counts an undefined
  // per-class score as 0.
  ComputeFunction compute_with_zero_fill = nullptr;
  // Set for MetricInput::bias_variance.
  double (*compute_from_decomposition)(const LossDecomposition&) = nullptr;

  bool needs_class_scores() const {
    return input == MetricInput::class_scores || input == MetricInput::probabilities;
  }
};

// A metric as requested by an experiment, on either the test rows or the training rows.
struct Metric {
  std::string name;  // "train_accuracy"
  const MetricDescriptor* descriptor = nullptr;
  bool uses_training_rows = false;
  SourceLocation location = {};

  // True if computed from one split's test predictions, which tuning and significance tests
  // require.
  bool is_test_metric() const { return !uses_training_rows && descriptor->compute != nullptr; }
  bool is_bias_variance_metric() const { return descriptor->input == MetricInput::bias_variance; }
  bool is_higher_better() const { return descriptor->higher_is_better; }
  bool needs_probabilities() const { return descriptor->input == MetricInput::probabilities; }
  bool can_rank_models() const { return !uses_training_rows && descriptor->can_rank_models; }
  // Requires a metric that is computed from predictions.
  size_t get_storage_index() const;
};

std::optional<Metric> find_metric(std::string_view name);
// Throws std::invalid_argument if there is no metric `name`.
Metric get_metric(std::string_view name);
std::vector<std::string> list_metric_names();
// Returns the metric of an experiment that names none.
Metric get_default_metric(uint32_t task_type);
// Returns the metric of staged errors: the error rate or the mean squared error.
Metric get_error_metric(uint32_t task_type);

// Returns nullopt if the metric is undefined for these rows, such as AUC with only one class.
// Requires `metric.compute`.
OptionalScore compute_metric(const MetricDescriptor& metric, const GroundTruth& ground_truth,
                             const Predictions& predictions);

// Returns the scores indexed by storage_index. Bit i of `storage_mask` requests index i. A score is
// NaN if it is undefined or not requested.
std::vector<double> compute_stored_scores(uint64_t storage_mask, const GroundTruth& ground_truth,
                                          const Predictions& predictions);

}  // namespace melon::core
