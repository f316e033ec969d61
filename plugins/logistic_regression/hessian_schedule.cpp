#include "hessian_schedule.hpp"

namespace melon::logistic_regression {
namespace {

constexpr double max_hessian_bytes = 1 << 30;

double estimate_relative_cost(const Likelihood& likelihood, HessianKind hessian_kind) {
  if (likelihood.estimate_hessian_bytes(hessian_kind) > max_hessian_bytes) return unbounded;
  return likelihood.estimate_cost(hessian_kind) / likelihood.estimate_cost(HessianKind::none);
}

}  // namespace

HessianSchedule::HessianSchedule(const Likelihood& likelihood)
    : full_hessian_cost_(estimate_relative_cost(likelihood, HessianKind::full)),
      block_diagonal_cost_(estimate_relative_cost(likelihood, HessianKind::block_diagonal)) {}

HessianKind HessianSchedule::choose_hessian_kind(double loss) {
  // An outdated full Hessian is recomputed slightly before the steps have amortized its cost, and
  // a still accurate one slightly after.
  const double step_credit = is_loss_stable(loss) ? -3 : 4;
  ++steps_since_full_hessian_;
  ++steps_since_any_hessian_;
  const double block_diagonal_interval =
      (block_diagonal_cost_ + 3) * (loss < 0.8 * loss_at_last_hessian_ ? 1 : 4);
  HessianKind choice = HessianKind::none;
  if (steps_since_full_hessian_ + step_credit >= full_hessian_cost_) {
    choice = HessianKind::full;
    steps_since_full_hessian_ = 0;
  } else if (steps_since_any_hessian_ >= block_diagonal_interval) {
    choice = HessianKind::block_diagonal;
  } else {
    return choice;
  }
  steps_since_any_hessian_ = 0;
  loss_at_last_hessian_ = loss;
  return choice;
}

}  // namespace melon::logistic_regression
