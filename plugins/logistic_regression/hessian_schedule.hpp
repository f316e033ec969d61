// Decides at which steps the Hessian is recomputed.
//
// The Hessian, full or block diagonal by class, is recomputed when the steps since its last
// computation have cost about as much as recomputing it. With few columns and classes this happens
// at every step.
#pragma once

#include <melon/parameters.hpp>

#include "likelihood.hpp"

namespace melon::logistic_regression {

class HessianSchedule {
 public:
  explicit HessianSchedule(const Likelihood& likelihood);

  // If the loss has barely changed since the last Hessian, the Hessian has barely changed either.
  bool is_loss_stable(double loss) const { return loss > 0.999 * loss_at_last_hessian_; }

  // Counts one step, and returns the kind of Hessian to compute at its end.
  HessianKind choose_hessian_kind(double loss);

 private:
  // Costs are multiples of the cost of a step that computes only the gradient.
  double full_hessian_cost_, block_diagonal_cost_;
  double steps_since_full_hessian_ = 0;
  double steps_since_any_hessian_ = 0;
  double loss_at_last_hessian_ = unbounded;
};

}  // namespace melon::logistic_regression
