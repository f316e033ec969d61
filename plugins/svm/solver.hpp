#pragma once

#include "svm/dual.hpp"
#include "svm/kernel_matrix.hpp"

namespace melon::svm {

struct SolverOptions {
  double tolerance = 1e-3;  // upper bound on the KKT violation at convergence
  size_t max_step_count = 0;
  bool shrinking = true;
};

struct SolverStatus {
  size_t step_count = 0;
  bool converged = true;
};

// Optimizes dual.beta, and keeps dual.residual consistent with it.
template <class T>
SolverStatus solve_dual(Context context, DualProblem& dual, KernelMatrix<T>& kernel,
                        const SolverOptions& options);

// Returns the intercept b of a solved problem.
double compute_intercept(const DualProblem& dual);

}  // namespace melon::svm
