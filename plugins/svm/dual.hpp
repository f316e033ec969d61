// The dual problem of classification and epsilon-regression, in one form:
//
//   minimize    1/2 sum_ij beta_i beta_j K_ij - sum_i y_i beta_i + epsilon sum_i |beta_i|
//   subject to  sum_i beta_i = 0  and  lower_bounds_i <= beta_i <= upper_bounds_i
//
// The decision function is f(x) = sum_i beta_i K(x_i, x) + b. For classification, y_i is -1 or +1,
// epsilon is 0, and beta_i = y_i alpha_i with alpha_i in [0, C]. For regression, beta_i = alpha^_i
// - alpha_i, in [-C, C].
#pragma once

#include <cmath>
#include <vector>

#include "common/distance/points.hpp"

namespace melon::svm {

using common::Index;
using common::Indices;

struct DualProblem {
  std::vector<double> beta, lower_bounds, upper_bounds;
  std::vector<double> residual;  // y_i - sum_j beta_j K_ij
  double epsilon = 0;

  size_t size() const { return beta.size(); }

  // The up slope is the decrease of the objective per unit increase of beta_i, or -infinity at the
  // upper bound. The down slope is the increase of the objective per unit decrease of beta_i, or
  // +infinity at the lower bound. At the optimum (the KKT conditions), no up slope exceeds any down
  // slope.
  double get_up_slope(size_t i) const { return residual[i] + get_up_offset(i); }
  double get_down_slope(size_t i) const { return residual[i] + get_down_offset(i); }
  double get_up_offset(size_t i) const {
    const double offset = beta[i] < 0 ? epsilon : -epsilon;
    return beta[i] < upper_bounds[i] ? offset : -HUGE_VAL;
  }
  double get_down_offset(size_t i) const {
    const double offset = beta[i] > 0 ? -epsilon : epsilon;
    return beta[i] > lower_bounds[i] ? offset : HUGE_VAL;
  }

  // The range of beta_i in which those slopes apply: up to its bound, or to 0, where |beta_i| is
  // not differentiable.
  double get_upper_limit(size_t i) const { return beta[i] < 0 ? 0 : upper_bounds[i]; }
  double get_lower_limit(size_t i) const { return beta[i] > 0 ? 0 : lower_bounds[i]; }
  bool is_free(size_t i) const {
    return beta[i] != 0 && beta[i] != lower_bounds[i] && beta[i] != upper_bounds[i];
  }

  // Returns the problem restricted to `variables`, with all other variables fixed.
  DualProblem extract_subproblem(Indices variables) const {
    using common::select_elements;
    return {select_elements(beta, variables), select_elements(lower_bounds, variables),
            select_elements(upper_bounds, variables), select_elements(residual, variables),
            epsilon};
  }
};

}  // namespace melon::svm
