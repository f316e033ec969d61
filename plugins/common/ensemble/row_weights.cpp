#include "common/ensemble/row_weights.hpp"

#include <algorithm>
#include <cmath>

#include "common/statistics/sum.hpp"

namespace melon::common {
namespace {

// Lower bound on a weight, as a fraction of its initial value. A weight of 0 could never increase
// again, and a member that misclassified that row would still have error 0.
constexpr double min_weight_fraction = 1e-16;

double sum_weights(const std::vector<double>& values) {
  return compute_sum(values.size(), [&](size_t i) { return values[i]; });
}

}  // namespace

BoostingWeights::BoostingWeights(const Rows& rows)
    : labels_(rows.targets), initial_weights_(rows.size()) {
  for (size_t i = 0; i < rows.size(); ++i) initial_weights_[i] = rows.weight(i);
  weights_ = initial_weights_;
  total_weight_ = sum_weights(initial_weights_);
}

double BoostingWeights::compute_weighted_error(std::span<const double> predicted) const {
  const double misclassified_weight = compute_sum(weights_.size(), [&](size_t i) {
    const double weight = weights_[i];
    return predicted[i] != labels_[i] ? weight : 0;
  });
  return misclassified_weight / sum_weights(weights_);
}

void BoostingWeights::upweight_misclassified(std::span<const double> predicted, double error,
                                             double alpha) {
  // Scaling the correct rows down, instead of the misclassified rows up, cannot overflow.
  const double shrink_factor = std::exp(-alpha);
  const double misclassified_factor =
      total_weight_ / sum_weights(weights_) / (error + (1 - error) * shrink_factor);
  const double correct_factor = misclassified_factor * shrink_factor;
  for (size_t i = 0; i < weights_.size(); ++i) {
    const double factor = predicted[i] != labels_[i] ? misclassified_factor : correct_factor;
    weights_[i] = std::max(weights_[i] * factor, initial_weights_[i] * min_weight_fraction);
  }
}

void BoostingWeights::reset_randomly(Random random) {
  for (size_t i = 0; i < weights_.size(); ++i) {
    if (initial_weights_[i] > 0)
      weights_[i] = initial_weights_[i] * std::max(random.exponential(), min_weight_fraction);
  }
  const double scale = total_weight_ / sum_weights(weights_);
  for (double& weight : weights_) weight *= scale;
}

}  // namespace melon::common
