#include <boost/test/unit_test.hpp>
#include <numeric>
#include <set>

#include "plugins/trees/support.hpp"
#include "system/parallel.hpp"

using namespace melon::test;

namespace {

// Returns two datasets from the same distribution.
std::pair<TestDataset, TestDataset> make_train_test_datasets(MixedDatasetOptions options) {
  TestDataset train = make_mixed_dataset(options);
  ++options.seed;
  return {std::move(train), make_mixed_dataset(options)};
}

double compute_r2(const FittedTestModel& fitted, const TestDataset& dataset) {
  const std::vector<double>& y = dataset.targets;
  const std::vector<double> predicted = fitted.predict(dataset).values;
  const double mean = std::accumulate(y.begin(), y.end(), 0.0) / static_cast<double>(y.size());
  double residual_sum_of_squares = 0;
  double total_sum_of_squares = 0;
  for (size_t i = 0; i < y.size(); ++i) {
    residual_sum_of_squares += std::pow(y[i] - predicted[i], 2);
    total_sum_of_squares += std::pow(y[i] - mean, 2);
  }
  return 1 - residual_sum_of_squares / total_sum_of_squares;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(random_forest)

BOOST_AUTO_TEST_CASE(classifier_outperforms_one_tree_and_estimates_out_of_bag_accuracy) {
  const auto [train, test] = make_train_test_datasets(
      {.row_count = 2000, .class_count = 3, .missing_fraction = 0.05, .category_counts = {10}});
  const FittedTestModel forest = FittedTestModel("random_forest", train).save_and_reload();
  BOOST_TEST(forest.compute_accuracy(test) >
             FittedTestModel(make_tree_yaml(), train).compute_accuracy(test) + 0.04);
  BOOST_CHECK_SMALL(
      ParsedTreeDescription(forest).facts.at("out_of_bag_accuracy") - forest.compute_accuracy(test),
      0.04);
}

BOOST_AUTO_TEST_CASE(regressor_outperforms_one_tree_and_estimates_out_of_bag_r2) {
  const auto [train, test] =
      make_train_test_datasets({.row_count = 2000, .class_count = 0, .category_counts = {10}});
  const FittedTestModel forest = FittedTestModel("random_forest", train).save_and_reload();
  BOOST_TEST(compute_r2(forest, test) >
             compute_r2(FittedTestModel(make_tree_yaml(), train), test) + 0.04);
  BOOST_CHECK_SMALL(
      ParsedTreeDescription(forest).facts.at("out_of_bag_r2") - compute_r2(forest, test), 0.03);
}

// With few distinct values binning is exact, so the two models differ only in how they call
// grow_tree.
BOOST_AUTO_TEST_CASE(max_features_all_equals_bagging) {
  const TestDataset dataset = make_mixed_dataset(
      {.row_count = 250, .class_count = 4, .missing_fraction = 0.1, .has_weights = true});
  const FittedTestModel forest("{type: random_forest, n_estimators: 10, max_features: all}",
                               dataset);
  BOOST_CHECK(forest.predict(dataset) == FittedTestModel("bagging", dataset).predict(dataset));
}

BOOST_AUTO_TEST_CASE(samples_columns_at_every_node) {
  const FittedTestModel forest("{type: random_forest, n_estimators: 1, max_features: 1}",
                               make_mixed_dataset({}));
  // If the column were sampled once per tree, only one importance would be positive.
  const std::vector<double> importances = ParsedTreeDescription(forest).importances;
  BOOST_REQUIRE(importances.size() == 5);
  for (const double importance : importances) BOOST_TEST(importance > 0);
}

BOOST_AUTO_TEST_CASE(finds_the_only_non_constant_column) {
  Matrix x(40, std::vector<double>(100));
  std::vector<double> labels(x.size());
  for (size_t i = 0; i < x.size(); ++i) labels[i] = x[i][63] = static_cast<double>(i % 2);
  const TestDataset dataset = make_classification_dataset(x, labels);
  const FittedTestModel forest("random_forest", dataset);
  BOOST_TEST(forest.predict(dataset).get_score(1, 1) == 1);
  BOOST_TEST(ParsedTreeDescription(forest).importances.at(63) == 1);
}

BOOST_AUTO_TEST_CASE(each_stage_equals_a_forest_of_that_size) {
  const TestDataset dataset = make_mixed_dataset({.class_count = 3});
  const FittedTestModel forest("{type: random_forest, n_estimators: 4, max_depth: 4}", dataset);
  PredictionResult staged = forest.predict(dataset);
  size_t stage_count = 0;
  const auto check_stage = [&](size_t tree_count) {
    const std::string yaml =
        "{type: random_forest, max_depth: 4, n_estimators: " + std::to_string(tree_count) + "}";
    BOOST_CHECK(staged == FittedTestModel(yaml, dataset).predict(dataset));
    ++stage_count;
  };
  forest.get_model().predict_stages(dataset.get_table_view(), {staged.values, staged.scores},
                                    check_stage, forest.make_call_context());
  BOOST_TEST(stage_count == 4);
}

BOOST_AUTO_TEST_CASE(single_row_prediction_equals_batch_prediction) {
  const TestDataset dataset = make_mixed_dataset(
      {.row_count = 5000, .class_count = 0, .missing_fraction = 0.1, .category_counts = {70}});
  const FittedTestModel forest("{type: random_forest, n_estimators: 5}", dataset);
  const PredictionResult batch_predictions = forest.predict(dataset);
  for (const melon::core::RowIndex row : {0, 1023, 1024, 4096, 4999})
    BOOST_TEST(forest.predict(dataset.select_subset({row})).values[0] ==
               batch_predictions.values[row]);
}

BOOST_AUTO_TEST_CASE(depends_on_seed_but_not_on_thread_count) {
  const TestDataset dataset = make_mixed_dataset(
      {.row_count = 1000, .class_count = 3, .has_weights = true, .category_counts = {12}});
  const auto fit_and_serialize = [&](uint64_t seed) {
    const FittedTestModel forest("{type: random_forest, n_estimators: 20}", dataset,
                                 {.seed = seed});
    return std::pair(forest.get_model().save(forest.make_call_context()),
                     forest.predict(dataset).scores);
  };
  std::set<decltype(fit_and_serialize(0))> results;
  for (const size_t thread_count : {1, 2, 8})
    melon::core::run_with_threads(thread_count, [&] { results.insert(fit_and_serialize(0)); });
  BOOST_TEST(results.size() == 1);
  BOOST_TEST(!results.contains(fit_and_serialize(1)));
}

BOOST_AUTO_TEST_SUITE_END()
