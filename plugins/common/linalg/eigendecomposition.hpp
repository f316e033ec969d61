// Symmetric eigendecomposition. A plugin that uses this module loads LAPACK.
#pragma once

#include <melon/context.hpp>

#include "common/linalg/matrix.hpp"

namespace melon::common {

struct Eigenpairs {
  std::vector<double> values;  // in descending order
  Matrix vectors;              // one unit-length column per eigenvalue
};

// The `eigenpair_count` largest eigenpairs of a positive semi-definite matrix. Only the lower
// triangle of `symmetric` is read.
Eigenpairs compute_largest_eigenpairs(Context context, Matrix symmetric, size_t eigenpair_count);

// The `eigenpair_count` largest eigenpairs of ZᵀZ, from the SVD of Z. This is several times slower
// than forming ZᵀZ, but small eigenvalues stay accurate when column scales differ by many orders of
// magnitude.
Eigenpairs compute_largest_eigenpairs_by_svd(Context context, Matrix z, size_t eigenpair_count);

}  // namespace melon::common
