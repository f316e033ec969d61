// The L-BFGS approximation of the inverse Hessian: the last computed (base) Hessian, corrected by
// the gradient changes of the latest steps.
#pragma once

#include <deque>

#include "likelihood.hpp"

namespace melon::logistic_regression {

// Adding the same vector to the coefficients of every class changes no probability. At the optimum
// the coefficients sum to 0 across classes, so the solver maintains that invariant.
void center_across_classes(Matrix& coefficients);

// Returns origin + step_length × direction.
Matrix compute_displaced(Matrix origin, double step_length, const Matrix& direction);

class InverseHessian {
 public:
  explicit InverseHessian(Context context) : context_(context) {}

  // Factorizes and consumes the Hessian of `point`, if it has one. A heuristic Hessian is used
  // until the first one is available.
  void update_base_hessian(const Likelihood& likelihood, Iterate& point);
  void record_step(const Iterate& previous, const Iterate& current);
  void clear_history() { history_.clear(); }

  Matrix multiply(Matrix vector) const;

 private:
  struct CorrectionPair {
    Matrix coefficient_change, gradient_change;  // s and y in the L-BFGS literature
    double curvature = 0;
  };

  Matrix solve_base_hessian(Matrix vector) const;

  Context context_;
  std::vector<HessianSolver> solvers_;
  HessianKind hessian_kind_ = HessianKind::none;
  std::deque<CorrectionPair> history_;
};

}  // namespace melon::logistic_regression
