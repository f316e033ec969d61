// The solver that the linear SVM tries first when there are many columns. If it does not converge,
// its result is a warm start for the augmented Lagrangian solver.
#pragma once

#include "common/linear/design_matrix.hpp"

namespace melon::linear_svm {

using namespace common;

struct DualSolution {
  std::vector<double> alphas;  // in [0, 1]
  std::vector<double> coefficients;
  double kkt_violation = 0;  // RMS of the margin violations that would be 0 at the optimum
  double loss = 0;
  size_t sweep_count = 0;
  bool has_converged = false;
};

// Stops at a relative duality gap of `tol`, after about `cost_budget` multiplications, or after
// `max_sweep_count` sweeps. Requires design.is_suitable_for_first_order().
DualSolution run_coordinate_ascent(Context context, const DesignMatrix& design, double tol,
                                   double cost_budget, size_t max_sweep_count);

}  // namespace melon::linear_svm
