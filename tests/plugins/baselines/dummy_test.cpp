#include <boost/test/unit_test.hpp>

#include "support/fitting.hpp"

using namespace melon::test;

BOOST_AUTO_TEST_SUITE(dummy)

BOOST_AUTO_TEST_CASE(predicts_weighted_majority_class_and_class_priors) {
  TestDataset sample = make_classification_dataset({{0}, {0}, {0}}, {0, 0, 1});
  sample.weights = {1, 1, 6};
  const PredictionResult predicted =
      FittedTestModel("dummy", sample).save_and_reload().predict(sample);
  BOOST_TEST(predicted.values[0] == 1);
  BOOST_TEST(predicted.get_score(2, 1) == 0.75);
}

BOOST_AUTO_TEST_CASE(ties_go_to_lowest_class_index) {
  const TestDataset sample = make_classification_dataset({{0}, {0}, {0}}, {1, 0, 1});
  BOOST_TEST(
      FittedTestModel("{type: dummy, class_weight: balanced}", sample).predict(sample).values[0] ==
      0);
}

BOOST_AUTO_TEST_CASE(predicts_the_mean) {
  const TestDataset sample = make_regression_dataset({{0}, {0}}, {1, 4});
  BOOST_TEST(FittedTestModel("dummy", sample).predict(sample).values[1] == 2.5);
}

BOOST_AUTO_TEST_SUITE_END()
