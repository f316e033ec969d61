// Gradient descent, full-batch or stochastic, on  mean loss + λ‖w‖².
#pragma once

#include "common/linalg/losses.hpp"
#include "common/linear/examples.hpp"
#include "common/linear/linear_model.hpp"
#include "common/linear/solver_options.hpp"

namespace melon::common {

struct LinearObjective {
  LossFunction loss_function = nullptr;
  double lambda = 0;
  size_t output_count = 1;
};

// Starts from zero weights and does not standardize the columns. Records the training curves, and
// throws if the loss diverges.
LinearModel run_gradient_descent(Context context, const Examples& examples,
                                 const LinearObjective& objective,
                                 const LinearSolverOptions& options, LinearSolverResult& result);

}  // namespace melon::common
