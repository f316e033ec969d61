// Aggregates metrics over splits, as the mean of the per-split scores or as one score of the pooled
// predictions.
#pragma once

#include <span>
#include <vector>

#include "dataset/dataset.hpp"
#include "metrics/metric.hpp"

namespace melon::core {

struct MetricScores {
  std::optional<double> mean;  // nullopt if a split failed or the metric is undefined
  // Sample standard deviation (divisor n - 1); nullopt for a single split or a pooled metric.
  std::optional<double> standard_deviation;
  size_t split_count = 0;  // splits that contributed
  bool is_pooled = false;  // computed once, on the predictions of all splits
  // NaN where the split failed or the metric is undefined. Empty if there are no per-split scores:
  // for a protocol that pools predictions, and for the bias-variance metrics.
  std::vector<double> split_scores;
};

// The GroundTruth of a subset of a dataset's rows. Owns the arrays that its spans refer to.
class OwnedGroundTruth : public GroundTruth {
 public:
  OwnedGroundTruth(const Dataset& dataset, std::span<const RowIndex> rows);
  OwnedGroundTruth(const OwnedGroundTruth&) = delete;
  OwnedGroundTruth& operator=(const OwnedGroundTruth&) = delete;

 private:
  std::vector<double> targets_;
  std::vector<double> weights_;
};

// Returns the mean and sample standard deviation. Both are nullopt if any score is NaN.
MetricScores summarize_scores(std::vector<double> split_scores);

class MetricAccumulator {
 public:
  // A metric is pooled if `always_pool` is set or if it is undefined on some split.
  MetricAccumulator(const Dataset& dataset, std::vector<const MetricDescriptor*> metrics,
                    size_t split_count, bool always_pool);

  // Thread-safe for distinct splits, in any order. A split that is never added counts as failed.
  void add_split(size_t split_index, std::span<const RowIndex> test_rows,
                 const Predictions& predictions);

  struct Result : MetricScores {
    bool uses_zero_fill = false;  // see MetricDescriptor::compute_with_zero_fill
  };
  Result compute_result(const MetricDescriptor& metric) const;

 private:
  struct RowPredictions {
    std::vector<RowIndex> rows;
    Predictions predictions;
  };

  RowPredictions pool_predictions(const MetricDescriptor& metric) const;

  const Dataset* dataset_;
  std::vector<const MetricDescriptor*> metrics_;
  bool always_pool_;
  bool keeps_scores_ = false;
  std::vector<char> is_split_added_;
  std::vector<std::vector<double>> split_scores_;  // per metric, then per split
  std::vector<RowPredictions> split_predictions_;  // empty if no metric can need pooling
};

}  // namespace melon::core
