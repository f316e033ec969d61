// Pivoted Cholesky factorization A = L Lᵀ of a symmetric matrix that may be singular.
//
// arma::chol is faster on one thread, but it has no pivot thresholds, which the callers need to
// drop constant and collinear columns of any scale.
#pragma once

#include <melon/context.hpp>

#include "common/linalg/matrix.hpp"

namespace melon::common {

// Treats A as the Gram matrix of a set of vectors. Each step pivots on the vector whose residual
// (its squared distance from the span of the kept vectors) is the largest multiple of its pivot
// threshold. Vectors whose residual ends at or below their threshold are dropped. Only the lower
// triangle of A is read.
class Cholesky {
 public:
  Cholesky() = default;
  Cholesky(Context context, Matrix a, std::span<const double> pivot_thresholds);
  // Uses `relative_threshold` × A(j, j) as pivot threshold j.
  Cholesky(Context context, Matrix a, double relative_threshold);

  size_t get_rank() const { return rank_; }
  std::span<const size_t> get_kept_indices() const { return std::span(permutation_).first(rank_); }
  std::span<const size_t> get_dropped_indices() const {
    return std::span(permutation_).subspan(rank_);
  }

  // Replaces b with the x that solves A x = b and is 0 for the dropped vectors.
  void solve(std::span<double> b) const;

  // Writes L to `output`: get_rank() columns, with the rows in the order of A.
  void write_factor(MatrixView output) const;
  // Solves Lᵀ x = y, with x = 0 for the dropped vectors.
  void solve_transposed(std::span<const double> y, std::span<double> x) const;

 private:
  friend class FloatCholesky;

  void factorize(Context context, std::vector<double> pivot_thresholds);
  void swap_rows_and_columns(size_t first, size_t second);
  void subtract_panel(Context context, size_t first, size_t end);

  Matrix lower_;
  std::vector<size_t> permutation_;  // row i of lower_ belongs to vector permutation_[i]
  size_t rank_ = 0;
};

// A packed single-precision copy of a Cholesky factor. Its solve() is approximate but much faster.
class FloatCholesky {
 public:
  explicit FloatCholesky(const Cholesky& factorization);

  void solve(std::span<double> b) const;

 private:
  // The elements of column j of L below the diagonal, padded with zeros to whole cache lines.
  std::span<const float> get_column(size_t j) const {
    return {&elements_[column_offsets_[j]], column_offsets_[j + 1] - column_offsets_[j]};
  }

  std::vector<size_t> kept_indices_;
  std::vector<float> inverse_diagonal_;
  std::vector<size_t> column_offsets_{0};
  HugePageVector<float> elements_;
};

}  // namespace melon::common
