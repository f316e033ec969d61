// Builds and solves one dual problem per decision function, and collects the support vectors.
#include "svm/training.hpp"

#include "common/statistics/classes.hpp"
#include "common/statistics/moments.hpp"
#include "common/text/format.hpp"
#include "svm/examples.hpp"
#include "svm/solver.hpp"

namespace melon::svm {
namespace {

using common::make_index_range;

// The training examples of one decision function.
struct Subproblem {
  std::vector<Index> example_indices;
  std::vector<double> y, weights;
  // Subtracted from the targets, so that a large offset loses no precision.
  double target_offset = 0;
  bool is_regression = false;
};

struct SubproblemResult {
  DecisionFunction function;
  SolverStatus status;
  double objective = 0;
};

Subproblem make_regression_problem(const TrainingExamples& examples) {
  Subproblem problem{make_index_range(0, examples.rows.size()), examples.targets, examples.weights,
                     examples.targets.front(), true};
  for (double& y : problem.y) y -= problem.target_offset;
  return problem;
}

Subproblem make_class_pair_problem(const TrainingExamples& examples, size_t negative,
                                   size_t positive) {
  Subproblem problem;
  for (const size_t k : {negative, positive}) {
    const auto begin = examples.targets.begin();
    const auto [first, last] = std::ranges::equal_range(examples.targets, static_cast<double>(k));
    for (auto e = static_cast<Index>(first - begin); e < last - begin; ++e) {
      problem.example_indices.push_back(e);
      problem.y.push_back(k == positive ? 1 : -1);
      problem.weights.push_back(examples.weights[e]);
    }
  }
  return problem;
}

// The initial point is beta = 0. The bound of each row is C times its weight.
DualProblem make_dual_problem(const Subproblem& problem, const SvmOptions& options) {
  const std::vector<double> zeros(problem.y.size());
  DualProblem dual{zeros, zeros, zeros, problem.y, problem.is_regression ? options.epsilon : 0};
  for (size_t i = 0; i < dual.size(); ++i) {
    const double c = std::clamp(options.c * problem.weights[i], 1e-200, 1e200);
    if (problem.is_regression || problem.y[i] < 0) dual.lower_bounds[i] = -c;
    if (problem.is_regression || problem.y[i] > 0) dual.upper_bounds[i] = c;
  }
  return dual;
}

SolverOptions make_solver_options(const SvmOptions& options, size_t variable_count) {
  return {options.tolerance,
          options.max_iter.value_or(std::max<size_t>(10'000'000, 100 * variable_count)),
          options.shrinking};
}

std::vector<double> compute_decision_values(const Subproblem& problem,
                                            const DualProblem& solution) {
  const double b = compute_intercept(solution);
  std::vector<double> decisions(solution.size());
  for (size_t i = 0; i < solution.size(); ++i)
    decisions[i] = problem.y[i] - solution.residual[i] + b;
  return decisions;
}

// Fits the sigmoid to cross-validated decision values, because those of the training rows are
// overconfident. Falls back to the training decision values if a class has fewer than `fold_count`
// rows or the fitted slope is not positive.
template <class T>
Sigmoid fit_platt_scaling(Context context, const Subproblem& problem, const DualProblem& solution,
                          KernelMatrix<T>& kernel, const SvmOptions& options, Random random) {
  constexpr size_t fold_count = 5;
  const size_t count = solution.size();
  const auto positive_count = static_cast<size_t>(std::ranges::count(problem.y, 1));
  if (std::min(positive_count, count - positive_count) >= fold_count) {
    std::vector<Index> order = make_index_range(0, count);
    random.shuffle(order);
    std::ranges::stable_sort(order, {}, [&](Index i) { return problem.y[i]; });
    std::vector<double> held_out_decisions(count);
    for (size_t fold = 0; fold < fold_count; ++fold) {
      // A beta fixed at 0 does not affect the fit, but its residual is still updated.
      DualProblem dual = make_dual_problem(problem, options);
      for (size_t k = fold; k < count; k += fold_count)
        dual.lower_bounds[order[k]] = dual.upper_bounds[order[k]] = 0;
      solve_dual(context, dual, kernel, make_solver_options(options, count));
      const std::vector<double> decisions = compute_decision_values(problem, dual);
      for (size_t k = fold; k < count; k += fold_count)
        held_out_decisions[order[k]] = decisions[order[k]];
    }
    const Sigmoid sigmoid = fit_sigmoid(held_out_decisions, problem.y, problem.weights);
    if (sigmoid.slope > 0) return sigmoid;
  }
  return fit_sigmoid(compute_decision_values(problem, solution), problem.y, problem.weights);
}

template <class T>
SubproblemResult fit_decision_function(Context context, const Subproblem& problem,
                                       KernelSource<T>& source, const SvmOptions& options,
                                       Random random) {
  KernelMatrix<T> kernel(source, problem.example_indices);
  DualProblem dual = make_dual_problem(problem, options);
  SubproblemResult result;
  result.status = solve_dual(context, dual, kernel, make_solver_options(options, dual.size()));
  DecisionFunction& function = result.function;
  function.intercept = compute_intercept(dual) + problem.target_offset;
  for (size_t i = 0; i < dual.size(); ++i) {
    const double beta = dual.beta[i];
    if (beta == 0) continue;
    function.vector_indices.push_back(problem.example_indices[i]);
    function.coefficients.push_back(beta);
    result.objective +=
        beta * (problem.y[i] + dual.residual[i]) / 2 - dual.epsilon * std::abs(beta);
  }
  if (options.probability) {
    function.sigmoid = fit_platt_scaling(context, problem, dual, kernel, options, random);
  }
  return result;
}

common::CoordinateFrame make_kernel_frame(Table table, Indices rows, KernelType type) {
  common::CoordinateFrame frame = common::fit_coordinate_frame(table, rows);
  // A translation preserves distances, and changes only the intercept for the linear kernel.
  if (type == KernelType::poly || type == KernelType::sigmoid) std::ranges::fill(frame.center, 0);
  return frame;
}

Kernel make_kernel(Context context, const Training& training, const common::CoordinateFrame& frame,
                   const SvmOptions& options) {
  const KernelType type = options.kernel;
  const std::optional<double> explicit_gamma = type == KernelType::linear ? 1 : options.gamma;
  const double gamma = explicit_gamma ? *explicit_gamma / compute_gamma_factor(type, frame)
                                      : compute_default_gamma(context, training, frame, type);
  return {type, std::clamp(gamma, 1e-300, 1e300), options.coef0, options.degree};
}

// Single precision is twice as fast. It is safe if the rounding error of each point is small
// relative to the kernel width, and that of each term of a decision value is small relative to the
// tolerance.
bool can_use_single_precision(Table table, const TrainingExamples& examples,
                              const DecisionFunctionSet& model, const SvmOptions& options) {
  const Kernel& kernel = model.kernel;
  if (!kernel.uses_distances()) return false;
  const double width =
      1 / (kernel.type == KernelType::rbf ? std::sqrt(kernel.gamma) : kernel.gamma);
  const auto [min_target, max_target] = std::ranges::minmax(examples.targets);
  const double max_term = std::max(
      options.c * common::compute_weighted_moments(examples.weights).mean, options.epsilon);
  return width > 1e-12 && width < 1e12 && max_target - min_target < 1e12 &&
         max_term * 0x1p-24 < options.tolerance / 4 &&
         std::sqrt(compute_squared_radius(table, examples.rows, model.frame)) < 256 * width;
}

void log_solver_status(Context context, std::span<const SubproblemResult> results) {
  size_t step_count = 0;
  for (const SubproblemResult& result : results) step_count += result.status.step_count;
  context.iterations(step_count);
  if (std::ranges::all_of(results,
                          [](const SubproblemResult& result) { return result.status.converged; }))
    return;
  context.warn(
      "the solver did not converge; add zscore to preprocess, decrease C, or increase max_iter or "
      "tol");
}

std::vector<size_t> find_support_rows(const TrainingExamples& examples,
                                      std::span<const DecisionFunction> functions) {
  std::vector<char> is_support_row(examples.first_duplicates.size());
  for (const DecisionFunction& function : functions) {
    for (const Index example_index : function.vector_indices)
      is_support_row[examples.rows[example_index]] = 1;
  }
  std::vector<size_t> rows;
  for (size_t i = 0; i < is_support_row.size(); ++i) {
    if (is_support_row[examples.first_duplicates[i]] != 0) rows.push_back(i);
  }
  return rows;
}

template <class T>
void fit_decision_functions(Context context, Table table, const TrainingExamples& examples,
                            const SvmOptions& options, FittedSvm& fitted) {
  std::vector<std::pair<size_t, size_t>> pairs;
  for (size_t a = 0; a < fitted.classes.size(); ++a) {
    for (size_t b = a + 1; b < fitted.classes.size(); ++b) {
      pairs.emplace_back(fitted.classes[a], fitted.classes[b]);
    }
  }
  DecisionFunctionSet& model = fitted.model;
  KernelSource<T> source(context, table, examples.rows, model.frame, model.kernel,
                         options.cache_mb * (1U << 20U));
  std::vector<SubproblemResult> results(std::max<size_t>(1, pairs.size()));
  context.parallel_for(results.size(), [&](size_t m) {
    const Subproblem problem =
        pairs.empty() ? make_regression_problem(examples)
                      : make_class_pair_problem(examples, pairs[m].first, pairs[m].second);
    results[m] = fit_decision_function(context, problem, source, options, context.random(m));
  });
  log_solver_status(context, results);
  for (SubproblemResult& result : results) {
    model.functions.push_back(std::move(result.function));
    fitted.dual_objective += result.objective;
  }
  fitted.support_rows = find_support_rows(examples, model.functions);
  model.store_support_vectors(context, source.points);
}

}  // namespace

FittedSvm train_svm(Context context, const Training& training, const SvmOptions& options) {
  FittedSvm fitted;
  if (training.problem.job == MELON_CLASSIFICATION) {
    fitted.classes = common::find_present_classes(training);
    // Each class pair needs a few hundred bytes, and a row can be a support vector in every pair
    // that includes its class.
    const auto class_count = static_cast<double>(fitted.classes.size());
    context.check_memory(
        class_count * (200 * class_count + 12 * static_cast<double>(training.size())),
        common::format_text("one binary SVM for each pair of {} classes", class_count));
  }
  const TrainingExamples examples(training);
  DecisionFunctionSet& model = fitted.model;
  model.frame = make_kernel_frame(training.table, examples.rows, options.kernel);
  model.kernel = make_kernel(context, training, model.frame, options);
  if (can_use_single_precision(training.table, examples, model, options)) {
    fit_decision_functions<float>(context, training.table, examples, options, fitted);
  } else {
    fit_decision_functions<double>(context, training.table, examples, options, fitted);
  }
  return fitted;
}

}  // namespace melon::svm
