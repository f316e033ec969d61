#include "helpers.hpp"

using namespace melon::test;

BOOST_AUTO_TEST_SUITE(linear_regression)

BOOST_AUTO_TEST_CASE(weights_match_scikit_learn) {
  const TestDataset concrete = load_bundled_dataset("concrete.csv");
  BOOST_TEST(compute_max_difference(
                 flatten_rows(get_weights(FittedTestModel("linear_regression", concrete))),
                 load_reference_values("least_squares/raw/concrete")) < 1e-7);
  const FittedTestModel ridge("{type: linear_regression, reg_lambda: 50}", concrete);
  BOOST_TEST(compute_max_difference(flatten_rows(get_weights(ridge)),
                                    load_reference_values("ridge/raw/concrete")) < 1e-7);
}

BOOST_AUTO_TEST_CASE(columns_differing_by_an_offset_get_equal_weights) {
  Matrix x;
  for (const double celsius : {0.1, 0.2, 0.3, 0.4, 0.5}) x.push_back({celsius, celsius + 273.15});
  const TestDataset sample = make_regression_dataset(x, {1, 3, 2, 5, 4});
  const FittedTestModel fitted("linear_regression", sample);
  BOOST_TEST(compute_max_difference(fitted.predict(sample).values, {1.4, 2.2, 3.0, 3.8, 4.6}) <
             1e-9);
  const std::vector<double> weights = get_weights(fitted)[0];
  BOOST_TEST(compute_max_difference({weights[0], weights[1]}, {4, 4}) < 1e-9);
}

BOOST_AUTO_TEST_CASE(collinear_columns_get_minimum_norm_weights_with_a_small_scale_column) {
  // y = 5 a + 1e12 c, and the second column is 2 a. The minimum-norm solution of w0 + 2 w1 = 5 is
  // (1, 2).
  melon::Random random(3);
  Matrix x;
  std::vector<double> y;
  for (size_t i = 0; i < 30; ++i) {
    const double a = random.normal();
    const double c = random.normal();
    x.push_back({a, 2 * a, 1e-12 * c, 7});
    y.push_back(5 * a + c);
  }
  const std::vector<double> w =
      get_weights(FittedTestModel("linear_regression", make_regression_dataset(x, y)))[0];
  BOOST_TEST(compute_max_difference({w[0], w[1], w[2] * 1e-12, w[3]}, {1, 2, 1, 0}) < 1e-9);
}

BOOST_AUTO_TEST_CASE(high_degree_polynomial_interpolates_targets) {
  // The normal equations alone would have a condition number of about 1e17.
  constexpr size_t degree = 11;
  Matrix x(degree + 1);
  std::vector<double> y;
  for (size_t i = 0; i <= degree; ++i) {
    for (size_t p = 1; p <= degree; ++p) x[i].push_back(std::pow(1.0 * i / degree, p));
    y.push_back(i % 2 == 0 ? 1 : -1);
  }
  const TestDataset sample = make_regression_dataset(x, y);
  BOOST_TEST(compute_max_difference(
                 FittedTestModel("linear_regression", sample).predict(sample).values, y) < 1e-5);
}

BOOST_AUTO_TEST_CASE(underdetermined_system_gets_minimum_norm_solution) {
  // The centered rows are ±(1, 2, 0, 2) / 2, so the weights are a multiple of that vector.
  const TestDataset two_rows = make_regression_dataset({{0, 0, 5, 0}, {1, 2, 5, 2}}, {1, 10});
  BOOST_TEST(compute_max_difference(get_weights(FittedTestModel("linear_regression", two_rows))[0],
                                    {1, 2, 0, 2, 1}) < 1e-12);

  const TestDataset wide =
      rescale_columns(to_regression_dataset(make_blobs(20, 90, 2, 0)), {1e9, 1, 1e-9});
  BOOST_TEST(compute_max_difference(FittedTestModel("linear_regression", wide).predict(wide).values,
                                    wide.targets) < 1e-8);
}

BOOST_AUTO_TEST_CASE(gradient_is_zero_on_random_problems) {
  constexpr double lambda = 0.05;
  for (const size_t column_count : {1, 7, 70}) {
    const TestDataset sample = rescale_columns(
        to_regression_dataset(make_blobs(40, column_count, 2, 1, column_count)), {1, 30, 0.01});
    const auto w =
        get_weights(FittedTestModel("{type: linear_regression, reg_lambda: 0.05}", sample))[0];
    std::vector<double> gradient(column_count + 1);
    for (size_t i = 0; i < sample.size(); ++i) {
      const double error = (compute_score(w, sample, i) - sample.targets[i]) / 40;
      for (size_t j = 0; j < column_count; ++j)
        gradient[j] += error * sample.get_table_view()(i, j);
      gradient[column_count] += error;
    }
    for (size_t j = 0; j < column_count; ++j) gradient[j] += lambda * w[j];
    BOOST_TEST(compute_max_difference(gradient, std::vector<double>(column_count + 1)) < 1e-8);
  }
}

BOOST_AUTO_TEST_CASE(single_row_or_constant_target_gives_constant_prediction) {
  const TestDataset test_sample = make_regression_dataset({{9, 9}}, {0});
  for (const TestDataset& sample : {make_regression_dataset({{1, 2}}, {5}),
                                    make_regression_dataset({{1, 2}, {3, 1}}, {5, 5})}) {
    BOOST_TEST(FittedTestModel("linear_regression", sample).predict(test_sample).values[0] == 5);
  }
}

BOOST_AUTO_TEST_SUITE_END()
