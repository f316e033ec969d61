// Solves the dual problem by decomposition. Each round selects some variables, optimizes them with
// the others fixed, and then updates all residuals. The selection is one of:
// - a working set of the worst violators, small enough for SMO to store its whole kernel matrix;
// - all but the non-violating variables at a bound (shrinking), solved recursively;
// - the free variables, for a Newton step, when SMO converges slowly.
// Kernel rows are therefore needed in blocks, which is much faster than computing single rows.
#include "svm/solver.hpp"

#include <algorithm>

#include "common/statistics/moments.hpp"
#include "svm/newton.hpp"
#include "svm/simd_loops.hpp"
#include "svm/smo.hpp"
#include "svm/working_set.hpp"

namespace melon::svm {
namespace {

// A problem with at most this many variables is solved as one working set.
constexpr size_t max_single_working_set_size = 384;

Error make_overflow_error() {
  return Error(
      "kernel values overflow double precision; add zscore to preprocess, or decrease gamma or "
      "degree");
}

// A larger working set needs fewer rounds, but computing its kernel matrix must not dominate a
// round.
template <class T>
size_t choose_working_set_size(const KernelMatrix<T>& kernel) {
  const size_t divisor = kernel.has_low_rank() ? 256 : 8;
  return std::clamp<size_t>(common::round_up_to_panels(kernel.size() / divisor), 128, 960);
}

// Returns the most recently selected free variables of `working_set`, which stay in the next
// working set. Without them, successive rounds would oscillate.
std::vector<Index> select_retained_variables(const DualProblem& dual,
                                             std::vector<Index> working_set, size_t max_count) {
  std::erase_if(working_set, [&](Index i) { return !dual.is_free(i); });
  working_set.resize(std::min(max_count, working_set.size()));
  return working_set;
}

// Copies the betas of `subproblem` into `dual` and updates the residuals. Returns false if no beta
// changed.
template <class T>
bool apply_subproblem_solution(DualProblem& dual, KernelMatrix<T>& kernel, Indices variables,
                               const DualProblem& subproblem) {
  std::vector<Index> changed;
  std::vector<double> decreases;
  for (size_t v = 0; v < variables.size(); ++v) {
    double& beta = dual.beta[variables[v]];
    if (beta == subproblem.beta[v]) continue;
    changed.push_back(variables[v]);
    decreases.push_back(beta - subproblem.beta[v]);
    beta = subproblem.beta[v];
  }
  if (changed.empty()) return false;
  dual.residual.resize(common::round_up_to_panels(dual.size()));
  kernel.add_product(changed, decreases, dual.residual);
  dual.residual.resize(dual.size());
  return true;
}

template <class T>
class Solver {
 public:
  Solver(Context context, const SolverOptions& options) : context_(context), options_(options) {}

  size_t get_step_count() const { return step_count_; }
  // Returns the approximate rounding error of a residual.
  double estimate_rounding_error() const { return max_term_ * 0x1p-53; }

  // Returns true if the violation fell below `tolerance`.
  bool optimize(DualProblem& dual, KernelMatrix<T>& kernel, double tolerance) {
    const size_t max_working_set_size = choose_working_set_size(kernel);
    const bool is_single_working_set = dual.size() <= max_single_working_set_size;
    std::vector<Index> working_set =
        common::make_index_range(0, is_single_working_set ? dual.size() : 0);
    KktViolations violations;
    for (size_t round = 1;; ++round) {
      context_.stop_if_cancelled();
      violations.update(dual);
      const double violation = violations.get_max_violation();
      if (violation < tolerance) return true;
      if (step_count_ >= options_.max_step_count || !std::isfinite(violation)) return false;

      if (improve_by_newton(dual, kernel)) continue;

      // A subproblem is solved only approximately, because the variables outside it will change
      // too.
      const auto compute_subproblem_tolerance = [&](double fraction) {
        return std::max(0.9 * tolerance, fraction * violation);
      };
      if (options_.shrinking && !is_single_working_set && round % 4 == 0) {
        const std::vector<Index> active = violations.find_active_variables();
        if (active.size() > max_working_set_size && 3 * active.size() <= 2 * dual.size() &&
            improve_active_set(dual, kernel, active, compute_subproblem_tolerance(0.1))) {
          continue;
        }
      }
      if (!is_single_working_set) {
        working_set = violations.select_working_set(
            max_working_set_size,
            select_retained_variables(dual, working_set, max_working_set_size / 2));
      }
      if (!improve_by_smo(dual, kernel, working_set,
                          compute_subproblem_tolerance(is_single_working_set ? 1e-4 : 0.2))) {
        return false;
      }
    }
  }

 private:
  bool improve_active_set(DualProblem& dual, KernelMatrix<T>& kernel, Indices active,
                          double tolerance) {
    DualProblem subproblem = dual.extract_subproblem(active);
    {
      KernelMatrix<T> subproblem_kernel(kernel, active);
      optimize(subproblem, subproblem_kernel, tolerance);
    }
    return apply_subproblem_solution(dual, kernel, active, subproblem);
  }

  bool improve_by_smo(DualProblem& dual, KernelMatrix<T>& kernel, std::vector<Index> working_set,
                      double tolerance) {
    std::ranges::sort(working_set);  // so that kernel rows are read in order
    const size_t max_step_count =
        std::min(options_.max_step_count - step_count_, 4 * working_set.size());
    return improve_subproblem(dual, kernel, working_set, [&](DualProblem& subproblem) {
      step_count_ += run_smo(subproblem, kernel_block_, tolerance, max_step_count);
    });
  }

  // Runs only after SMO has used about as much time as the Newton step needs, which bounds the time
  // wasted by unsuccessful steps.
  bool improve_by_newton(DualProblem& dual, KernelMatrix<T>& kernel) {
    const size_t steps_since_newton = step_count_ - last_newton_step_;
    if (steps_since_newton < 1000) return false;
    size_t free_count = 0;
    for (size_t i = 0; i < dual.size(); ++i) free_count += dual.is_free(i) ? 1 : 0;
    if (free_count < 2 || free_count > 1024 ||
        steps_since_newton < free_count * free_count * free_count / 8000)
      return false;
    last_newton_step_ = step_count_;
    std::vector<Index> free_variables = common::make_index_range(0, dual.size());
    std::erase_if(free_variables, [&](Index i) { return !dual.is_free(i); });
    return improve_subproblem(dual, kernel, free_variables, [&](DualProblem& subproblem) {
      run_newton(subproblem, kernel_block_);
    });
  }

  template <class Method>
  bool improve_subproblem(DualProblem& dual, KernelMatrix<T>& kernel, Indices variables,
                          const Method& solve_subproblem) {
    DualProblem subproblem = dual.extract_subproblem(variables);
    kernel.copy_block(variables, kernel_block_);
    solve_subproblem(subproblem);
    for (size_t i = 0; i < subproblem.size(); ++i) {
      if (!std::isfinite(kernel_block_[i][i])) throw make_overflow_error();
      max_term_ = std::max(max_term_, std::abs(subproblem.beta[i] * kernel_block_[i][i]));
    }
    return apply_subproblem_solution(dual, kernel, variables, subproblem);
  }

  Context context_;
  SolverOptions options_;
  size_t step_count_ = 0;
  size_t last_newton_step_ = 0;
  double max_term_ = 0;
  common::PointArray<T> kernel_block_;
};

// Estimates the change of a beta in one SMO step from the initial point.
template <class T>
double estimate_initial_step(const DualProblem& dual, KernelMatrix<T>& kernel) {
  constexpr size_t pair_count = 8;
  std::vector<Index> sample(2 * pair_count);
  for (size_t s = 0; s < sample.size(); ++s) sample[s] = s * dual.size() / sample.size();
  common::PointArray<T> k;
  kernel.copy_block(sample, k);
  double curvature = 0;
  for (size_t i = 0, j = pair_count; i < pair_count; ++i, ++j)
    curvature += k[i][i] + k[j][j] - 2 * k[i][j];
  const auto [minimum, maximum] = std::ranges::minmax(dual.residual);
  return (maximum - minimum) / std::max(curvature / pair_count, min_curvature);
}

void scale_bounds(DualProblem& dual, double factor) {
  for (double& bound : dual.lower_bounds) bound *= factor;
  for (double& bound : dual.upper_bounds) bound *= factor;
}

bool has_bounded_support_vector(const DualProblem& dual) {
  for (size_t i = 0; i < dual.size(); ++i) {
    if (dual.beta[i] != 0 && !dual.is_free(i)) return true;
  }
  return false;
}

// If C is much larger than an SMO step, thousands of betas need many steps to reach it. So solve
// for a small C first, then scale C and the betas up in stages, which keeps bounded betas at their
// bounds.
template <class T>
void warm_start_large_c(Solver<T>& solver, DualProblem& dual, KernelMatrix<T>& kernel,
                        double tolerance) {
  constexpr double growth_factor = 16;  // a power of two, so that the bounds are restored exactly
  const double c = common::compute_weighted_moments(dual.upper_bounds).mean;
  const double initial_c =
      estimate_initial_step(dual, kernel) * 256 / static_cast<double>(dual.size());
  int stage_count = 0;
  while (stage_count < 16 && c > initial_c * std::pow(growth_factor, stage_count)) ++stage_count;
  const std::vector<double> y = dual.residual;
  const auto [minimum, maximum] = std::ranges::minmax(y);
  scale_bounds(dual, std::pow(growth_factor, -stage_count));
  for (; stage_count > 0; --stage_count) {
    solver.optimize(dual, kernel, std::max(tolerance, 0.03 * (maximum - minimum)));
    const bool is_bound_active = has_bounded_support_vector(dual);
    scale_bounds(dual, growth_factor);
    for (size_t i = 0; is_bound_active && i < dual.size(); ++i) {
      dual.beta[i] *= growth_factor;
      dual.residual[i] = y[i] - growth_factor * (y[i] - dual.residual[i]);
    }
  }
}

}  // namespace

template <class T>
SolverStatus solve_dual(Context context, DualProblem& dual, KernelMatrix<T>& kernel,
                        const SolverOptions& options) {
  Solver<T> solver(context, options);
  if (kernel.has_low_rank()) warm_start_large_c(solver, dual, kernel, options.tolerance);
  const bool converged = solver.optimize(dual, kernel, options.tolerance);
  if (!std::ranges::all_of(dual.residual, [](double value) { return std::isfinite(value); })) {
    throw make_overflow_error();
  }
  return {solver.get_step_count(),
          converged && solver.estimate_rounding_error() < std::max(options.tolerance, 1e-2)};
}

template SolverStatus solve_dual(Context, DualProblem&, KernelMatrix<float>&, const SolverOptions&);
template SolverStatus solve_dual(Context, DualProblem&, KernelMatrix<double>&,
                                 const SolverOptions&);

double compute_intercept(const DualProblem& dual) {
  // The up slope of every free variable equals b, within the tolerance.
  double sum = 0;
  double free_count = 0;
  for (size_t i = 0; i < dual.size(); ++i) {
    if (!dual.is_free(i)) continue;
    sum += dual.get_up_slope(i);
    ++free_count;
  }
  if (free_count > 0) return sum / free_count;
  KktViolations violations;
  violations.update(dual);
  return (violations.get_max_up_slope() + violations.get_min_down_slope()) / 2;
}

}  // namespace melon::svm
