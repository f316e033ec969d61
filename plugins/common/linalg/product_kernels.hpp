// Micro-kernels for matrix_products.hpp. Each accumulates a tile of the result in vector registers.
#pragma once

#include "common/linalg/matrix.hpp"

namespace melon::common {

// A read-only matrix in either row-major or column-major order.
template <class T>
struct StridedMatrix {
  const T* data;
  size_t row_stride, column_stride;

  StridedMatrix get_submatrix(size_t i, size_t j) const {
    return {data + i * row_stride + j * column_stride, row_stride, column_stride};
  }
};

// If `lower_only` is true, these functions skip the tiles above the diagonal of C.

// C += A B. Loads vectors from the columns of A and broadcasts one element of B at a time.
void multiply_by_broadcast(ConstMatrixView a, StridedMatrix<double> b, MatrixView c,
                           bool lower_only);
void multiply_by_broadcast(ConstFloatMatrixView a, StridedMatrix<float> b, FloatMatrixView c,
                           bool lower_only);

// C += Aᵀ diag(weights) B, as dot products of columns.
void multiply_by_dot_products(ConstMatrixView a, std::span<const double> weights, ConstMatrixView b,
                              MatrixView c, bool lower_only);
void multiply_by_dot_products(ConstFloatMatrixView a, std::span<const float> weights,
                              ConstFloatMatrixView b, FloatMatrixView c, bool lower_only);

}  // namespace melon::common
