// The method of multipliers (augmented Lagrangian method): solve the problem in smoothed_hinge.hpp,
// set the proximal centers to the multipliers, reduce the smoothing width, and repeat. The proximal
// centers converge to the dual solution of the SVM.
//
// The first steps use a sample of the rows. Later steps use only the rows near or inside the margin
// if most rows are far outside it. The stopping criterion is always checked on all rows.
//
// With many columns a Newton step is expensive, so coordinate ascent runs first. If it converges
// slowly, its multipliers become the initial proximal centers.
#include "augmented_lagrangian.hpp"

#include <cmath>

#include "common/linear/row_space.hpp"
#include "coordinate_ascent.hpp"
#include "smoothed_hinge.hpp"
#include "subproblem.hpp"

namespace melon::linear_svm {
namespace {

// Greater than 1, so that every multiplier starts free (0 < α < 1).
constexpr double initial_smoothing_width = 1.01;
constexpr double smoothing_decay = 0.3;
constexpr double min_smoothing_width = 1e-6;
constexpr double min_tol = 1e-10;  // about the rounding error of u / h
constexpr double absolute_gap_tolerance = 1e-14;
constexpr size_t max_subproblem_step_count = 100;

// `suboptimality` estimates how far `loss` is above the minimum.
using ContinuePredicate = std::function<bool(double loss, double suboptimality)>;

bool iterate_until_converged(Context context, SmoothedHinge& problem, double tol,
                             const ContinuePredicate& should_continue);

// The result is only a warm start, so failure to converge is ignored.
void solve_subproblem(Context context, SmoothedHinge& subproblem, double tol) {
  size_t step_count = 0;
  iterate_until_converged(context, subproblem, tol,
                          [&](double, double) { return ++step_count < max_subproblem_step_count; });
}

void update_proximal_centers(Context context, SmoothedHinge& problem, double tol) {
  const double smoothing_width =
      std::max(min_smoothing_width, problem.get_smoothing_width() * smoothing_decay);
  // Larger than the likely change in the scores.
  const double max_margin_distance = std::max(problem.get_smoothing_width(), 0.03);
  std::vector<double> proximal_centers = problem.get_alphas();
  const RowSubset near_margin = select_rows_near_margin(
      problem.get_design(), problem.get_margin_violations(), proximal_centers, max_margin_distance);
  if (!Subproblem::is_cost_effective(problem.get_design(), near_margin)) {
    problem.restart(problem.get_coefficients(), std::move(proximal_centers), smoothing_width);
    return;
  }
  const Subproblem subproblem_data(problem.get_design(), near_margin);
  std::vector<double> subproblem_centers(near_margin.row_indices.size());
  for (size_t r = 0; r < near_margin.row_indices.size(); ++r)
    subproblem_centers[r] = proximal_centers[near_margin.row_indices[r]];
  SmoothedHinge subproblem(context, subproblem_data.get_design(), problem.get_coefficients(),
                           std::move(subproblem_centers), smoothing_width);
  solve_subproblem(context, subproblem, tol / 2);
  for (size_t r = 0; r < near_margin.row_indices.size(); ++r)
    proximal_centers[near_margin.row_indices[r]] = subproblem.get_alphas()[r];
  problem.restart(subproblem.get_coefficients(), std::move(proximal_centers), smoothing_width);
}

// Returns true if the duality gap fell below tol × loss.
bool iterate_until_converged(Context context, SmoothedHinge& problem, double tol,
                             const ContinuePredicate& should_continue) {
  bool just_updated_centers = false;
  while (true) {
    const double gap_tolerance = tol * problem.get_loss() + absolute_gap_tolerance;
    const double squared_decrement = problem.compute_newton_direction();
    const bool is_inner_solved =
        squared_decrement <= 0.01 * std::max(problem.get_duality_gap(), gap_tolerance);
    if (is_inner_solved && problem.get_duality_gap() <= gap_tolerance) return true;
    if (!should_continue(problem.get_loss(), problem.get_duality_gap() + squared_decrement))
      return false;
    // Two center updates without a step between them would apply the same stale margin violations
    // twice.
    just_updated_centers = is_inner_solved && !just_updated_centers;
    if (just_updated_centers) {
      update_proximal_centers(context, problem, tol);
    } else {
      problem.take_step(squared_decrement);
    }
  }
}

SmoothedHinge make_initial_problem(Context context, const DesignMatrix& design,
                                   std::span<const double> coefficients) {
  return {context, design, coefficients, std::vector<double>(design.get_row_count()),
          initial_smoothing_width};
}

// Approximately solves the initial smoothed problem on a sample of the rows. Returns zeros if
// sampling is not cost-effective.
std::vector<double> estimate_initial_coefficients(Context context, const DesignMatrix& design) {
  const RowSubset subset = select_stratified_sample(design);
  if (!Subproblem::is_cost_effective(design, subset))
    return std::vector<double>(design.get_column_count());
  const Subproblem sample(design, subset);
  SmoothedHinge subproblem = make_initial_problem(
      context, sample.get_design(), estimate_initial_coefficients(context, sample.get_design()));
  solve_subproblem(context, subproblem, 1);
  return {std::from_range, subproblem.get_coefficients()};
}

// The cost budget of coordinate ascent is the estimated cost of Newton's method alone.
std::optional<DualSolution> try_coordinate_ascent(Context context, const DesignMatrix& design,
                                                  double tol, size_t max_iter) {
  constexpr double typical_newton_step_count = 50;
  if (!design.is_suitable_for_first_order()) return {};
  const double newton_step_cost =
      std::pow(std::min(design.get_column_count(), design.get_row_count()), 3) / 3 +
      2.5 * design.get_row_count() * design.estimate_row_cost(1, 0);
  DualSolution dual = run_coordinate_ascent(context, design, tol,
                                            typical_newton_step_count * newton_step_cost, max_iter);
  if (!dual.has_converged && !(dual.loss < 1)) return {};  // zero weights have loss 1
  return dual;
}

double compute_mean_label(const DesignMatrix& design) {
  return dot(design.get_examples().targets, design.get_examples().sample_weights);
}

bool is_better_than_constant(double loss, const DesignMatrix& design, double tol) {
  return loss < (1 - std::abs(compute_mean_label(design))) * (1 - std::min(tol, 1e-6));
}

// If the optimum is w = 0, the solver's residual error in w would determine the ranking of the rows
// and the choice between classes. To avoid that, this moves from the constant model a negligible
// fraction of the way to the least-squares fit, which is the first Newton step.
LinearModel make_near_constant_model(Context context, const DesignMatrix& design) {
  constexpr double step_fraction = 1e-8;
  std::vector<double> v(design.get_column_count());
  SmoothedHinge problem = make_initial_problem(context, design, v);
  problem.compute_newton_direction();
  add_scaled(step_fraction, problem.get_direction(), v);
  if (std::abs(compute_mean_label(design)) > min_tol) {
    v.back() += std::copysign(1 - step_fraction, compute_mean_label(design));
  }
  return design.to_linear_model(to_column_view(v));
}

}  // namespace

LinearModel minimize_hinge_loss(Context context, const DesignMatrix& design,
                                const LinearSolverOptions& options, LinearSolverResult& result) {
  const double tol = std::max(options.tol, min_tol);
  const std::optional<DualSolution> dual =
      try_coordinate_ascent(context, design, tol, options.max_iter);
  if (dual && dual->has_converged && is_better_than_constant(dual->loss, design, tol)) {
    result = {dual->loss, dual->sweep_count};
    return design.to_linear_model(to_column_view(dual->coefficients));
  }
  if (design.get_sparse_rows() && is_wide(design.get_examples())) {
    return solve_in_row_space(context, design.get_examples(), [&](const Examples& reduced) {
      return minimize_hinge_loss(context, DesignMatrix(context, reduced, design.get_lambda()),
                                 options, result);
    });
  }
  context.check_memory(32.0 * design.get_column_count() * design.get_column_count(), "the Hessian");
  SmoothedHinge problem =
      dual ? SmoothedHinge(
                 context, design, dual->coefficients, dual->alphas,
                 std::clamp(10 * dual->kkt_violation, min_smoothing_width, initial_smoothing_width))
           : make_initial_problem(context, design, estimate_initial_coefficients(context, design));
  ConvergenceMonitor monitor(context, options, 100 + 2 * design.get_column_count());
  const bool has_converged = iterate_until_converged(
      context, problem, tol, std::bind_front(&ConvergenceMonitor::should_continue, &monitor));
  result = {problem.get_loss(), monitor.get_iteration_count()};
  if (has_converged && !is_better_than_constant(problem.get_loss(), design, tol))
    return make_near_constant_model(context, design);
  return design.to_linear_model(to_column_view(problem.get_coefficients()));
}

}  // namespace melon::linear_svm
