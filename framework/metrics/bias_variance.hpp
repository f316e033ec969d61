// Bias-variance decomposition of the loss on one test set, over fits on different bootstrap
// samples.
#pragma once

#include <span>
#include <vector>

#include "dataset/dataset.hpp"
#include "metrics/metric_computation.hpp"

namespace melon::core {

class BiasVarianceAccumulator {
 public:
  explicit BiasVarianceAccumulator(const Dataset& dataset) : dataset_(&dataset) {}

  void add_predictions(std::span<const RowIndex> test_rows, std::span<const double> predictions);
  LossDecomposition compute_decomposition() const;

 private:
  const Dataset* dataset_;
  std::vector<RowIndex> rows_;
  double fit_count_ = 0;
  std::vector<double> vote_counts_;             // classification: row-major, rows x classes
  std::vector<double> mean_predictions_;        // regression: per row
  std::vector<double> squared_deviation_sums_;  // regression: per row, from its mean
};

}  // namespace melon::core
