// Computes a few eigenpairs of a large symmetric matrix using only products with that matrix.
#pragma once

#include <functional>

#include "common/linalg/eigendecomposition.hpp"

namespace melon::pca {

using namespace common;

// Computes A B, where B has few columns.
struct LinearOperator {
  // May have single-precision accuracy. `remaining_product_estimate` is the expected number of
  // further calls.
  std::function<Matrix(ConstMatrixView b, double remaining_product_estimate)> multiply_approximate;
  std::function<Matrix(ConstMatrixView b)> multiply_exact;
};

// The `eigenpair_count` largest eigenpairs of a positive semi-definite A. Returns nullopt if
// iterating would be slower than a full decomposition of A, or if the approximate products are too
// inaccurate to converge.
std::optional<Eigenpairs> compute_lanczos_eigenpairs(Context context, size_t dimension,
                                                     size_t eigenpair_count,
                                                     const LinearOperator& linear_operator);

}  // namespace melon::pca
