#include "covariance.hpp"

#include <cmath>

#include "common/linalg/matrix_products.hpp"
#include "lanczos.hpp"

namespace melon::pca {
namespace {

// The multiplications per table cell for a product with `vector_count` vectors that does not form
// the Gram matrix.
size_t estimate_cell_cost(size_t vector_count) { return 2 * vector_count + 30; }

}  // namespace

Covariance::Covariance(Context context, const Examples& examples, Method method)
    : context_(context), x_(examples.x), method_(method) {
  const std::vector<Moments> columns = compute_column_moments(context, examples);
  double max_deviation = std::numeric_limits<double>::min();
  for (const Moments& column : columns)
    max_deviation = std::max(max_deviation, column.standard_deviation);
  for (const Moments& column : columns) {
    means_.push_back(column.mean);
    trace_ += std::pow(column.standard_deviation / max_deviation, 2);
  }
  scales_.assign(x_.column_count, 1 / max_deviation);
  for (const double sample_weight : examples.sample_weights)
    sqrt_sample_weights_.push_back(std::sqrt(sample_weight));
}

Eigenpairs Covariance::compute_eigenpairs(size_t eigenpair_count) {
  if (method_ == Method::svd) {
    context_.check_memory(8.0 * x_.row_count * x_.column_count, "a centered copy of the table");
    Matrix z(x_.row_count, x_.column_count);
    load_submatrix(0, 0, z);
    return compute_largest_eigenpairs_by_svd(context_, std::move(z), eigenpair_count);
  }
  Eigenpairs pairs = compute_gram_eigenpairs(eigenpair_count);
  if (!uses_row_gram()) return pairs;
  Matrix eigenvectors(x_.column_count, eigenpair_count);
  for_each_block(context_, get_inner_dimension(),
                 get_dimension() * estimate_cell_cost(eigenpair_count), [&](Block block) {
                   add_inner_product(context_, load_submatrix(block), {}, pairs.vectors,
                                     eigenvectors.get_view().slice_rows(block.first, block.count));
                 });
  for (size_t k = 0; k < eigenpair_count; ++k) {
    scale_in_place(1 / compute_norm(eigenvectors.get_column(k)), eigenvectors.get_column(k));
  }
  return {std::move(pairs.values), std::move(eigenvectors)};
}

Eigenpairs Covariance::compute_gram_eigenpairs(size_t eigenpair_count) {
  const auto run_lanczos = [&](bool allow_float) {
    return compute_lanczos_eigenpairs(
        context_, get_dimension(), eigenpair_count,
        {.multiply_approximate =
             [&](ConstMatrixView b, double remaining_product_estimate) {
               return multiply_approximate(b, remaining_product_estimate, allow_float);
             },
         .multiply_exact = [&](ConstMatrixView b) { return multiply_exact(b); }});
  };
  // Single precision saves get_dimension() / 4 multiplications per cell, and costs about three
  // exact products.
  std::optional<Eigenpairs> pairs;
  if (get_dimension() / 4 > 3 * estimate_cell_cost(eigenpair_count)) pairs = run_lanczos(true);
  float_matrix_ = {};
  if (!pairs) pairs = run_lanczos(false);
  if (pairs) return std::move(*pairs);
  if (matrix_.get_row_count() == 0) form_matrix();
  return compute_largest_eigenpairs(context_, std::move(matrix_), eigenpair_count);
}

// Fills `z` with the submatrix of Z that starts at (first_row, first_column).
MatrixView Covariance::load_submatrix(size_t first_row, size_t first_column, MatrixView z) const {
  center_and_scale(
      x_.slice_rows(first_row, z.row_count).slice_columns(first_column, z.column_count),
      std::span(means_).subspan(first_column), scales_, z,
      std::span(sqrt_sample_weights_).subspan(first_row));
  return z;
}

// A block of Z's rows for ZᵀZ, or of its columns for Z Zᵀ.
MatrixView Covariance::load_submatrix(Block block) const {
  Matrix& scratch = block.scratch.features;
  return uses_row_gram() ? load_submatrix(0, block.first,
                                          scratch.get_scratch_view(get_dimension(), block.count))
                         : load_submatrix(block.first, 0,
                                          scratch.get_scratch_view(block.count, get_dimension()));
}

void Covariance::form_matrix() {
  context_.check_memory(8.0 * get_dimension() * get_dimension(), "the covariance matrix");
  const auto add_block = [&](Block block, MatrixView sums) {
    const MatrixView z = load_submatrix(block);
    uses_row_gram() ? add_outer_product_lower(context_, z, z, sums)
                    : add_gram_matrix(context_, z, {}, sums);
  };
  matrix_ =
      sum_over_blocks(context_, get_inner_dimension(), get_dimension() * (get_dimension() / 2 + 10),
                      get_dimension(), get_dimension(), add_block);
  mirror_lower_triangle(matrix_);
}

// The Gram matrix is Y Yᵀ, where Y is Z or Zᵀ. Fills `y` with the submatrix of Y that starts at
// (first_row, first_column).
void Covariance::load_float_submatrix(size_t first_row, size_t first_column,
                                      FloatMatrixView y) const {
  Matrix scratch;
  if (uses_row_gram()) {
    copy_elements(load_submatrix(first_row, first_column,
                                 scratch.get_scratch_view(y.row_count, y.column_count)),
                  y);
    return;
  }
  copy_transposed(load_submatrix(first_column, first_row,
                                 scratch.get_scratch_view(y.column_count, y.row_count)),
                  y);
}

void Covariance::form_float_matrix() {
  context_.check_memory(4.0 * get_dimension() * get_dimension(), "the covariance matrix");
  const FloatMatrixView sums =
      float_matrix_.get_zeroed_scratch_view(get_dimension(), get_dimension());
  FloatMatrix scratch;
  for (size_t offset = 0; offset < get_inner_dimension(); offset += block_size) {
    context_.stop_if_cancelled();
    const FloatMatrixView y = scratch.get_scratch_view(
        get_dimension(), std::min(block_size, get_inner_dimension() - offset));
    context_.parallel_blocks(get_dimension(), 128, [&](size_t begin, size_t end) {
      load_float_submatrix(begin, offset, y.slice_rows(begin, end - begin));
    });
    add_outer_product_lower(context_, y, y, sums);
  }
  mirror_lower_triangle(sums);
}

// If the Gram matrix is not formed, computes Zᵀ (Z V) or Z (Zᵀ V) from the table.
Matrix Covariance::multiply_exact(ConstMatrixView vectors) const {
  if (matrix_.get_row_count() > 0) {
    Matrix images(get_dimension(), vectors.column_count);
    add_product(context_, matrix_, vectors, images);
    return images;
  }
  const auto add_block = [&](Block block, MatrixView sums) {
    const MatrixView z = load_submatrix(block);
    const MatrixView scores =
        block.scratch.scores.get_zeroed_scratch_view(block.count, vectors.column_count);
    if (uses_row_gram()) {
      add_inner_product(context_, z, {}, vectors, scores);
      add_product(context_, z, scores, sums);
    } else {
      add_product(context_, z, vectors, scores);
      add_inner_product(context_, z, {}, scores, sums);
    }
  };
  return sum_over_blocks(context_, get_inner_dimension(),
                         get_dimension() * estimate_cell_cost(vectors.column_count),
                         get_dimension(), vectors.column_count, add_block);
}

// Forms the Gram matrix once that is cheaper than the remaining products without it.
Matrix Covariance::multiply_approximate(ConstMatrixView vectors, double remaining_product_estimate,
                                        bool allow_float) {
  const double formation_cost = static_cast<double>(get_dimension()) / (allow_float ? 4 : 2);
  const bool is_formed = matrix_.get_row_count() + float_matrix_.get_row_count() > 0;
  if (!is_formed &&
      remaining_product_estimate * static_cast<double>(estimate_cell_cost(vectors.column_count)) >
          formation_cost) {
    allow_float ? form_float_matrix() : form_matrix();
  }
  if (float_matrix_.get_row_count() == 0) return multiply_exact(vectors);
  FloatMatrix images(get_dimension(), vectors.column_count);
  add_product(context_, float_matrix_.get_view().slice_rows(0, get_dimension()),
              FloatMatrix::make_copy(vectors), images);
  return Matrix::make_copy(images.get_view());
}

}  // namespace melon::pca
