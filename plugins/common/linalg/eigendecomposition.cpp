#include "common/linalg/eigendecomposition.hpp"

#include <ranges>

#include "common/linalg/armadillo_conversion.hpp"
#include "common/linalg/matrix_products.hpp"

namespace melon::common {

Eigenpairs compute_largest_eigenpairs(Context context, Matrix symmetric, size_t eigenpair_count) {
  const size_t dimension = symmetric.get_row_count();
  if (eigenpair_count == 0) return {{}, Matrix(dimension, 0)};
  context.check_memory(24.0 * dimension * dimension, "the eigendecomposition");
  mirror_lower_triangle(symmetric);
  arma::vec values;  // in ascending order
  arma::mat vectors;
  if (!arma::eig_sym(values, vectors, to_armadillo_view(symmetric))) {
    throw Error("the eigendecomposition failed; add zscore to preprocess");
  }
  arma::vec largest_values = arma::reverse(values.tail(eigenpair_count));
  largest_values.clamp(0, arma::datum::inf);
  return {std::ranges::to<std::vector>(largest_values),
          copy_from_armadillo(arma::fliplr(vectors.tail_cols(eigenpair_count)))};
}

Eigenpairs compute_largest_eigenpairs_by_svd(Context context, Matrix z, size_t eigenpair_count) {
  if (eigenpair_count == 0) return {{}, Matrix(z.get_column_count(), 0)};
  context.check_memory(24.0 * z.get_row_count() * z.get_column_count(),
                       "the singular value decomposition");
  const arma::mat z_view = to_armadillo_view(z);
  // LAPACK keeps small columns accurate only if the columns are sorted by descending magnitude.
  const arma::uvec column_order = arma::stable_sort_index(arma::max(arma::abs(z_view)), "descend");
  arma::mat left_vectors;
  arma::vec singular_values;
  arma::mat right_vectors;
  if (!arma::svd_econ(left_vectors, singular_values, right_vectors, z_view.cols(column_order),
                      "right", "std")) {
    throw Error("the singular value decomposition failed; add zscore to preprocess");
  }
  arma::mat vectors(z_view.n_cols, eigenpair_count);
  vectors.rows(column_order) = right_vectors.head_cols(eigenpair_count);
  const arma::vec values = arma::square(singular_values.head(eigenpair_count));
  return {std::ranges::to<std::vector>(values), copy_from_armadillo(vectors)};
}

}  // namespace melon::common
