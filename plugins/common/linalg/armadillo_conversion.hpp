// Conversions between Matrix and arma::mat. Include this only from .cpp files: <armadillo> takes
// seconds to compile, and a plugin that calls BLAS or LAPACK through it loads OpenBLAS.
#pragma once

#include <melon/matrix.hpp>

#include "common/linalg/matrix.hpp"

namespace melon::common {

// Uses the memory of `matrix`, which must outlive the result.
inline arma::mat to_armadillo_view(Matrix& matrix) {
  return view(matrix.get_elements().data(), matrix.get_row_count(), matrix.get_column_count());
}

inline arma::mat copy_to_armadillo(const Matrix& matrix) {
  return {matrix.get_elements().data(), matrix.get_row_count(), matrix.get_column_count()};
}

inline ConstMatrixView to_matrix_view(const arma::mat& matrix) {
  return {matrix.memptr(), matrix.n_rows, matrix.n_cols};
}

inline Matrix copy_from_armadillo(const arma::mat& matrix) {
  return Matrix::make_copy(to_matrix_view(matrix));
}

}  // namespace melon::common
