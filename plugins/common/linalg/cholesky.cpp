#include "common/linalg/cholesky.hpp"

#include <cmath>
#include <limits>
#include <numeric>

#include "common/linalg/matrix_products.hpp"
#include "common/linalg/vector_operations.hpp"

namespace melon::common {
namespace {

constexpr size_t panel_width = 48;

std::vector<double> get_scaled_diagonal(const Matrix& a, double factor) {
  std::vector<double> values(a.get_row_count());
  for (size_t j = 0; j < a.get_row_count(); ++j) values[j] = factor * a(j, j);
  return values;
}

// The index ≥ `first_index` with the largest ratio of residual to threshold, or nullopt if no ratio
// exceeds 1.
std::optional<size_t> choose_pivot(std::span<const double> residual_diagonal,
                                   std::span<const double> pivot_thresholds, size_t first_index) {
  std::optional<size_t> pivot;
  double best_ratio = 1;
  for (size_t i = first_index; i < residual_diagonal.size(); ++i) {
    if (residual_diagonal[i] > best_ratio * pivot_thresholds[i]) {
      best_ratio = residual_diagonal[i] / pivot_thresholds[i];
      pivot = i;
    }
  }
  return pivot;
}

}  // namespace

Cholesky::Cholesky(Context context, Matrix a, std::span<const double> pivot_thresholds)
    : lower_(std::move(a)) {
  factorize(context, {std::from_range, pivot_thresholds});
}

Cholesky::Cholesky(Context context, Matrix a, double relative_threshold) : lower_(std::move(a)) {
  factorize(context, get_scaled_diagonal(lower_, relative_threshold));
}

// Blocked algorithm: factorizes one column at a time within a panel, then updates the trailing
// submatrix with one matrix product per panel.
void Cholesky::factorize(Context context, std::vector<double> pivot_thresholds) {
  const size_t dimension = lower_.get_row_count();
  permutation_.resize(dimension);
  std::ranges::iota(permutation_, 0);
  for (double& threshold : pivot_thresholds)
    threshold = std::max(threshold, std::numeric_limits<double>::min());
  std::vector<double> residual_diagonal = get_scaled_diagonal(lower_, 1);
  size_t panel_start = 0;
  for (size_t j = 0; const auto pivot = choose_pivot(residual_diagonal, pivot_thresholds, j);
       rank_ = ++j) {
    if (j == panel_start + panel_width) subtract_panel(context, std::exchange(panel_start, j), j);
    swap_rows_and_columns(j, *pivot);
    std::swap(residual_diagonal[j], residual_diagonal[*pivot]);
    std::swap(pivot_thresholds[j], pivot_thresholds[*pivot]);

    const MatrixView trailing_rows = lower_.get_view().slice_rows(j, dimension - j);
    std::array<double, panel_width> negated_row;
    for (size_t k = panel_start; k < j; ++k) negated_row[k - panel_start] = -lower_(j, k);
    add_product(context, trailing_rows.slice_columns(panel_start, j - panel_start),
                to_column_view(std::span(negated_row).first(j - panel_start)),
                trailing_rows.slice_columns(j, 1));
    const double pivot_root = std::sqrt(residual_diagonal[j]);
    scale_in_place(1 / pivot_root, trailing_rows.get_column(j));
    lower_(j, j) = pivot_root;
    for (size_t i = j + 1; i < dimension; ++i) residual_diagonal[i] -= lower_(i, j) * lower_(i, j);
  }
}

// Symmetric permutation of indices `first` and `second`, within the lower triangle.
void Cholesky::swap_rows_and_columns(size_t first, size_t second) {
  if (first == second) return;
  Matrix& a = lower_;
  std::swap(permutation_[first], permutation_[second]);
  std::swap(a(first, first), a(second, second));
  for (size_t k = 0; k < first; ++k) std::swap(a(first, k), a(second, k));
  for (size_t k = first + 1; k < second; ++k) std::swap(a(k, first), a(second, k));
  for (size_t k = second + 1; k < a.get_row_count(); ++k) std::swap(a(k, first), a(k, second));
}

void Cholesky::subtract_panel(Context context, size_t first, size_t end) {
  context.stop_if_cancelled();
  const MatrixView trailing_rows = lower_.get_view().slice_rows(end, lower_.get_row_count() - end);
  const MatrixView panel = trailing_rows.slice_columns(first, end - first);
  Matrix scratch;
  const MatrixView negated = scratch.get_scratch_view(panel.row_count, panel.column_count);
  for (size_t k = 0; k < panel.column_count; ++k)
    center_and_scale(panel.get_column(k), 0, -1, negated.get_column(k));
  add_outer_product_lower(context, negated, panel,
                          trailing_rows.slice_columns(end, trailing_rows.row_count));
}

void Cholesky::solve(std::span<double> b) const {
  std::vector<double> y(rank_);
  for (size_t j = 0; j < rank_; ++j) y[j] = b[permutation_[j]];
  for (size_t j = 0; j < rank_; ++j) {
    y[j] /= lower_(j, j);
    add_scaled(-y[j], lower_.get_column(j).subspan(j + 1, rank_ - j - 1),
               std::span(y).subspan(j + 1));
  }
  solve_transposed(y, b);
}

void Cholesky::solve_transposed(std::span<const double> y, std::span<double> x) const {
  std::vector<double> permuted_x(rank_);
  std::ranges::fill(x, 0);
  for (size_t j = rank_; j-- > 0;) {
    const double solved_sum =
        dot(std::span(permuted_x).subspan(j + 1), lower_.get_column(j).subspan(j + 1));
    x[permutation_[j]] = permuted_x[j] = (y[j] - solved_sum) / lower_(j, j);
  }
}

void Cholesky::write_factor(MatrixView output) const {
  for (size_t j = 0; j < rank_; ++j) {
    for (size_t i = 0; i < permutation_.size(); ++i)
      output(permutation_[i], j) = i < j ? 0 : lower_(i, j);
  }
}

FloatCholesky::FloatCholesky(const Cholesky& factorization)
    : kept_indices_(std::from_range, factorization.get_kept_indices()) {
  constexpr size_t floats_per_cache_line = 16;
  const size_t factor_rank = factorization.get_rank();
  const size_t padded_rank =
      (factor_rank + floats_per_cache_line - 1) / floats_per_cache_line * floats_per_cache_line;
  for (size_t j = 0; j < factor_rank; ++j)
    column_offsets_.push_back(column_offsets_.back() + padded_rank -
                              j / floats_per_cache_line * floats_per_cache_line);
  elements_.assign(column_offsets_.back(), 0);
  for (size_t j = 0; j < factor_rank; ++j) {
    inverse_diagonal_.push_back(static_cast<float>(1 / factorization.lower_(j, j)));
    const auto subdiagonal = factorization.lower_.get_column(j).subspan(j + 1, factor_rank - j - 1);
    std::ranges::copy(subdiagonal,
                      elements_.data() + column_offsets_[j] + j % floats_per_cache_line + 1);
  }
}

void FloatCholesky::solve(std::span<double> b) const {
  if (kept_indices_.empty()) {
    std::ranges::fill(b, 0);
    return;
  }
  HugePageVector<float> x(get_column(0).size(), 0);
  const auto get_aligned_tail = [&](size_t j) { return std::span(x).last(get_column(j).size()); };
  for (size_t j = 0; j < kept_indices_.size(); ++j) x[j] = static_cast<float>(b[kept_indices_[j]]);
  for (size_t j = 0; j < kept_indices_.size(); ++j) {
    add_scaled(-x[j] * inverse_diagonal_[j], get_column(j), get_aligned_tail(j));
  }
  std::ranges::fill(b, 0);
  for (size_t j = kept_indices_.size(); j-- > 0;) {
    x[j] = (x[j] * inverse_diagonal_[j] - dot(get_column(j), get_aligned_tail(j))) *
           inverse_diagonal_[j];
    b[kept_indices_[j]] = x[j];
  }
}

}  // namespace melon::common
