#include "metrics/metric_accumulator.hpp"

#include <algorithm>
#include <cmath>

namespace melon::core {

OwnedGroundTruth::OwnedGroundTruth(const Dataset& dataset, std::span<const RowIndex> rows)
    : targets_(gather_rows(dataset.targets, rows)), weights_(gather_rows(dataset.weights, rows)) {
  static_cast<GroundTruth&>(*this) = {targets_, weights_, dataset.classes.size(),
                                      dataset.positive_class};
}

MetricScores summarize_scores(std::vector<double> split_scores) {
  MetricScores scores;
  scores.split_scores = std::move(split_scores);
  const std::vector<double>& values = scores.split_scores;
  scores.split_count =
      std::ranges::count_if(values, [](double score) { return !std::isnan(score); });
  if (scores.split_count < values.size() || values.empty()) return scores;
  // Shift by the first score, so that equal scores give exactly that mean and a deviation of 0.
  double sum = 0;
  for (const double score : values) sum += score - values.front();
  const double offset = sum / static_cast<double>(scores.split_count);
  scores.mean = values.front() + offset;
  if (scores.split_count < 2) return scores;
  double squared_deviation_sum = 0;
  for (const double score : values)
    squared_deviation_sum += (score - values.front() - offset) * (score - values.front() - offset);
  scores.standard_deviation =
      std::sqrt(squared_deviation_sum / static_cast<double>(scores.split_count - 1));
  return scores;
}

MetricAccumulator::MetricAccumulator(const Dataset& dataset,
                                     std::vector<const MetricDescriptor*> metrics,
                                     size_t split_count, bool always_pool)
    : dataset_(&dataset),
      metrics_(std::move(metrics)),
      always_pool_(always_pool),
      is_split_added_(split_count),
      split_scores_(metrics_.size(), std::vector<double>(always_pool ? 0 : split_count, NAN)) {
  for (const MetricDescriptor* metric : metrics_) {
    if (!always_pool && metric->pooling == MetricPooling::never_needed) continue;
    split_predictions_.resize(split_count);
    keeps_scores_ = keeps_scores_ || metric->needs_class_scores();
  }
}

void MetricAccumulator::add_split(size_t split_index, std::span<const RowIndex> test_rows,
                                  const Predictions& predictions) {
  is_split_added_[split_index] = 1;
  if (!always_pool_) {
    const OwnedGroundTruth ground_truth(*dataset_, test_rows);
    for (size_t m = 0; m < metrics_.size(); ++m) {
      split_scores_[m][split_index] =
          compute_metric(*metrics_[m], ground_truth, predictions).value_or(NAN);
    }
  }
  if (split_predictions_.empty()) return;
  split_predictions_[split_index] = {{test_rows.begin(), test_rows.end()},
                                     {predictions.values, {}, predictions.has_probabilities}};
  if (keeps_scores_) split_predictions_[split_index].predictions.scores = predictions.scores;
}

MetricAccumulator::RowPredictions MetricAccumulator::pool_predictions(
    const MetricDescriptor& metric) const {
  RowPredictions combined{{}, {{}, {}, true}};
  Predictions& pooled = combined.predictions;
  for (const auto& [rows, predictions] : split_predictions_) {
    combined.rows.append_range(rows);
    pooled.values.append_range(predictions.values);
    pooled.has_probabilities = pooled.has_probabilities && predictions.has_probabilities;
  }
  for (size_t k = 0; metric.needs_class_scores() && k < dataset_->classes.size(); ++k) {
    for (const auto& [rows, predictions] : split_predictions_) {
      pooled.scores.append_range(
          std::span(predictions.scores).subspan(k * rows.size(), rows.size()));
    }
  }
  return combined;
}

MetricAccumulator::Result MetricAccumulator::compute_result(const MetricDescriptor& metric) const {
  Result result{
      summarize_scores(split_scores_[std::ranges::find(metrics_, &metric) - metrics_.begin()])};
  result.is_pooled = always_pool_;
  result.split_count = std::ranges::count(is_split_added_, 1);
  if (result.mean || result.split_count < is_split_added_.size() || split_predictions_.empty())
    return result;

  const RowPredictions combined = pool_predictions(metric);
  const OwnedGroundTruth ground_truth(*dataset_, combined.rows);
  result.is_pooled = always_pool_ || result.split_count > 1;
  result.mean = compute_metric(metric, ground_truth, combined.predictions);
  if (!result.mean && metric.compute_with_zero_fill != nullptr) {
    result.mean = metric.compute_with_zero_fill(ground_truth, combined.predictions);
    result.uses_zero_fill = result.mean.has_value();
  }
  return result;
}

}  // namespace melon::core
