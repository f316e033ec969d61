#include <boost/test/unit_test.hpp>
#include <cmath>

#include "support/fitting.hpp"
#include "system/parallel.hpp"

using namespace melon::test;
using boost::test_tools::tolerance;

namespace {

constexpr auto unsmoothed_model = "{type: naive_bayes, alpha: 0}";

TestDataset load_watermelon_dataset() {
  return load_bundled_dataset("watermelon_3.csv",
                              {"色泽", "根蒂", "敲声", "纹理", "脐部", "触感", "密度", "含糖率"});
}

}  // namespace

BOOST_AUTO_TEST_SUITE(naive_bayes)

BOOST_AUTO_TEST_CASE(matches_textbook_probabilities) {
  const TestDataset sample = load_watermelon_dataset();
  BOOST_REQUIRE(sample.class_names[0] == "是");
  BOOST_TEST(std::abs(FittedTestModel(unsmoothed_model, sample).predict(sample).get_score(0, 0) -
                      0.998692) < 5e-7);
  BOOST_TEST(std::abs(FittedTestModel("naive_bayes", sample).predict(sample).get_score(0, 0) -
                      0.996996) < 5e-7);
}

BOOST_AUTO_TEST_CASE(equal_variances_give_the_logistic_curve_at_any_offset_and_scale) {
  // Means 1 and 5 and variance 2: the log odds at x are 2x - 6.
  for (const auto& [offset, scale] : {std::pair{0.0, 1.0}, {1.7e9, 1}, {0, 1e-200}, {0, 1e200}}) {
    Matrix x{{0}, {2}, {4}, {6}};
    for (auto& row : x) row[0] = offset + scale * row[0];
    const TestDataset sample = make_classification_dataset(x, {0, 0, 1, 1});
    BOOST_TEST(FittedTestModel("naive_bayes", sample).predict(sample).get_score(2, 1) ==
                   1 / (1 + std::exp(-2)),
               tolerance(1e-8));
  }
}

BOOST_AUTO_TEST_CASE(integer_weights_equal_repeated_rows) {
  TestDataset weighted = load_watermelon_dataset();
  const TestDataset repeated =
      weighted.select_subset({0, 0, 0, 2, 3, 4, 5, 6, 7, 8, 8, 10, 11, 12, 13, 14, 15});
  weighted.weights = {3, 0, 1, 1, 1, 1, 1, 1, 2, 0, 1, 1, 1, 1, 1, 1, 0};
  BOOST_TEST(FittedTestModel("naive_bayes", weighted).predict(weighted).scores ==
                 FittedTestModel("naive_bayes", repeated).predict(weighted).scores,
             tolerance(1e-9) << boost::test_tools::per_element());
}

BOOST_AUTO_TEST_CASE(missing_unseen_and_constant_values_predict_the_prior) {
  const std::vector<size_t> category_counts{0, 3, 0};
  const FittedTestModel fitted(
      "naive_bayes",
      make_classification_dataset({{1, 0, 7}, {2, 0, 7}, {NAN, 1, 7}}, {0, 0, 1}, category_counts));
  const PredictionResult predicted = fitted.predict(
      make_classification_dataset({{NAN, NAN, 9}, {NAN, 2, 7}}, {0, 1}, category_counts));
  BOOST_TEST(predicted.get_score(0, 0) == 0.6, tolerance(1e-12));
  BOOST_TEST(predicted.get_score(1, 0) == 0.6, tolerance(1e-12));
}

BOOST_AUTO_TEST_CASE(zero_likelihood_in_all_classes_gives_valid_probabilities) {
  const FittedTestModel fitted(unsmoothed_model,
                               make_classification_dataset({{0, 0}, {1, 1}}, {0, 1}, {2, 2}));
  BOOST_TEST(fitted.predict(make_classification_dataset({{0, 1}}, {1}, {2, 2})).get_score(0, 1) ==
             0.5);
}

BOOST_AUTO_TEST_CASE(zero_variance_penalty_is_independent_of_feature_frequency) {
  // Feature 0 is rare and always 0 in class 0. Features 1 and 2 are frequent and always 0 in class
  // 1.
  Matrix x;
  std::vector<double> y;
  for (int i = 0; i < 20; ++i) {
    x.push_back({0, i < 10 ? 1.0 : 0, i < 10 ? 0 : 1.0});
    x.push_back({i == 0 ? 1.0 : 0, 0, 0});
    y.insert(y.end(), {0, 1});
  }
  const FittedTestModel fitted("naive_bayes", make_classification_dataset(x, y));
  BOOST_TEST(fitted.predict(make_classification_dataset({{1, 1, 1}}, {1})).values[0] == 0);
}

BOOST_AUTO_TEST_CASE(absent_class_has_zero_probability_for_extreme_values) {
  const FittedTestModel fitted("naive_bayes",
                               make_classification_dataset({{0}, {0}, {1}, {1}}, {1, 1, 2, 2}));
  const PredictionResult predicted =
      fitted.predict(make_classification_dataset({{0}, {1}, {1e300}}, {0, 0, 0}));
  BOOST_TEST(predicted.values[0] == 1);
  BOOST_TEST(predicted.values[1] == 2);
  for (size_t i = 0; i < 3; ++i) BOOST_TEST(predicted.get_score(i, 0) == 0);
}

BOOST_AUTO_TEST_CASE(predictions_are_independent_of_thread_count_reload_and_batch_size) {
  const TestDataset sample = make_blobs(5000, 30, 3, 0.3);
  PredictionResult expected;
  melon::core::run_with_threads(
      1, [&] { expected = FittedTestModel("naive_bayes", sample).predict(sample); });
  melon::core::run_with_threads(8, [&] {
    const FittedTestModel fitted = FittedTestModel("naive_bayes", sample).save_and_reload();
    BOOST_TEST((fitted.predict(sample) == expected));
    BOOST_TEST(fitted.predict(sample.select_subset({777})).get_score(0, 1) ==
               expected.get_score(777, 1));
  });
}

BOOST_AUTO_TEST_SUITE_END()
