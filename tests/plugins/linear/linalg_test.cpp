// Compares the vectorized matrix products and the decompositions with scalar reference loops.
#include <boost/test/unit_test.hpp>
#include <numeric>

#include "common/linalg/cholesky.hpp"
#include "common/linalg/losses.hpp"
#include "common/linalg/matrix_products.hpp"
#include "common/linalg/vector_operations.hpp"
#include "pca/lanczos.hpp"
#include "support/fitting.hpp"

using namespace melon::common;
using namespace melon::pca;

namespace {

struct LinalgFixture {
  melon::core::PluginContext plugin{{&melon::test::get_test_registry()},
                                    melon::test::get_test_registry().load_plugin("dummy")};
  melon::Context context{plugin};
  melon::Random random{7};

  Matrix make_random_matrix(size_t row_count, size_t column_count) {
    Matrix matrix(row_count, column_count);
    for (double& element : matrix.get_elements()) element = random.uniform() - 0.5;
    return matrix;
  }

  // The operator's approximate products use single precision.
  LinearOperator make_linear_operator(const Matrix& a) const {
    const auto multiply_approximate = [this, float_a = FloatMatrix::make_copy(a.get_view())](
                                          ConstMatrixView b,
                                          double /*remaining_product_estimate*/) {
      FloatMatrix product(b.row_count, b.column_count);
      add_product(context, float_a, FloatMatrix::make_copy(b), product);
      return Matrix::make_copy(product.get_view());
    };
    const auto multiply_exact = [this, &a](ConstMatrixView b) {
      Matrix product(b.row_count, b.column_count);
      add_product(context, a, b, product);
      return product;
    };
    return {multiply_approximate, multiply_exact};
  }
};

Matrix transpose_matrix(const Matrix& a) {
  Matrix result(a.get_column_count(), a.get_row_count());
  for (size_t j = 0; j < a.get_column_count(); ++j) {
    for (size_t i = 0; i < a.get_row_count(); ++i) result(j, i) = a(i, j);
  }
  return result;
}

Matrix add_reference_product(Matrix c, const Matrix& a, const Matrix& b) {
  const size_t row_count = a.get_row_count();
  for (size_t j = 0; j < b.get_column_count(); ++j) {
    for (size_t k = 0; k < a.get_column_count(); ++k) {
      const double factor = b(k, j);
      const double* source = a.get_column(k).data();
      double* destination = c.get_column(j).data();
      for (size_t i = 0; i < row_count; ++i) destination[i] += source[i] * factor;
    }
  }
  return c;
}

double compute_mean_difference(const Matrix& a, const Matrix& b) {
  double sum = 0;
  for (size_t i = 0; i < a.get_elements().size(); ++i)
    sum += std::abs(a.get_elements()[i] - b.get_elements()[i]);
  return sum / static_cast<double>(a.get_elements().size());
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(linalg, LinalgFixture)

BOOST_AUTO_TEST_CASE(products_match_reference_at_tile_boundaries) {
  for (const auto [row_count, depth, column_count] : std::vector<std::array<size_t, 3>>{
           {1, 1, 1}, {7, 3, 5}, {8, 8, 2}, {45, 13, 9}, {33, 261, 27}, {139, 131, 127}}) {
    const Matrix a = make_random_matrix(row_count, depth);
    Matrix b = make_random_matrix(depth, column_count);
    const Matrix initial_c = make_random_matrix(row_count, column_count);
    std::vector<Matrix> results(3, initial_c);
    add_product(context, a, b, results[0]);
    add_outer_product(context, a, transpose_matrix(b), results[1]);
    const Matrix expected = add_reference_product(initial_c, a, b);
    for (double& element : b.get_elements()) element /= 4;
    add_inner_product(context, transpose_matrix(a), std::vector(depth, 4.0), b, results[2]);
    for (const Matrix& result : results)
      BOOST_TEST(compute_mean_difference(result, expected) < 1e-14);
  }
}

BOOST_AUTO_TEST_CASE(symmetric_products_fill_lower_triangle) {
  for (const size_t dimension : {1, 6, 51, 181, 403}) {
    const Matrix a = make_random_matrix(dimension, 19);
    const Matrix weights = make_random_matrix(19, 1);
    Matrix weighted = a;
    for (size_t i = 0; i < a.get_elements().size(); ++i)
      weighted.get_elements()[i] *= weights(i / dimension, 0);
    std::vector<Matrix> results(2, Matrix(dimension, dimension));
    add_gram_matrix(context, transpose_matrix(a), weights.get_elements(), results[0]);
    add_outer_product_lower(context, weighted, a, results[1]);
    const Matrix expected =
        add_reference_product(Matrix(dimension, dimension), weighted, transpose_matrix(a));
    for (Matrix& result : results) {
      mirror_lower_triangle(result);
      BOOST_TEST(compute_mean_difference(result, expected) < 1e-14);
    }
  }
}

BOOST_AUTO_TEST_CASE(cholesky_detects_rank_and_solves_system) {
  for (const auto [dimension, rank] :
       std::vector<std::array<size_t, 2>>{{5, 5}, {9, 4}, {120, 101}}) {
    const Matrix generator = make_random_matrix(dimension, rank);
    const Matrix a =
        add_reference_product(Matrix(dimension, dimension), generator, transpose_matrix(generator));
    const Cholesky factor(context, a, 1e-11);
    BOOST_TEST_REQUIRE(factor.get_rank() == rank);
    const Matrix b =
        add_reference_product(Matrix(dimension, 1), a, make_random_matrix(dimension, 1));
    Matrix x = b;
    factor.solve(x.get_elements());
    BOOST_TEST(compute_mean_difference(add_reference_product(Matrix(dimension, 1), a, x), b) <
               1e-11);
    x = b;
    FloatCholesky(factor).solve(x.get_elements());
    BOOST_TEST(compute_mean_difference(add_reference_product(Matrix(dimension, 1), a, x), b) <
               1e-4);
  }
}

BOOST_AUTO_TEST_CASE(leading_eigenpairs_are_found_for_separated_and_clustered_spectra) {
  constexpr size_t dimension = 240;
  for (const double decay : {0.6, 0.99, 0.9999}) {
    // A diagonal matrix transformed by the Householder reflection I − 2 u uᵀ, with every
    // u_i = 1 / √dimension.
    Matrix a(dimension, dimension);
    std::vector<double> values(dimension);
    for (size_t k = 0; k < dimension; ++k) values[k] = std::pow(decay, k);
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / dimension;
    for (size_t j = 0; j < dimension; ++j) {
      for (size_t i = j; i < dimension; ++i)
        a(i, j) = (4 * mean - 2 * (values[i] + values[j])) / dimension;
      a(j, j) += values[j];
    }
    const Eigenpairs decomposed = compute_largest_eigenpairs(context, a, 3);
    mirror_lower_triangle(a);
    const std::optional<Eigenpairs> iterated =
        compute_lanczos_eigenpairs(context, dimension, 3, make_linear_operator(a));
    BOOST_TEST((iterated || decay > 0.999));
    for (const Eigenpairs& pairs : {decomposed, iterated.value_or(decomposed)}) {
      for (size_t k = 0; k < 3; ++k) {
        BOOST_TEST(std::abs(pairs.values[k] - values[k]) < 1e-12);
        BOOST_TEST(std::abs(std::abs(pairs.vectors(k, k)) - (1 - 2.0 / dimension)) < 1e-9);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(lanczos_finds_repeated_and_zero_eigenvalues) {
  constexpr size_t dimension = 100;
  for (const std::vector<double>& values :
       {std::vector<double>{5, 5, 5, 2}, {3, 0, 0, 0}, {0, 0, 0, 0}}) {
    Matrix a(dimension, dimension);
    for (size_t k = 0; k < values.size(); ++k) a(k, k) = values[k];
    const Eigenpairs pairs =
        compute_lanczos_eigenpairs(context, dimension, 4, make_linear_operator(a))
            .value_or(Eigenpairs{});
    BOOST_REQUIRE(pairs.values.size() == 4U);
    for (size_t k = 0; k < 4; ++k) {
      BOOST_TEST(std::abs(pairs.values[k] - values[k]) < 1e-12);
      for (size_t l = 0; l <= k; ++l) {
        BOOST_TEST(std::abs(dot(pairs.vectors.get_column(k), pairs.vectors.get_column(l)) -
                            (k == l ? 1 : 0)) < 1e-12);
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(log_loss_keeps_relative_accuracy_near_zero) {
  const std::vector<double> one{1};
  for (const size_t column_count : {1, 2}) {
    Matrix scores(1, column_count);
    scores(0, column_count - 1) = 100;
    BOOST_TEST(std::abs(compute_log_loss(scores, one, one) / std::exp(-100) - 1) < 1e-12);
    BOOST_TEST(std::abs(scores(0, column_count - 1) / std::exp(-100) + 1) < 1e-12);
  }
}

BOOST_AUTO_TEST_SUITE_END()
