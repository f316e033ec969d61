// Working set selection.
#pragma once

#include "svm/dual.hpp"

namespace melon::svm {

// The up and down slopes of all variables, which measure their violation of the KKT conditions.
class KktViolations {
 public:
  void update(const DualProblem& dual);

  // At the optimum, the intercept lies between these two values.
  double get_max_up_slope() const { return max_up_slope_; }
  double get_min_down_slope() const { return min_down_slope_; }
  double get_max_violation() const { return max_up_slope_ - min_down_slope_; }

  // Returns the variables that belong to a pair with at least a quarter of the maximum violation.
  // This includes all free variables.
  std::vector<Index> find_active_variables() const;

  // Returns up to `max_size` variables: the worst violators, followed by `retained_variables`. It
  // overwrites the slopes, so call update before using them again.
  std::vector<Index> select_working_set(size_t max_size, Indices retained_variables);

 private:
  // Both are padded to whole panels. In both, a larger value means a stronger violation.
  common::AlignedVector<double> up_slopes_, negated_down_slopes_;
  double max_up_slope_ = 0;
  double min_down_slope_ = 0;
};

}  // namespace melon::svm
