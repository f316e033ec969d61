#include "likelihood.hpp"

#include <cmath>

#include "common/linalg/losses.hpp"
#include "common/linalg/matrix_products.hpp"

namespace melon::logistic_regression {
namespace {

// Keeps the Hessian invertible when columns are collinear and there is no penalty.
constexpr double double_damping = 1e-13;
constexpr double float_damping = 1e-5;
constexpr double gradient_damping_factor = 0.01;
constexpr size_t sampled_rows_per_column = 16;

// p (1 − p), where `score_gradient` is p or p − 1.
double compute_bernoulli_variance(double score_gradient) {
  return std::abs(score_gradient) * (1 - std::abs(score_gradient));
}

}  // namespace

Likelihood::Likelihood(Context context, const DesignMatrix& design, size_t output_count)
    : context_(context), design_(design), output_count_(output_count) {
  if (!design.get_sparse_rows() && design.is_suitable_for_first_order()) {
    float_design_ = std::make_unique<FloatDesignMatrix>(
        context, design, std::vector(design.get_column_count(), 1.0));
  }
}

size_t Likelihood::count_class_pairs(HessianKind hessian_kind) const {
  if (hessian_kind == HessianKind::none) return 0;
  return hessian_kind == HessianKind::full ? output_count_ * (output_count_ + 1) / 2
                                           : output_count_;
}

size_t Likelihood::estimate_row_cost(HessianKind hessian_kind) const {
  if (is_single_precision(hessian_kind))
    return 40 * output_count_ + design_.get_column_count() * (4 + output_count_);
  return 40 * output_count_ +
         design_.estimate_row_cost(output_count_, count_class_pairs(hessian_kind));
}

double Likelihood::estimate_hessian_bytes(HessianKind hessian_kind) const {
  const auto column_count = static_cast<double>(design_.get_column_count());
  return 8 * 3 * column_count * column_count * static_cast<double>(count_class_pairs(hessian_kind));
}

double Likelihood::estimate_cost(HessianKind hessian_kind) const {
  const auto class_count = static_cast<double>(output_count_);
  const double class_factorization_cost = std::pow(design_.get_column_count(), 3) / 4;
  double factorization_cost =
      hessian_kind == HessianKind::none ? 0 : class_count * class_factorization_cost;
  if (hessian_kind == HessianKind::full) factorization_cost *= class_count * class_count;
  double gram_cost = 0;
  if (is_single_precision(hessian_kind)) {
    // With many classes, a row has a significant p (1 − p) for only a few of them.
    const size_t sampled_row_count = std::min(
        design_.get_row_count() * std::min<size_t>(count_class_pairs(hessian_kind), 3),
        count_class_pairs(hessian_kind) * sampled_rows_per_column * design_.get_column_count());
    gram_cost =
        static_cast<double>(sampled_row_count) * std::pow(design_.get_column_count(), 2) / 8;
  }
  return static_cast<double>(design_.get_row_count() * estimate_row_cost(hessian_kind)) +
         gram_cost + factorization_cost;
}

std::vector<Likelihood::ClassPair> Likelihood::list_class_pairs(HessianKind hessian_kind) const {
  std::vector<ClassPair> pairs;
  for (size_t k = 0; k < output_count_ && hessian_kind != HessianKind::none; ++k) {
    for (size_t l = hessian_kind == HessianKind::full ? 0 : k; l <= k; ++l)
      pairs.emplace_back(k, l);
  }
  return pairs;
}

// Layout of the columns of `sums`: the gradient (stored with one row per class), then the loss,
// then one Hessian block per class pair.
MatrixView Likelihood::get_gradient_view(MatrixView sums) const {
  return {sums.data, output_count_, design_.get_column_count()};
}

Matrix Likelihood::compute_double_sums(const Matrix& coefficients, HessianKind hessian_kind) const {
  const Examples& examples = design_.get_examples();
  const size_t column_count = design_.get_column_count();
  const std::vector<ClassPair> pairs = list_class_pairs(hessian_kind);
  const size_t first_hessian_column = output_count_ + 1;
  Matrix transposed(output_count_, column_count);
  add_transposed(coefficients.get_view(), transposed);
  const auto add_block = [&](Block block, MatrixView sums) {
    const DesignBlock z(context_, design_, block);
    const MatrixView scores =
        block.scratch.scores.get_zeroed_scratch_view(block.count, output_count_);
    z.add_scores(transposed, scores);
    sums(0, output_count_) += compute_log_loss(scores, block.get_slice(examples.targets),
                                               block.get_slice(examples.sample_weights));
    z.add_weighted_row_sums(block.get_slice(examples.sample_weights), scores,
                            get_gradient_view(sums));
    for (size_t p = 0; p < pairs.size(); ++p) {
      add_hessian_block(block, z, scores, pairs[p],
                        sums.slice_columns(first_hessian_column + p * column_count, column_count));
    }
  };
  return sum_over_blocks(context_, design_.get_row_count(), estimate_row_cost(hessian_kind),
                         column_count, first_hessian_column + pairs.size() * column_count,
                         add_block);
}

// Also sets column k of `variances`, which may have no columns, to p_k (1 − p_k).
Matrix Likelihood::compute_float_sums(const Matrix& coefficients, MatrixView variances) const {
  const Examples& examples = design_.get_examples();
  FloatMatrix float_coefficients(float_design_->get_padded_width(), output_count_);
  copy_elements(coefficients.get_view(), float_coefficients.get_view());
  const auto add_block = [&](Block block, MatrixView sums) {
    const auto convert_to_gradients = [&](size_t first_row, MatrixView scores) {
      sums(0, output_count_) +=
          compute_log_loss(scores, examples.targets.subspan(first_row, scores.row_count),
                           examples.sample_weights.subspan(first_row, scores.row_count));
      for (size_t k = 0; k < variances.column_count; ++k) {
        for (size_t i = 0; i < scores.row_count; ++i)
          variances(first_row + i, k) = compute_bernoulli_variance(scores(i, k));
      }
    };
    float_design_->add_gradient(block, float_coefficients, convert_to_gradients,
                                get_gradient_view(sums));
  };
  return sum_over_blocks(context_, design_.get_row_count(), estimate_row_cost(HessianKind::none),
                         design_.get_column_count(), output_count_ + 1, add_block);
}

// Far from the optimum, a column that is nonzero only in confidently classified rows has almost no
// curvature and would get an excessive step. A block diagonal Hessian, which is reused for many
// steps, is therefore damped in proportion to the gradient norm.
std::vector<HessianSolver> Likelihood::factorize_hessian(const Iterate& point) const {
  const bool is_full = point.hessian_kind == HessianKind::full;
  const bool uses_floats = is_single_precision(point.hessian_kind);
  const double gradient_damping =
      is_full ? 0 : gradient_damping_factor * compute_norm(point.gradient.get_elements());
  std::vector<HessianSolver> solvers(is_full ? 1 : output_count_);
  context_.parallel_for(solvers.size(), [&](size_t k) {
    context_.stop_if_cancelled();
    Matrix hessian = is_full ? assemble_full_hessian(point) : compute_class_hessian(point, k);
    for (size_t j = 0; j < hessian.get_row_count(); ++j) {
      hessian(j, j) *= 1 + (uses_floats ? float_damping : double_damping);
      hessian(j, j) +=
          2 * design_.get_penalties()[j % design_.get_column_count()] + gradient_damping;
    }
    Cholesky factor(context_, std::move(hessian), 0.0);
    if (uses_floats) {
      solvers[k] = std::bind_front(&FloatCholesky::solve, FloatCholesky(factor));
    } else {
      solvers[k] = std::bind_front(&Cholesky::solve, std::move(factor));
    }
  });
  return solvers;
}

// Assumes uncorrelated columns and the same p (1 − p) for every row and class.
HessianSolver Likelihood::make_heuristic_solver(const Iterate& point) const {
  const double wrong_class_probability = -std::expm1(-point.loss);
  const double typical_variance =
      0.3 * wrong_class_probability / static_cast<double>(std::max<size_t>(output_count_, 2));
  return [typical_variance, means = design_.get_means(),
          penalties = design_.get_penalties()](std::span<double> g) {
    for (size_t j = 0; j < means.size(); ++j) {
      g[j] =
          (g[j] - means[j] * g.back()) / (typical_variance * (1 - penalties[j]) + 2 * penalties[j]);
    }
    g.back() = g.back() / typical_variance - dot(means, g);
  };
}

ConstMatrixView Likelihood::get_hessian_block(const Iterate& point, size_t pair_index) const {
  return point.hessian_data.get_view().slice_columns(
      output_count_ + 1 + pair_index * design_.get_column_count(), design_.get_column_count());
}

Matrix Likelihood::compute_class_hessian(const Iterate& point, size_t k) const {
  if (!is_single_precision()) return Matrix::make_copy(get_hessian_block(point, k));
  return float_design_->estimate_gram_matrix(point.hessian_data.get_column(k),
                                             sampled_rows_per_column * design_.get_column_count());
}

Matrix Likelihood::assemble_full_hessian(const Iterate& point) const {
  const size_t column_count = design_.get_column_count();
  Matrix hessian(column_count * output_count_, column_count * output_count_);
  size_t pair_index = 0;
  for (const auto& [k, l] : list_class_pairs(HessianKind::full)) {
    const MatrixView block = hessian.get_view()
                                 .slice_rows(k * column_count, column_count)
                                 .slice_columns(l * column_count, column_count);
    copy_elements(get_hessian_block(point, pair_index++), block);
    if (k != l) mirror_lower_triangle(block);
  }
  return hessian;
}

Iterate Likelihood::evaluate(Matrix coefficients, HessianKind hessian_kind) const {
  const size_t column_count = design_.get_column_count();
  const bool uses_floats = is_single_precision(hessian_kind);
  Matrix variances(design_.get_row_count(), uses_floats ? count_class_pairs(hessian_kind) : 0);
  Matrix sums = uses_floats ? compute_float_sums(coefficients, variances)
                            : compute_double_sums(coefficients, hessian_kind);
  Iterate point{std::move(coefficients), sums(0, output_count_),
                Matrix(column_count, output_count_)};
  for (size_t k = 0; k < output_count_; ++k) {
    for (size_t j = 0; j < column_count; ++j) {
      const double half_penalty_gradient = design_.get_penalties()[j] * point.coefficients(j, k);
      point.loss += half_penalty_gradient * point.coefficients(j, k);
      point.gradient(j, k) = get_gradient_view(sums)(k, j) + 2 * half_penalty_gradient;
    }
  }
  point.hessian_kind = hessian_kind;
  point.hessian_data = std::move(uses_floats ? variances : sums);
  return point;
}

// A score gradient is p, or p − 1 for the row's target class.
void Likelihood::add_hessian_block(Block block, const DesignBlock& z,
                                   ConstMatrixView score_gradients, ClassPair pair,
                                   MatrixView sum) const {
  const double* sample_weights = block.get_slice(design_.get_examples().sample_weights).data();
  const double* first_gradients = &score_gradients(0, pair.first);
  const double* second_gradients = &score_gradients(0, pair.second);
  std::array<double, block_size> weights;
  if (first_gradients == second_gradients) {
    for (size_t i = 0; i < block.count; ++i) {
      weights[i] = sample_weights[i] * compute_bernoulli_variance(first_gradients[i]);
    }
  } else {
    const auto to_probability = [](double score_gradient) {
      return score_gradient + (score_gradient < 0 ? 1 : 0);
    };
    for (size_t i = 0; i < block.count; ++i) {
      weights[i] = -sample_weights[i] * to_probability(first_gradients[i]) *
                   to_probability(second_gradients[i]);
    }
  }
  z.add_weighted_gram(std::span(weights).first(block.count), sum);
}

}  // namespace melon::logistic_regression
