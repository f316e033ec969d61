// Tests members that have preprocessing steps of their own.
#include <boost/test/unit_test.hpp>
#include <cmath>
#include <melon/random.hpp>

#include "support/fitting.hpp"
#include "support/program.hpp"
#include "system/parallel.hpp"

using namespace melon::test;

namespace {

// Column 0 separates the classes. Column 1 is noise on a scale 1000 times larger.
TestDataset make_unscaled_dataset(size_t class_count, uint64_t seed) {
  melon::Random random(seed);
  Matrix x;
  std::vector<double> labels;
  for (size_t i = 0; i < 150; ++i) {
    labels.push_back(static_cast<double>(i % class_count));
    x.push_back({labels.back() + 0.1 * random.normal(), 1000 * random.normal()});
  }
  return make_classification_dataset(x, labels);
}

// Runs `models` and returns the rows of predictions.csv of each, without the model name.
std::map<std::string, std::vector<CsvRecord>> run_models(const std::string& dataset_file,
                                                         const std::string& models) {
  const TemporaryDirectory directory;
  directory.write_file(
      "e.yaml",
      format_text(
          "dataset: {}\nmodels: [{}]\nsave: [predictions]\nevaluation: {{type: kfold, folds: 3}}\n",
          get_source_path("data/" + dataset_file).string(), models));
  const ProgramResult result =
      run_melon({"run", "e.yaml", "--out", "output", "--no-report"}, directory.get_path());
  BOOST_TEST_REQUIRE(result.exit_status == 0, result.standard_error);
  std::map<std::string, std::vector<CsvRecord>> predictions;
  for (CsvRecord& record : read_csv(directory / "output/predictions.csv")) {
    const std::string model = record.extract("model").mapped();
    predictions[model].push_back(record);
  }
  return predictions;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(member_pipeline)

BOOST_AUTO_TEST_CASE(every_wrapper_applies_the_steps_of_its_base) {
  for (const char* wrapper : {"bagging", "adaboost", "multiboost", "one_vs_rest"}) {
    for (const size_t class_count : {2, 3}) {
      BOOST_TEST_CONTEXT(wrapper << " with " << class_count << " classes") {
        const TestDataset training = make_unscaled_dataset(class_count, 1);
        const TestDataset test = make_unscaled_dataset(class_count, 2);
        const FittedTestModel scaled(
            format_text("{{type: {}, base: {{type: svm, preprocess: [zscore]}}}}", wrapper),
            training);
        BOOST_TEST(scaled.compute_accuracy(test) > 0.95);
        BOOST_TEST((scaled.save_and_reload().predict(test) == scaled.predict(test)));
      }
    }
  }
  // Without the step, the noise column dominates the kernel.
  BOOST_TEST(FittedTestModel("{type: bagging, base: svm}", make_unscaled_dataset(2, 1))
                 .compute_accuracy(make_unscaled_dataset(2, 2)) < 0.7);
}

// one_vs_rest gives each member all the training rows, so a step has the same input inside the
// member as before the wrapper. The datasets have numeric, categorical and missing values.
BOOST_AUTO_TEST_CASE(steps_inside_a_member_equal_the_same_steps_at_the_top_level) {
  for (const char* dataset_file : {"wine.csv", "votes.csv", "watermelon_3.csv"}) {
    const auto predictions = run_models(dataset_file,
                                        "{name: outside, type: one_vs_rest, base: knn, preprocess: "
                                        "[minmax, {type: pca, n_components: 3}]}, "
                                        "{name: inside, type: one_vs_rest, base: {type: knn, "
                                        "preprocess: [minmax, {type: pca, n_components: 3}]}}");
    BOOST_TEST(predictions.at("inside").size() >= 17U);
    BOOST_TEST((predictions.at("inside") == predictions.at("outside")), dataset_file);
  }
}

BOOST_AUTO_TEST_CASE(steps_are_fitted_on_the_weighted_rows_only) {
  TestDataset weighted = make_regression_dataset({{0}, {1}, {2}, {1000}}, {0, 1, 2, 0});
  weighted.weights = {1, 1, 1, 0};
  // clip takes no weights, so it sees the range 0 to 2 only if the host resamples its rows.
  const FittedTestModel fitted(
      "{type: shifted, base: {type: linear_regression, preprocess: [clip]}}", weighted);
  BOOST_TEST(fitted.predict(make_regression_dataset({{50}}, {0})).values.at(0) == 2.0,
             boost::test_tools::tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(member_imputes_values_that_are_missing_only_at_prediction) {
  const FittedTestModel fitted(
      "{type: shifted, base: {type: linear_regression, preprocess: [zscore]}}",
      make_regression_dataset({{0}, {1}, {5}}, {0, 10, 50}));
  BOOST_TEST(fitted.predict(make_regression_dataset({{NAN}}, {0})).values.at(0) == 20.0,
             boost::test_tools::tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(result_does_not_depend_on_the_thread_count) {
  const TestDataset training = make_blobs(200, 6, 3, 1);
  std::vector<std::string> saved_models;
  for (const size_t thread_count : {1, 8}) {
    melon::core::run_with_threads(thread_count, [&] {
      const FittedTestModel fitted(
          "{type: bagging, max_features: 4, base: {type: linear_svm, preprocess: [zscore, {type: "
          "pca, n_components: 2}]}}",
          training);
      saved_models.push_back(fitted.get_model().save(fitted.make_call_context()));
    });
  }
  BOOST_TEST((saved_models[0] == saved_models[1]));
}

BOOST_AUTO_TEST_CASE(supervised_step_in_a_member_finds_nothing_in_noise) {
  const FittedTestModel fitted("{type: bagging, base: {type: knn, preprocess: [lda]}}",
                               make_blobs(100, 40, 2, 0, 1));
  // The standard deviation of the accuracy on 2000 rows is 0.011.
  BOOST_TEST(std::abs(fitted.compute_accuracy(make_blobs(2000, 40, 2, 0, 2)) - 0.5) < 0.04);
}

BOOST_AUTO_TEST_CASE(truncated_member_is_rejected) {
  const FittedTestModel fitted(
      "{type: bagging, n_estimators: 1, base: {type: knn, preprocess: [zscore]}}",
      make_blobs(6, 2, 2, 1));
  const std::string bytes = fitted.get_model().save(fitted.make_call_context());
  for (size_t size = 0; size < bytes.size(); ++size) {
    BOOST_CHECK_THROW(melon::core::Model::load(std::string_view(bytes).substr(0, size),
                                               fitted.make_call_context()),
                      melon::Error);
  }
}

BOOST_AUTO_TEST_SUITE_END()
