#include "line_search.hpp"

#include "inverse_hessian.hpp"

namespace melon::logistic_regression {

std::optional<Iterate> run_line_search(const Likelihood& likelihood, const Iterate& start,
                                       const SearchDirection& direction, HessianKind hessian_kind) {
  constexpr int max_trial_count = 30;
  const auto& [ascent_direction, squared_decrement] = direction;
  const double loss_error = likelihood.get_loss_rounding_error();
  // Limit the step, because it is arbitrarily long when the curvature is near 0.
  const double max_step_norm = 100 * (1 + compute_norm(start.coefficients.get_elements()));
  double step_length = std::min(1.0, max_step_norm / compute_norm(ascent_direction.get_elements()));
  for (int trial = 0; trial < max_trial_count; ++trial) {
    const bool includes_hessian = trial == 0 || hessian_kind == HessianKind::none;
    Iterate candidate =
        likelihood.evaluate(compute_displaced(start.coefficients, -step_length, ascent_direction),
                            includes_hessian ? hessian_kind : HessianKind::none);
    const double loss_decrease = start.loss - candidate.loss;
    if (loss_decrease >= 1e-4 * step_length * squared_decrement - loss_error * start.loss) {
      return includes_hessian
                 ? std::move(candidate)
                 : likelihood.evaluate(std::move(candidate.coefficients), hessian_kind);
    }
    // The minimizer of the quadratic that interpolates the two losses and the initial slope.
    const double shrink_factor =
        step_length * squared_decrement / (2 * (step_length * squared_decrement - loss_decrease));
    step_length *= shrink_factor > 0.1 ? shrink_factor : 0.1;
  }
  return {};
}

}  // namespace melon::logistic_regression
