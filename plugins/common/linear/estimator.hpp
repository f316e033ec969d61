// The base classes of the linear_regression, logistic_regression and linear_svm plugins.
#pragma once

#include "common/linear/design_matrix.hpp"
#include "common/linear/gradient_descent.hpp"
#include "common/linear/row_space.hpp"

namespace melon::common {

// A linear model, its solver options and the selection of a solver.
class LinearEstimator {
 protected:
  // Fits model_ by gradient descent or by solve_exactly(design), which returns the model and sets
  // solver_result_. If `table` (the source of `rows`) is given, the design matrix may be sparse.
  template <class ExactSolver>
  void minimize_objective(Context context, const WeightedRows& rows,
                          const LinearObjective& objective, const ExactSolver& solve_exactly,
                          std::optional<Table> table = {}) {
    if (solver_options_.kind != LinearSolverOptions::Kind::exact) {
      model_ = run_gradient_descent(context, rows.get_examples(), objective, solver_options_,
                                    solver_result_);
    } else if (const auto design =
                   try_create_sparse_design(context, rows, objective.lambda, table)) {
      model_ = solve_exactly(*design);
    } else {
      model_ = solve_in_row_space(context, rows.get_examples(), [&](const Examples& reduced) {
        return solve_exactly(DesignMatrix(context, reduced, objective.lambda));
      });
    }
    context.iterations(solver_result_.iteration_count);
  }

  LinearSolverOptions solver_options_;
  LinearModel model_;
  LinearSolverResult solver_result_;

 private:
  // A wide sparse design is solved without a Hessian, so it is used only if the penalty keeps the
  // problem well conditioned.
  static std::optional<DesignMatrix> try_create_sparse_design(Context context,
                                                              const WeightedRows& rows,
                                                              double lambda,
                                                              std::optional<Table> table) {
    if (!table || !rows.is_whole_table()) return {};
    const auto sparse_columns = SparseColumns::try_create(context, *table);
    if (!sparse_columns) return {};
    DesignMatrix design(*sparse_columns, rows.get_examples(), lambda);
    if (is_wide(rows.get_examples()) && !design.is_suitable_for_first_order()) return {};
    return design;
  }
};

// Adds the plugin methods of a model whose prediction is its only score.
class SingleOutputLinearEstimator : public LinearEstimator {
 public:
  void predict(Context context, Table table, Prediction prediction) const {
    model_.compute_table_scores(context, table, prediction.values);
  }

  void describe(Context /*context*/, Description& description) const {
    solver_result_.describe(description);
    description.weights(model_.get_weight_vector(0));
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(model_, solver_result_);
  }

  void check_loaded(const Problem& problem) const { model_.check_loaded(problem.columns, 1); }
};

}  // namespace melon::common
