// The distribution D over the training rows that boosting maintains. It sums to the initial total
// weight instead of 1, because weights are row frequencies.
#pragma once

#include <melon/random.hpp>
#include <melon/table.hpp>
#include <span>
#include <vector>

namespace melon::common {

class BoostingWeights {
 public:
  explicit BoostingWeights(const Rows& rows);

  // The span stays valid when the weights change.
  std::span<const double> get_values() const { return weights_; }

  // Returns the fraction of the total weight on rows whose label differs from `predicted`.
  double compute_weighted_error(std::span<const double> predicted) const;
  // Multiplies the weights of misclassified rows by exp(alpha), relative to the other rows.
  void upweight_misclassified(std::span<const double> predicted, double error, double alpha);
  // Wagging: sets each weight to the initial weight times an exponential random variate.
  void reset_randomly(Random random);

 private:
  std::span<const double> labels_;
  std::vector<double> initial_weights_;
  std::vector<double> weights_;
  double total_weight_;
};

}  // namespace melon::common
