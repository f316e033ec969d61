// The closed-form solver for linear regression.
#pragma once

#include "common/linear/design_matrix.hpp"
#include "common/linear/solver_options.hpp"

namespace melon::linear_regression {

using namespace common;

// Minimizes the mean squared error plus the penalty of `design`. If the minimizer is not unique,
// returns the one with the minimum-norm weights.
LinearModel solve_least_squares(Context context, const DesignMatrix& design,
                                LinearSolverResult& result);

}  // namespace melon::linear_regression
