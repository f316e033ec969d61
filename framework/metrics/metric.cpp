#include "metrics/metric.hpp"

#include <melon/abi.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>
#include <stdexcept>
#include <utility>

namespace melon::core {
namespace {

constexpr uint32_t all_task_types = MELON_CLASSIFICATION | MELON_REGRESSION;

// To add a metric, add a row with the next unused storage_index. The order of the rows affects only
// the order of the names in messages.
constexpr auto metric_descriptors = std::to_array<MetricDescriptor>({
    {.name = "accuracy",
     .storage_index = 0,
     .task_types = MELON_CLASSIFICATION,
     .pooling = MetricPooling::never_needed,
     .counts_errors = true,
     .compute = compute_accuracy},
    {.name = "error",
     .storage_index = 1,
     .task_types = MELON_CLASSIFICATION,
     .higher_is_better = false,
     .pooling = MetricPooling::never_needed,
     .counts_errors = true,
     .compute = compute_error},
    {.name = "balanced_accuracy",
     .storage_index = 2,
     .task_types = MELON_CLASSIFICATION,
     .compute = compute_balanced_accuracy},
    {.name = "precision",
     .storage_index = 3,
     .task_types = MELON_CLASSIFICATION,
     .compute = compute_precision,
     .compute_with_zero_fill = compute_precision_with_zero_fill},
    {.name = "recall",
     .storage_index = 4,
     .task_types = MELON_CLASSIFICATION,
     .compute = compute_recall,
     .compute_with_zero_fill = compute_recall_with_zero_fill},
    {.name = "f1", .storage_index = 5, .task_types = MELON_CLASSIFICATION, .compute = compute_f1},
    {.name = "mcc", .storage_index = 6, .task_types = MELON_CLASSIFICATION, .compute = compute_mcc},
    {.name = "kappa",
     .storage_index = 7,
     .task_types = MELON_CLASSIFICATION,
     .compute = compute_kappa},
    {.name = "auc",
     .storage_index = 8,
     .task_types = MELON_CLASSIFICATION,
     .input = MetricInput::class_scores,
     .pooling = MetricPooling::if_undefined_with_bias,
     .compute = compute_auc},
    {.name = "average_precision",
     .storage_index = 9,
     .task_types = MELON_CLASSIFICATION,
     .input = MetricInput::class_scores,
     .pooling = MetricPooling::if_undefined_with_bias,
     .compute = compute_average_precision},
    {.name = "log_loss",
     .storage_index = 10,
     .task_types = MELON_CLASSIFICATION,
     .higher_is_better = false,
     .input = MetricInput::probabilities,
     .pooling = MetricPooling::never_needed,
     .compute = compute_log_loss},
    {.name = "rmse",
     .storage_index = 11,
     .task_types = MELON_REGRESSION,
     .higher_is_better = false,
     .pooling = MetricPooling::never_needed,
     .compute = compute_rmse},
    {.name = "mse",
     .storage_index = 12,
     .task_types = MELON_REGRESSION,
     .higher_is_better = false,
     .pooling = MetricPooling::never_needed,
     .compute = compute_mse},
    {.name = "mae",
     .storage_index = 13,
     .task_types = MELON_REGRESSION,
     .higher_is_better = false,
     .pooling = MetricPooling::never_needed,
     .compute = compute_mae},
    {.name = "r2", .storage_index = 14, .task_types = MELON_REGRESSION, .compute = compute_r2},
    {.name = "iterations",
     .task_types = all_task_types,
     .higher_is_better = false,
     .input = MetricInput::iteration_count,
     .can_rank_models = false},
    {.name = "bias2",
     .task_types = all_task_types,
     .higher_is_better = false,
     .input = MetricInput::bias_variance,
     .can_rank_models = false,
     .compute_from_decomposition =
         [](const LossDecomposition& parts) { return parts.squared_bias; }},
    {.name = "variance",
     .task_types = all_task_types,
     .higher_is_better = false,
     .input = MetricInput::bias_variance,
     .can_rank_models = false,
     .compute_from_decomposition = [](const LossDecomposition& parts) { return parts.variance; }},
    {.name = "loss",
     .task_types = all_task_types,
     .higher_is_better = false,
     .input = MetricInput::bias_variance,
     .compute_from_decomposition =
         [](const LossDecomposition& parts) { return parts.squared_bias + parts.variance; }},
});

consteval bool has_distinct_storage_indices() {
  std::array<bool, max_metric_storage_count> is_used{};
  for (const MetricDescriptor& metric : metric_descriptors) {
    if (metric.storage_index && std::exchange(is_used.at(*metric.storage_index), true))
      return false;
  }
  return true;
}
static_assert(has_distinct_storage_indices(), "two metrics have the same storage_index");

// Returns a metric per descriptor, followed by the train_ variants.
const std::vector<Metric>& get_all_metrics() {
  static const std::vector<Metric> all_metrics = [] {
    std::vector<Metric> metrics;
    metrics.reserve(2 * metric_descriptors.size());
    for (const MetricDescriptor& descriptor : metric_descriptors)
      metrics.push_back({std::string(descriptor.name), &descriptor});
    for (const MetricDescriptor& descriptor : metric_descriptors) {
      if (descriptor.storage_index)
        metrics.push_back({"train_" + std::string(descriptor.name), &descriptor, true});
    }
    return metrics;
  }();
  return all_metrics;
}

}  // namespace

size_t Metric::get_storage_index() const {
  if (!descriptor->storage_index)
    throw std::logic_error("metric '" + name + "' has no storage_index");
  return *descriptor->storage_index;
}

std::optional<Metric> find_metric(std::string_view name) {
  const auto metric = std::ranges::find(get_all_metrics(), name, &Metric::name);
  if (metric == get_all_metrics().end()) return {};
  return *metric;
}

Metric get_metric(std::string_view name) {
  if (std::optional<Metric> metric = find_metric(name)) return *std::move(metric);
  throw std::invalid_argument("unknown metric '" + std::string(name) + "'");
}

std::vector<std::string> list_metric_names() {
  return get_all_metrics() | std::views::transform(&Metric::name) | std::ranges::to<std::vector>();
}

Metric get_default_metric(uint32_t task_type) {
  return get_metric(task_type == MELON_CLASSIFICATION ? "accuracy" : "rmse");
}

Metric get_error_metric(uint32_t task_type) {
  return get_metric(task_type == MELON_CLASSIFICATION ? "error" : "mse");
}

OptionalScore compute_metric(const MetricDescriptor& metric, const GroundTruth& ground_truth,
                             const Predictions& predictions) {
  const OptionalScore score = metric.compute(ground_truth, predictions);
  return score && std::isfinite(*score) ? score : OptionalScore();
}

std::vector<double> compute_stored_scores(uint64_t storage_mask, const GroundTruth& ground_truth,
                                          const Predictions& predictions) {
  std::vector<double> scores;
  for (const MetricDescriptor& metric : metric_descriptors) {
    if (!metric.storage_index) continue;
    const size_t index = *metric.storage_index;
    scores.resize(std::max(scores.size(), index + 1), NAN);
    if (((storage_mask >> index) & 1U) != 0)
      scores[index] = compute_metric(metric, ground_truth, predictions).value_or(NAN);
  }
  return scores;
}

}  // namespace melon::core
