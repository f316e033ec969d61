// The linear SVM's exact solver.
#pragma once

#include "common/linear/design_matrix.hpp"
#include "common/linear/solver_options.hpp"

namespace melon::linear_svm {

using namespace common;

// Minimizes the mean hinge loss plus the penalty of `design`, to a relative duality gap of
// options.tol.
LinearModel minimize_hinge_loss(Context context, const DesignMatrix& design,
                                const LinearSolverOptions& options, LinearSolverResult& result);

}  // namespace melon::linear_svm
