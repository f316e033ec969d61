// Newton's method where the Hessian is cheap, and L-BFGS where it is not. Each iteration is:
//
//   1. d = H⁻¹ g, from the last computed Hessian and the steps since then   (inverse_hessian.hpp)
//   2. stop if gᵀ d ≤ tol² × loss
//   3. decide whether to compute a Hessian at the next point                (hessian_schedule.hpp)
//   4. subtract a multiple of d from the coefficients                       (line_search.hpp)
//
// If every iteration computes the full Hessian, this is Newton's method. With many columns, a first
// phase in single precision approaches the optimum. Convergence is tested in double precision.
#include "newton.hpp"

#include <cmath>

#include "common/text/format.hpp"
#include "hessian_schedule.hpp"
#include "inverse_hessian.hpp"
#include "line_search.hpp"

namespace melon::logistic_regression {
namespace {

constexpr size_t max_stalled_iterations = 60;
constexpr double float_tol = 1e-4;  // the smallest tol that single precision can reach
// Above this coefficient norm, the curvature may be too small for a double-precision Hessian to
// resolve.
constexpr double max_reliable_norm = 1e4;
// Without a penalty, the loss on separable classes decreases indefinitely.
constexpr double separable_loss_threshold = 1e-10;

// The optimal coefficients when all weights are 0: the intercepts are the log class priors.
Matrix make_intercept_only_coefficients(const DesignMatrix& design, size_t output_count) {
  const std::vector<double> class_priors =
      compute_class_priors(design.get_examples(), std::max<size_t>(output_count, 2));
  Matrix coefficients(design.get_column_count(), output_count);
  for (size_t k = 0; k < output_count; ++k) {
    coefficients(design.get_column_count() - 1, k) =
        std::log(output_count == 1 ? class_priors[1] / class_priors[0] : class_priors[k]);
  }
  center_across_classes(coefficients);
  return coefficients;
}

class NewtonSolver {
 public:
  NewtonSolver(Context context, const DesignMatrix& design, size_t output_count,
               const LinearSolverOptions& options)
      : context_(context),
        tol_(options.tol),
        has_penalty_(design.get_lambda() != 0),
        likelihood_(context, design, output_count),
        schedule_(likelihood_),
        inverse_hessian_(context),
        monitor_(context, options, max_stalled_iterations),
        point_(likelihood_.evaluate(
            make_intercept_only_coefficients(design, output_count),
            schedule_.choose_hessian_kind(std::numeric_limits<double>::max()))) {}

  const Iterate& get_point() const { return point_; }
  size_t get_iteration_count() const { return monitor_.get_iteration_count(); }

  void minimize_loss() {
    if (likelihood_.is_single_precision()) {
      if (!iterate_in_single_precision()) return;
      likelihood_.switch_to_double_precision();
      schedule_ = HessianSchedule(likelihood_);
      point_ = likelihood_.evaluate(std::move(point_.coefficients), HessianKind::none);
    }
    iterate_in_double_precision();
  }

 private:
  // Returns true once single precision can make no more progress, or false if the solver must stop.
  bool iterate_in_single_precision() {
    while (true) {
      const SearchDirection direction = compute_direction();
      const double relative_decrement = std::sqrt(direction.squared_decrement / point_.loss);
      if (relative_decrement <= std::max(tol_, float_tol) || monitor_.is_stalled()) return true;
      if (!should_continue(direction)) return false;
      // Near the end of this phase, too few steps remain to amortize a new Hessian.
      take_step(direction, /*reuse_hessian=*/relative_decrement < 10 * float_tol);
    }
  }

  void iterate_in_double_precision() {
    const double squared_tol = std::pow(std::max(tol_, likelihood_.get_loss_rounding_error()), 2);
    while (true) {
      const SearchDirection direction = compute_direction();
      if (direction.squared_decrement <= squared_tol * point_.loss) {
        take_final_step(direction);
        return;
      }
      if (!should_continue(direction)) return;
      take_step(direction, /*reuse_hessian=*/false);
    }
  }

  SearchDirection compute_direction() {
    inverse_hessian_.update_base_hessian(likelihood_, point_);
    Matrix ascent = inverse_hessian_.multiply(point_.gradient);
    const double squared_decrement =
        std::abs(dot(point_.gradient.get_elements(), ascent.get_elements()));
    return {std::move(ascent), squared_decrement};
  }

  // Counts one iteration. Emits a warning when it returns false.
  bool should_continue(const SearchDirection& direction) {
    if (point_.loss < separable_loss_threshold && !has_penalty_) {
      context_.warn(
          "the classes are linearly separable, so the loss has no minimum without a penalty; set C "
          "to a finite value");
      return false;
    }
    return monitor_.should_continue(point_.loss, direction.squared_decrement);
  }

  void take_step(const SearchDirection& direction, bool reuse_hessian) {
    const bool was_loss_stable = schedule_.is_loss_stable(point_.loss);
    const HessianKind hessian_kind =
        reuse_hessian ? HessianKind::none : schedule_.choose_hessian_kind(point_.loss);
    std::optional<Iterate> next_point =
        run_line_search(likelihood_, point_, direction, hessian_kind);
    if (!next_point) {
      inverse_hessian_.clear_history();
      return;
    }
    inverse_hessian_.record_step(point_, *next_point);
    // A new full Hessian at a different loss makes the L-BFGS history obsolete.
    if (hessian_kind == HessianKind::full && !was_loss_stable) inverse_hessian_.clear_history();
    point_ = std::move(*next_point);
  }

  // The last direction is already computed, and a short step is safe without a line search.
  void take_final_step(const SearchDirection& direction) {
    if (compute_norm(direction.ascent.get_elements()) < 1e-3)
      add_scaled(-1, direction.ascent.get_elements(), point_.coefficients.get_elements());
  }

  Context context_;
  double tol_;
  bool has_penalty_;
  Likelihood likelihood_;
  HessianSchedule schedule_;
  InverseHessian inverse_hessian_;
  ConvergenceMonitor monitor_;
  Iterate point_;
};

}  // namespace

LinearModel maximize_likelihood(Context context, const DesignMatrix& design, size_t output_count,
                                const LinearSolverOptions& options, LinearSolverResult& result) {
  NewtonSolver solver(context, design, output_count, options);
  solver.minimize_loss();
  const Iterate& point = solver.get_point();
  if (compute_norm(point.coefficients.get_elements()) > max_reliable_norm) {
    context.warn(format_text(
        "the norm of the standardized coefficients exceeds {}, so they may be inaccurate: the "
        "columns are nearly collinear or the classes are nearly separable; decrease C",
        max_reliable_norm));
  }
  result = {point.loss, solver.get_iteration_count()};
  return design.to_linear_model(point.coefficients);
}

}  // namespace melon::logistic_regression
