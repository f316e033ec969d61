// Logistic regression's exact solver.
#pragma once

#include "common/linear/design_matrix.hpp"
#include "common/linear/solver_options.hpp"

namespace melon::logistic_regression {

using namespace common;

// Minimizes the mean log loss plus the penalty of `design`. `output_count` is 1 for two classes.
LinearModel maximize_likelihood(Context context, const DesignMatrix& design, size_t output_count,
                                const LinearSolverOptions& options, LinearSolverResult& result);

}  // namespace melon::logistic_regression
