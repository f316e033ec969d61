#include <boost/test/unit_test.hpp>
#include <cmath>
#include <melon/random.hpp>
#include <numeric>

#include "plugins/ensembles/helpers.hpp"

using namespace melon::test;
using boost::test_tools::tolerance;

BOOST_AUTO_TEST_SUITE(bagging)

BOOST_AUTO_TEST_CASE(bootstrap_preserves_total_weight_and_omits_1_over_e_of_rows) {
  TestDataset dataset = make_blobs(4000, 1, 2, 1);
  for (const double weight : {1.0, 1e-3}) {
    dataset.weights.assign(dataset.size(), weight);
    const FittedTestModel fitted(
        "{type: bagging, n_estimators: 1, base: {type: decision_tree, max_depth: 1}}", dataset);
    BOOST_TEST(read_description_number(fitted, "weight") == 4000 * weight, tolerance(1e-9));
    BOOST_TEST(read_description_number(fitted, "out_of_bag_rows") == 4000 / std::exp(1),
               tolerance(0.05));
  }
}

BOOST_AUTO_TEST_CASE(integer_weights_equal_repeated_rows) {
  TestDataset weighted =
      make_regression_dataset({{0}, {0}, {0}, {0}, {0}}, {1, 10, 100, 1000, 10000});
  const TestDataset repeated = weighted.select_subset({1, 1, 1, 3});
  weighted.weights = {0, 3, 0, 1, 0};
  const std::string yaml = "{type: bagging, base: dummy, n_estimators: 30}";
  BOOST_TEST(FittedTestModel(yaml, weighted).predict(weighted).values[0] ==
                 FittedTestModel(yaml, repeated).predict(weighted).values[0],
             tolerance(1e-12));
}

BOOST_AUTO_TEST_CASE(out_of_bag_score_estimates_the_test_score) {
  const TestDataset all = make_blobs(3000, 4, 2, 0.5);
  std::vector<melon::core::RowIndex> rows(1500);
  std::ranges::iota(rows, 0);
  const TestDataset training = all.select_subset(rows);
  std::ranges::iota(rows, 1500);
  const FittedTestModel fitted("{type: bagging, n_estimators: 30}", training);
  BOOST_TEST(fitted.compute_accuracy(training) > 0.99);
  BOOST_TEST(read_description_number(fitted, "out_of_bag_accuracy") < 0.9);
  BOOST_TEST(std::abs(read_description_number(fitted, "out_of_bag_accuracy") -
                      fitted.compute_accuracy(all.select_subset(rows))) < 0.04);
}

BOOST_AUTO_TEST_CASE(averaging_outperforms_single_regression_tree) {
  auto make_dataset = [](uint64_t seed) {
    melon::Random random(seed);
    Matrix x;
    Vector y;
    for (size_t i = 0; i < 1500; ++i) {
      x.push_back({random.normal(), random.normal()});
      y.push_back(2 * std::sin(x[i][0]) + x[i][1] + 0.7 * random.normal());
    }
    return make_regression_dataset(x, y);
  };
  const TestDataset training = make_dataset(1);
  const TestDataset test = make_dataset(2);
  const FittedTestModel bagged("{type: bagging, n_estimators: 30}", training);
  const double error = compute_mean_squared_error(bagged, test);
  BOOST_TEST(error <
             0.8 * compute_mean_squared_error(FittedTestModel("decision_tree", training), test));
  const double r2 = 1 - error / compute_mean_squared_error(FittedTestModel("dummy", test), test);
  BOOST_TEST(std::abs(read_description_number(bagged, "out_of_bag_r2") - r2) < 0.06);
}

BOOST_AUTO_TEST_CASE(soft_voting_averages_probabilities_and_hard_voting_counts_labels) {
  Vector labels(100, 0);
  std::fill_n(labels.begin(), 20, 1);
  const TestDataset dataset = make_classification_dataset(Matrix(100, {0}), labels);
  const std::string yaml = "{type: bagging, base: dummy, n_estimators: 100, voting: ";
  BOOST_TEST(FittedTestModel(yaml + "soft}", dataset).predict(dataset).get_score(0, 1) == 0.2,
             tolerance(0.1));
  BOOST_TEST(FittedTestModel(yaml + "hard}", dataset).predict(dataset).get_score(0, 1) == 0);
}

BOOST_AUTO_TEST_CASE(member_uses_only_its_sampled_columns) {
  // One of the four columns determines the class, so a member predicts probability 1 or about 0.5.
  Matrix x;
  Vector labels;
  for (size_t i = 0; i < 40; ++i) {
    labels.push_back(static_cast<double>(i % 2));
    x.push_back({0, 0, labels.back(), 0});
  }
  const TestDataset dataset = make_classification_dataset(x, labels);
  for (const std::string max_features : {"2", "0.5", "sqrt"}) {
    const FittedTestModel fitted(
        "{type: bagging, n_estimators: 200, max_features: " + max_features + "}", dataset);
    BOOST_TEST(fitted.save_and_reload().predict(dataset).get_score(1, 1) == 0.75, tolerance(0.07));
  }
}

BOOST_AUTO_TEST_CASE(one_row_has_no_out_of_bag_score) {
  const TestDataset dataset = make_regression_dataset({{1}}, {7});
  const FittedTestModel fitted("bagging", dataset);
  BOOST_TEST(fitted.predict(dataset).values[0] == 7);
  BOOST_TEST(!contains_text(fitted.describe(), "out_of_bag"));
}

BOOST_AUTO_TEST_SUITE_END()
