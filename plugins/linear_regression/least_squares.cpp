// Solves the normal equations ZᵀZ v = Zᵀy, which are accumulated in one pass over the rows.
//
// ZᵀZ loses half the significant digits of a column that is nearly a linear combination of the
// others. Such a column is replaced by its residual from that combination, computed from the rows,
// and the pass is repeated. If the residual is only rounding noise, the column is collinear: its
// combination lies in the null space of Z and is used to minimize the norm of the weights.
#include "least_squares.hpp"

#include <cmath>

#include "common/linalg/cholesky.hpp"
#include "common/linalg/matrix_products.hpp"

namespace melon::linear_regression {
namespace {

// A column is kept if its residual from the other columns exceeds this fraction of its squared
// norm.
constexpr double relative_pivot_threshold = 1e-6;
constexpr double gram_rounding_error = 1e-9;  // error of that fraction from rounding in ZᵀZ
constexpr double cell_rounding_error = 1e-14;
constexpr double max_offset_error = 1e-5;
constexpr size_t max_pass_count = 8;

class NormalEquations {
 public:
  NormalEquations(Context context, const DesignMatrix& design)
      : context_(context),
        design_(design),
        column_count_(design.get_column_count()),
        target_moments_(compute_weighted_moments(design.get_examples().targets,
                                                 design.get_examples().sample_weights)),
        column_states_(column_count_, ColumnState::undecided) {}

  // Makes one pass over the rows. Returns true if no column remains undecided.
  bool run_refinement_pass() {
    const Matrix gram = compute_augmented_gram();
    right_hand_side_.assign_range(gram.get_column(column_count_));
    Matrix square_gram(column_count_, column_count_);
    std::copy_n(gram.get_elements().begin(), column_count_ * column_count_,
                square_gram.get_elements().begin());
    factor_ = Cholesky(context_, std::move(square_gram), compute_pivot_thresholds(gram));
    for (const size_t j : factor_.get_kept_indices()) column_states_[j] = ColumnState::kept;
    replace_dropped_columns(gram);
    return !std::ranges::contains(column_states_, ColumnState::undecided);
  }

  LinearModel solve(double& loss) const {
    std::vector<double> solution = right_hand_side_;
    factor_.solve(solution);
    const double unexplained_fraction = std::max(0.0, 1 - dot(solution, right_hand_side_));
    loss = unexplained_fraction * target_moments_.standard_deviation *
           target_moments_.standard_deviation;
    std::vector<double> v = to_design_coefficients(solution);
    minimize_weight_norm(v);
    scale_in_place(target_moments_.standard_deviation, v);
    v.back() += target_moments_.mean;
    return design_.to_linear_model(to_column_view(v));
  }

 private:
  enum class ColumnState { undecided, kept, collinear };

  // Converts coefficients of the current columns (with residuals substituted) to coefficients of
  // the original columns of Z.
  std::vector<double> to_design_coefficients(std::span<const double> coefficients) const {
    std::vector<double> v(std::from_range, coefficients);
    for (const size_t j : replaced_columns_) v[j] = 0;
    for (size_t r = 0; r < replaced_columns_.size(); ++r) {
      add_scaled(coefficients[replaced_columns_[r]], combinations_.get_column(r), v);
    }
    return v;
  }

  MatrixView substitute_residual_columns(MatrixView z, Matrix& scratch) const {
    const MatrixView residuals =
        scratch.get_zeroed_scratch_view(z.row_count, replaced_columns_.size());
    add_product(context_, z, combinations_, residuals);
    for (size_t r = 0; r < replaced_columns_.size(); ++r) {
      std::copy_n(&residuals(0, r), z.row_count, &z(0, replaced_columns_[r]));
    }
    return z;
  }

  // The Gram matrix of the current columns, with one extra column for their products with the
  // standardized target.
  Matrix compute_augmented_gram() const {
    const Examples& examples = design_.get_examples();
    const double target_scale =
        target_moments_.standard_deviation > 0 ? 1 / target_moments_.standard_deviation : 0;
    const auto add_block = [&](Block block, MatrixView sums) {
      const MatrixView z =
          substitute_residual_columns(design_.load_block(block), block.scratch.scores);
      const MatrixView y = block.scratch.scores.get_scratch_view(block.count, 1);
      center_and_scale(block.get_slice(examples.targets), target_moments_.mean, target_scale,
                       y.get_column(0));
      add_gram_matrix(context_, z, block.get_slice(examples.sample_weights),
                      sums.slice_columns(0, column_count_));
      add_inner_product(context_, z, block.get_slice(examples.sample_weights), y,
                        sums.slice_columns(column_count_, 1));
    };
    Matrix gram =
        sum_over_blocks(context_, design_.get_row_count(), column_count_ * (column_count_ / 2 + 10),
                        column_count_, column_count_ + 1, add_block);
    add_penalty(gram.get_view().slice_columns(0, column_count_));
    mirror_lower_triangle(gram.get_view().slice_columns(0, column_count_));
    return gram;
  }

  // The penalty is equivalent to one extra row per column j, with √penalty in column j.
  void add_penalty(MatrixView square_gram) const {
    const auto penalties = design_.get_penalties();
    if (replaced_columns_.empty()) {
      for (size_t j = 0; j < column_count_; ++j) square_gram(j, j) += penalties[j];
    } else if (dot(penalties, penalties) > 0) {
      Matrix identity(column_count_, column_count_);
      Matrix scratch;
      for (size_t j = 0; j < column_count_; ++j) identity(j, j) = 1;
      add_gram_matrix(context_, substitute_residual_columns(identity, scratch), penalties,
                      square_gram);
    }
  }

  // The squared norm that rounding errors alone could give this combination of the columns of Z.
  double estimate_rounding_noise(std::span<const double> combination) const {
    double sum = 0;
    for (size_t j = 0; j + 1 < column_count_; ++j) {
      const double offset = std::abs(design_.get_centers()[j]) * design_.get_scales()[j];
      sum += std::abs(combination[j]) *
             (cell_rounding_error + std::min(max_offset_error, 1e-15 * offset));
    }
    return sum * sum;
  }

  // A kept column gets a very low threshold, so it is pivoted again before any undecided column.
  std::vector<double> compute_pivot_thresholds(const Matrix& gram) const {
    std::vector<double> thresholds(column_count_);
    for (size_t j = 0; j < column_count_; ++j) {
      thresholds[j] =
          gram(j, j) * (column_states_[j] == ColumnState::kept ? 1e-20 : relative_pivot_threshold);
    }
    for (size_t r = 0; r < replaced_columns_.size(); ++r) {
      const size_t j = replaced_columns_[r];
      if (column_states_[j] == ColumnState::collinear) thresholds[j] = unbounded;
      if (column_states_[j] == ColumnState::undecided)
        thresholds[j] += estimate_rounding_noise(combinations_.get_column(r));
    }
    return thresholds;
  }

  void replace_dropped_columns(const Matrix& gram) {
    if (replaced_columns_.empty()) {
      replaced_columns_.assign_range(factor_.get_dropped_indices());
      combinations_ = Matrix(column_count_, replaced_columns_.size());
      for (size_t r = 0; r < replaced_columns_.size(); ++r)
        combinations_(replaced_columns_[r], r) = 1;
    }
    Matrix next_combinations = combinations_;
    context_.parallel_for(replaced_columns_.size(), [&](size_t r) {
      const size_t j = replaced_columns_[r];
      if (column_states_[j] != ColumnState::undecided) return;
      std::vector<double> projection_coefficients(std::from_range, gram.get_column(j));
      factor_.solve(projection_coefficients);
      const double squared_residual =
          gram(j, j) * (1 + gram_rounding_error) - dot(projection_coefficients, gram.get_column(j));
      add_scaled(-1, to_design_coefficients(projection_coefficients),
                 next_combinations.get_column(r));
      if (squared_residual <= estimate_rounding_noise(next_combinations.get_column(r)))
        column_states_[j] = ColumnState::collinear;
    });
    combinations_ = std::move(next_combinations);
  }

  // Subtracts from the weights their projection onto the null space (the collinear combinations).
  void minimize_weight_norm(std::span<double> v) const {
    Matrix combinations(column_count_, replaced_columns_.size());
    Matrix null_space_weights(column_count_ - 1, replaced_columns_.size());
    const auto scales = design_.get_scales();
    for (size_t r = 0; r < replaced_columns_.size(); ++r) {
      if (column_states_[replaced_columns_[r]] != ColumnState::collinear) continue;
      // Rounding noise in a column of very small scale would appear as a large weight.
      const double noise_threshold =
          10 * std::sqrt(estimate_rounding_noise(combinations_.get_column(r)));
      double max_weight = 0;
      for (size_t j = 0; j < column_count_; ++j) {
        if (std::abs(combinations_(j, r)) <= noise_threshold && j + 1 < column_count_) continue;
        combinations(j, r) = combinations_(j, r);
        if (j + 1 < column_count_)
          max_weight = std::max(max_weight, std::abs(combinations(j, r) * scales[j]));
      }
      if (max_weight == 0) continue;
      scale_in_place(1 / max_weight, combinations.get_column(r));
      for (size_t j = 0; j + 1 < column_count_; ++j)
        null_space_weights(j, r) = combinations(j, r) * scales[j];
    }
    Matrix null_space_gram(replaced_columns_.size(), replaced_columns_.size());
    std::vector<double> projection_coefficients(replaced_columns_.size());
    add_gram_matrix(context_, null_space_weights, {}, null_space_gram);
    add_inner_product(context_, null_space_weights, scales,
                      to_column_view(v.first(column_count_ - 1)),
                      to_column_view(projection_coefficients));
    Cholesky(context_, std::move(null_space_gram), 1e-12).solve(projection_coefficients);
    for (size_t r = 0; r < projection_coefficients.size(); ++r)
      add_scaled(-projection_coefficients[r], combinations.get_column(r), v);
  }

  Context context_;
  const DesignMatrix& design_;
  size_t column_count_;
  Moments target_moments_;
  std::vector<ColumnState> column_states_;
  std::vector<size_t> replaced_columns_;  // the columns that the first pass dropped
  // For each replaced column, its substitute as a combination of the columns of Z.
  Matrix combinations_;
  Cholesky factor_;
  std::vector<double> right_hand_side_;
};

}  // namespace

LinearModel solve_least_squares(Context context, const DesignMatrix& design,
                                LinearSolverResult& result) {
  context.check_memory(16.0 * design.get_column_count() * design.get_column_count(),
                       "the Gram matrix of the columns");
  NormalEquations equations(context, design);
  result = {.iteration_count = 1};
  while (!equations.run_refinement_pass() && result.iteration_count < max_pass_count)
    ++result.iteration_count;
  return equations.solve(result.loss);
}

}  // namespace melon::linear_regression
