// The covariance matrix of a table's columns, up to a scale factor that prevents overflow and
// underflow of the squares.
//
// Let Z be the centered rows, each multiplied by the square root of its sample weight. The
// covariance is ZᵀZ. For a wide table Z Zᵀ is smaller: it has the same nonzero eigenvalues, and Zᵀ
// maps its eigenvectors to those of ZᵀZ.
#pragma once

#include "common/linalg/blocks.hpp"
#include "common/linalg/eigendecomposition.hpp"
#include "common/linear/examples.hpp"

namespace melon::pca {

using namespace common;

class Covariance {
 public:
  enum class Method { column_gram, row_gram, svd };  // decomposes ZᵀZ, Z Zᵀ or Z, respectively

  Covariance(Context context, const Examples& examples, Method method);

  const std::vector<double>& get_means() const { return means_; }
  double get_trace() const { return trace_; }
  // The `eigenpair_count` largest eigenpairs of ZᵀZ. Call it at most once.
  Eigenpairs compute_eigenpairs(size_t eigenpair_count);

 private:
  bool uses_row_gram() const { return method_ == Method::row_gram; }
  size_t get_dimension() const { return uses_row_gram() ? x_.row_count : x_.column_count; }
  size_t get_inner_dimension() const { return uses_row_gram() ? x_.column_count : x_.row_count; }
  Eigenpairs compute_gram_eigenpairs(size_t eigenpair_count);
  MatrixView load_submatrix(Block block) const;
  MatrixView load_submatrix(size_t first_row, size_t first_column, MatrixView z) const;
  void load_float_submatrix(size_t first_row, size_t first_column, FloatMatrixView y) const;
  void form_matrix();
  void form_float_matrix();
  Matrix multiply_exact(ConstMatrixView vectors) const;
  Matrix multiply_approximate(ConstMatrixView vectors, double remaining_product_estimate,
                              bool allow_float);

  Context context_;
  ConstMatrixView x_;
  Method method_;
  std::vector<double> means_, scales_, sqrt_sample_weights_;
  double trace_ = 0;
  // The Gram matrix in double and single precision. Both are empty until forming one is
  // cost-effective.
  Matrix matrix_;
  FloatMatrix float_matrix_;
};

}  // namespace melon::pca
