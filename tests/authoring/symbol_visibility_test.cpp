#include <boost/test/unit_test.hpp>

#include "support/fitting.hpp"

using namespace melon::test;

BOOST_AUTO_TEST_CASE(plugins_with_the_same_class_name_do_not_share_symbols) {
  const TestDataset dataset = make_regression_dataset({{0}}, {0});
  BOOST_TEST(FittedTestModel("constant_1", dataset).predict(dataset).values[0] == 1);
  BOOST_TEST(FittedTestModel("constant_2", dataset).predict(dataset).values[0] == 2);
}
