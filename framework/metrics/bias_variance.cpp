#include "metrics/bias_variance.hpp"

namespace melon::core {

void BiasVarianceAccumulator::add_predictions(std::span<const RowIndex> test_rows,
                                              std::span<const double> predictions) {
  const size_t class_count = dataset_->classes.size();
  if (rows_.empty()) {
    rows_.assign_range(test_rows);
    vote_counts_.resize(rows_.size() * class_count);
    mean_predictions_.resize(rows_.size());
    squared_deviation_sums_.resize(rows_.size());
  }
  ++fit_count_;
  for (size_t i = 0; i < rows_.size(); ++i) {
    if (class_count > 0) {
      ++vote_counts_[i * class_count + static_cast<size_t>(predictions[i])];
    } else {
      const double delta = predictions[i] - mean_predictions_[i];
      mean_predictions_[i] += delta / fit_count_;
      squared_deviation_sums_[i] += delta * (predictions[i] - mean_predictions_[i]);
    }
  }
}

LossDecomposition BiasVarianceAccumulator::compute_decomposition() const {
  const size_t class_count = dataset_->classes.size();
  double squared_bias = 0;
  double variance = 0;
  double total_weight = 0;
  for (size_t i = 0; i < rows_.size(); ++i) {
    const double weight = dataset_->weights.empty() ? 1 : dataset_->weights[rows_[i]];
    const double target = dataset_->targets[rows_[i]];
    total_weight += weight;
    if (class_count == 0) {
      squared_bias += weight * (mean_predictions_[i] - target) * (mean_predictions_[i] - target);
      variance += weight * squared_deviation_sums_[i] / fit_count_;
    }
    // Kohavi and Wolpert: bias² = ½ Σ (1[y = k] − p_k)², variance = ½ Σ p_k (1 − p_k).
    for (size_t k = 0; k < class_count; ++k) {
      const double vote_fraction = vote_counts_[i * class_count + k] / fit_count_;
      const double residual = (target == static_cast<double>(k) ? 1 : 0) - vote_fraction;
      squared_bias += weight * residual * residual / 2;
      variance += weight * vote_fraction * (1 - vote_fraction) / 2;
    }
  }
  return {squared_bias / total_weight, variance / total_weight};
}

}  // namespace melon::core
