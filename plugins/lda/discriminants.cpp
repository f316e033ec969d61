#include "discriminants.hpp"

#include <cmath>

#include "common/linalg/armadillo_conversion.hpp"
#include "common/linalg/cholesky.hpp"
#include "common/linalg/eigendecomposition.hpp"
#include "common/linalg/matrix_products.hpp"

namespace melon::lda {
namespace {

// Both constants are fractions of a column's total variance. S counts as singular if a column's
// within-class variance, conditional on the other columns, is below `min_residual_variance`.
// `ridge` is then added to the diagonal of S.
constexpr double min_residual_variance = 1e-11;
constexpr double ridge = 1e-8;

}  // namespace

Discriminants::Discriminants(Context context, const Examples& examples, size_t class_count,
                             const Shrinkage& shrinkage)
    : context_(context),
      design_(context, examples, 0),
      priors_(compute_class_priors(examples, class_count)),
      means_(compute_class_means()),
      precision_weighted_means_(means_) {
  context.check_memory(16.0 * get_column_count() * get_column_count(),
                       "the within-class scatter matrix");
  Matrix scatter = compute_within_class_scatter();
  if (shrinkage.amount > 0) apply_shrinkage(scatter, shrinkage);

  const auto scales = design_.get_scales();
  const size_t nonconstant_column_count = get_column_count() - std::ranges::count(scales, 0);
  Cholesky factor;
  // is_standardized implies a wide table, whose scatter is always singular.
  if (!shrinkage.is_standardized) {
    factor = Cholesky(context, scatter, std::vector(get_column_count(), min_residual_variance));
  }
  if (factor.get_rank() < nonconstant_column_count) {
    for (size_t j = 0; j < get_column_count(); ++j) {
      scatter(j, j) += shrinkage.is_standardized ? ridge * scales[j] * scales[j] : ridge;
    }
    factor = Cholesky(context, std::move(scatter), 0.0);
  }
  for (size_t k = 0; k < class_count; ++k) factor.solve(precision_weighted_means_.get_column(k));
}

Matrix Discriminants::compute_class_means() const {
  const auto sample_weights = design_.get_examples().sample_weights;
  const auto add_block = [&](Block block, MatrixView sums) {
    const MatrixView z = design_.load_block(block);
    for (size_t i = 0; i < block.count; ++i) {
      const size_t k = get_label(block.first + i);
      const double weight_within_class = sample_weights[block.first + i] / priors_[k];
      for (size_t j = 0; j < sums.row_count; ++j) sums(j, k) += weight_within_class * z(i, j);
    }
  };
  return sum_over_blocks(context_, design_.get_row_count(), 30 * get_column_count(),
                         get_column_count(), priors_.size(), add_block);
}

Matrix Discriminants::compute_within_class_scatter() const {
  const auto add_block = [&](Block block, MatrixView sums) {
    const MatrixView z = design_.load_block(block).slice_columns(0, get_column_count());
    std::array<size_t, block_size> labels;
    for (size_t i = 0; i < block.count; ++i) labels[i] = get_label(block.first + i);
    for (size_t j = 0; j < z.column_count; ++j) {
      for (size_t i = 0; i < block.count; ++i) z(i, j) -= means_(j, labels[i]);
    }
    add_gram_matrix(context_, z, block.get_slice(design_.get_examples().sample_weights), sums);
  };
  return sum_over_blocks(context_, design_.get_row_count(),
                         get_column_count() * (get_column_count() / 2 + 30), get_column_count(),
                         get_column_count(), add_block);
}

// The trace and the identity matrix refer to the original, unstandardized columns.
void Discriminants::apply_shrinkage(Matrix& scatter, const Shrinkage& shrinkage) const {
  const arma::vec scales = view(design_.get_scales());
  const arma::uvec nonconstant_columns = arma::find(scales);
  if (nonconstant_columns.is_empty()) return;
  // Relative scales, because the squares of the scales could overflow.
  const arma::vec relative_scales = scales / scales(nonconstant_columns).min();
  arma::mat s = to_armadillo_view(scatter);
  const arma::vec variances = s.diag() / arma::square(relative_scales);
  const double mean_variance =
      arma::accu(variances(nonconstant_columns)) / static_cast<double>(shrinkage.column_count);
  s *= 1 - shrinkage.amount;
  s.diag() +=
      shrinkage.amount * mean_variance * arma::square(arma::clamp(relative_scales, 0, 1e100));
}

LinearModel Discriminants::make_classifier() const {
  const arma::mat weights = copy_to_armadillo(precision_weighted_means_);
  const arma::rowvec intercepts =
      arma::log(arma::rowvec(priors_)) - arma::sum(copy_to_armadillo(means_) % weights) / 2;
  const arma::mat coefficients = arma::join_cols(weights, intercepts);
  if (priors_.size() > 2) return design_.to_linear_model(to_matrix_view(coefficients));
  const arma::mat log_odds_coefficients = coefficients.col(1) - coefficients.col(0);
  return design_.to_linear_model(to_matrix_view(log_odds_coefficients));
}

// The between-class scatter is A Aᵀ, where A's columns are √prior_k μ_k. If u is an eigenvector of
// the small matrix Aᵀ S⁻¹ A with eigenvalue λ, then S⁻¹ A u / √λ is a direction.
LinearModel Discriminants::make_projection(size_t direction_count) const {
  // The row space of a constant table has no columns, and Armadillo's product with a diagonal
  // matrix would dereference their null pointer.
  if (get_column_count() == 0) {
    Matrix coefficients(design_.get_column_count(), direction_count);
    return design_.to_linear_model(coefficients);
  }
  // Relative to the largest eigenvalue. Directions at or below it stay 0.
  constexpr double min_eigenvalue_ratio = 1e-14;
  const arma::vec sqrt_priors = arma::sqrt(arma::vec(priors_));
  const arma::mat a = copy_to_armadillo(means_) * arma::diagmat(sqrt_priors);
  const arma::mat s_inverse_a =
      copy_to_armadillo(precision_weighted_means_) * arma::diagmat(sqrt_priors);
  const Eigenpairs eigenpairs =
      compute_largest_eigenpairs(context_, copy_from_armadillo(a.t() * s_inverse_a),
                                 std::min(direction_count, priors_.size() - 1));
  const arma::mat directions = s_inverse_a * copy_to_armadillo(eigenpairs.vectors);
  arma::mat coefficients(design_.get_column_count(), direction_count);  // the intercepts stay 0
  for (size_t k = 0; k < eigenpairs.values.size(); ++k) {
    if (eigenpairs.values[k] <= min_eigenvalue_ratio * eigenpairs.values[0]) break;
    coefficients.col(k).head(directions.n_rows) =
        directions.col(k) / std::sqrt(eigenpairs.values[k]);
  }
  return design_.to_linear_model(to_matrix_view(coefficients));
}

}  // namespace melon::lda
