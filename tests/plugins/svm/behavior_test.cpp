// Edge cases, probability outputs, and invariance of the results.
#include <boost/test/unit_test.hpp>

#include "plugins/svm/model_outputs.hpp"
#include "plugins/svm/reference_cases.hpp"
#include "system/parallel.hpp"
#include "table/table_cache.hpp"

using namespace melon::test;

namespace {

std::string fit_and_serialize(const std::string& model, const TestDataset& dataset,
                              size_t thread_count = 1) {
  std::string bytes;
  melon::core::run_with_threads(thread_count, [&] {
    const FittedTestModel fitted(model, dataset);
    bytes = fitted.get_model().save(fitted.make_call_context());
  });
  return bytes;
}

bool has_convergence_warning(const FittedTestModel& fitted) {
  const auto& warnings = fitted.get_training_log().warnings;
  return !warnings.empty() && contains_text(*warnings.begin(), "max_iter");
}

}  // namespace

BOOST_AUTO_TEST_SUITE(svm_behavior)

BOOST_AUTO_TEST_CASE(model_is_independent_of_cache_size_and_thread_count) {
  for (const size_t class_count : {2, 4}) {
    const TestDataset dataset = make_blobs(1500, 130, class_count, 0.15);
    const std::string expected = fit_and_serialize("{type: svm, C: 3, cache_mb: 0}", dataset);
    BOOST_TEST((fit_and_serialize("{type: svm, C: 3}", dataset) == expected));
    BOOST_TEST((fit_and_serialize("{type: svm, C: 3, cache_mb: 2}", dataset, 8) == expected));
    BOOST_TEST((fit_and_serialize("{type: svm, C: 3, cache_mb: 4}", dataset) == expected));
    dataset.table->mark_reused();
    BOOST_TEST((fit_and_serialize("{type: svm, C: 3}", dataset, 8) == expected));
    BOOST_TEST(dataset.get_table_view().abi().cache->entries.size() == 1);
    BOOST_TEST((fit_and_serialize("{type: svm, C: 3}", dataset) == expected));
  }
}

BOOST_AUTO_TEST_CASE(distance_cache_is_shared_across_weights_and_gamma) {
  TestDataset dataset = make_blobs(200, 130, 2, 0.15);
  dataset.table->mark_reused();
  fit_and_serialize("{type: svm, gamma: 0.01}", dataset);
  assign_weights_and_repeat_rows(dataset);
  BOOST_TEST((fit_and_serialize("svm", dataset) ==
              fit_and_serialize("{type: svm, cache_mb: 0}", dataset)));
  BOOST_TEST(dataset.get_table_view().abi().cache->entries.size() == 1);
}

BOOST_AUTO_TEST_CASE(predictions_are_independent_of_reload_and_batch_size) {
  const TestDataset dataset = make_blobs(150, 3, 5, 2);
  for (const std::string kernel : {"rbf", "linear", "poly", "sigmoid", "laplace"}) {
    const FittedTestModel fitted("{type: svm, kernel: " + kernel + "}", dataset);
    const PredictionResult all = fitted.predict(dataset);
    BOOST_TEST((fitted.save_and_reload().predict(dataset) == all));
    BOOST_TEST(fitted.save_and_reload().describe() == fitted.describe());
    const PredictionResult single_row = fitted.predict(dataset.select_subset({77}));
    for (size_t k = 0; k < 5; ++k) BOOST_TEST(single_row.get_score(0, k) == all.get_score(77, k));
  }
}

BOOST_AUTO_TEST_CASE(integer_weights_equal_repeated_rows) {
  for (const std::string model : {"svm", "{type: svm, probability: true}"}) {
    TestDataset dataset = make_blobs(200, 3, 2, 1);
    const TestDataset repeated = assign_weights_and_repeat_rows(dataset);
    BOOST_TEST(compute_max_difference(FittedTestModel(model, dataset).predict(dataset).scores,
                                      FittedTestModel(model, repeated).predict(dataset).scores) <
               1e-9);
  }
}

BOOST_AUTO_TEST_CASE(zero_weight_class_preserves_other_labels) {
  TestDataset dataset =
      make_classification_dataset({{0}, {1}, {5}, {6}, {10}, {11}}, {0, 0, 1, 1, 2, 2});
  dataset.weights = {0, 0, 1, 1, 1, 1};
  for (const std::string model : {"svm", "{type: svm, probability: true}"}) {
    const PredictionResult predicted =
        FittedTestModel(model, dataset).predict(dataset.select_subset({2, 5}));
    BOOST_TEST(predicted.values == (std::vector<double>{1, 2}));
    BOOST_TEST(predicted.get_score(0, 0) < predicted.get_score(0, 2));
    if (model != "svm") BOOST_TEST(predicted.get_score(0, 0) == 0);
  }
}

BOOST_AUTO_TEST_CASE(rejects_single_class) {
  const TestDataset dataset = make_classification_dataset({{0}, {1}}, {1, 1});
  BOOST_TEST(contains_text(get_exception_message([&] { FittedTestModel("svm", dataset); }),
                           "only one class"));
}

BOOST_AUTO_TEST_CASE(decisions_are_invariant_to_offset_and_scale) {
  const TestDataset dataset =
      rescale_dataset(rescale_dataset(make_blobs(200, 3, 2, 1), 1, 1e12), 1, -1e12);
  const auto fit_and_compute_decisions = [](const std::string& kernel, const TestDataset& rows) {
    return compute_decision_values(FittedTestModel("{type: svm, kernel: " + kernel + "}", rows),
                                   rows);
  };
  for (const std::string kernel : {"rbf", "laplace", "linear"}) {
    BOOST_TEST_INFO_SCOPE(kernel);
    const std::vector<double> expected = fit_and_compute_decisions(kernel, dataset);
    BOOST_TEST(compute_max_difference(
                   fit_and_compute_decisions(kernel, rescale_dataset(dataset, 1, 1e12)), expected) <
               5e-3);
    if (kernel == "linear") continue;
    for (const double factor : {1e-200, 1e-12, 1e12, 1e200}) {
      BOOST_TEST(compute_max_difference(
                     fit_and_compute_decisions(kernel, rescale_dataset(dataset, factor, 0)),
                     expected) < 5e-3);
    }
  }
}

BOOST_AUTO_TEST_CASE(default_gamma_ignores_large_column_offset) {
  const TestDataset dataset = make_blobs(100, 3, 2, 3);
  for (double& cell : dataset.table->get_column(0)) cell += 1.7e9;
  BOOST_TEST(FittedTestModel("svm", dataset).compute_accuracy(dataset) > 0.95);
}

BOOST_AUTO_TEST_CASE(separates_close_rows_in_distant_clusters) {
  const TestDataset dataset = make_classification_dataset(
      {{0}, {1}, {1e9}, {1e9 + 1}, {2e9}, {2e9 + 1}}, {0, 1, 1, 0, 0, 1});
  BOOST_TEST(FittedTestModel("{type: svm, gamma: 1}", dataset).compute_accuracy(dataset) == 1);
}

BOOST_AUTO_TEST_CASE(target_offset_only_shifts_predictions) {
  const TestDataset dataset = make_regression_dataset({{0}, {1}, {2}}, {1e12, 1e12 + 1, 1e12 + 2});
  const FittedTestModel fitted("{type: svm, kernel: linear, C: 100, epsilon: 0}", dataset);
  BOOST_TEST(compute_max_difference(fitted.predict(dataset).values, dataset.targets) < 1e-3);
}

BOOST_AUTO_TEST_CASE(handles_single_row_and_constant_columns) {
  const TestDataset single_row = make_regression_dataset({{3}}, {7});
  const TestDataset constant = make_classification_dataset({{2, 2}, {2, 2}, {2, 2}}, {0, 1, 1});
  for (const std::string model : {"svm", "{type: svm, kernel: linear}"}) {
    BOOST_TEST(FittedTestModel(model, single_row).save_and_reload().predict(single_row).values[0] ==
               7);
    BOOST_TEST(FittedTestModel(model, constant).predict(constant).values[0] == 1);
  }
}

BOOST_AUTO_TEST_CASE(polynomial_kernel_terminates_quickly_on_conflicting_labels) {
  const TestDataset dataset =
      make_classification_dataset({{100}, {100}, {200}, {200}, {300}, {300}}, {0, 1, 0, 1, 0, 1});
  const FittedTestModel fitted("{type: svm, kernel: poly, gamma: 1, C: 1000}", dataset);
  BOOST_TEST(fitted.get_training_log().iteration_count.value_or(SIZE_MAX) < 10000);
  BOOST_TEST(fitted.compute_accuracy(dataset) == 0.5);
}

BOOST_AUTO_TEST_CASE(reports_non_convergence_and_overflow) {
  const TestDataset dataset = make_blobs(100, 2, 2, 0.3);
  const FittedTestModel iteration_limited("{type: svm, max_iter: 3}", dataset);
  BOOST_TEST(has_convergence_warning(iteration_limited));
  BOOST_TEST(iteration_limited.get_training_log().iteration_count.value_or(0) == 3);
  BOOST_TEST(has_convergence_warning(
      FittedTestModel("{type: svm, kernel: linear, C: 1e20, max_iter: 100000}", dataset)));
  const std::string overflowing_model = "{type: svm, kernel: poly, gamma: 1e10, degree: 100}";
  BOOST_TEST(contains_text(
      get_exception_message([&] { FittedTestModel(overflowing_model, dataset); }), "overflow"));
}

BOOST_AUTO_TEST_CASE(two_row_probabilities_increase_with_decision_value) {
  const FittedTestModel fitted("{type: svm, kernel: linear, probability: true}",
                               make_classification_dataset({{0}, {1}}, {0, 1}));
  const PredictionResult predicted =
      fitted.predict(make_classification_dataset({{0}, {0.5}, {1}}, {0, 0, 1}));
  // Platt's targets for one row of each class.
  BOOST_TEST(compute_max_difference(predicted.scores, {2. / 3, 0.5, 1. / 3, 1. / 3, 0.5, 2. / 3}) <
             1e-5);
}

BOOST_AUTO_TEST_CASE(probabilities_are_calibrated_on_new_rows) {
  for (const size_t class_count : {3, 5}) {
    const TestDataset all = make_blobs(3000, 4, class_count, 0.8);
    const TestDataset test = select_alternate_rows(all, 1);
    const FittedTestModel fitted("{type: svm, probability: true}", select_alternate_rows(all, 0));
    const PredictionResult predicted = fitted.save_and_reload().predict(test);
    double confidence = 0;
    for (size_t i = 0; i < test.size(); ++i) {
      double total = 0;
      for (size_t k = 0; k < class_count; ++k) total += predicted.get_score(i, k);
      BOOST_REQUIRE(std::abs(total - 1) < 1e-9);
      confidence += predicted.get_score(i, static_cast<size_t>(predicted.values[i]));
    }
    BOOST_TEST(std::abs(confidence / test.size() - fitted.compute_accuracy(test)) < 0.04);
  }
}

BOOST_AUTO_TEST_CASE(predicted_class_has_the_highest_score) {
  const TestDataset dataset = make_blobs(600, 2, 12, 0.5);
  const PredictionResult predicted = FittedTestModel("svm", dataset).predict(dataset);
  for (size_t i = 0; i < dataset.size(); ++i) {
    size_t best_class = 0;
    for (size_t k = 0; k < 12; ++k)
      best_class = predicted.get_score(i, k) > predicted.get_score(i, best_class) ? k : best_class;
    BOOST_REQUIRE(predicted.values[i] == best_class);
  }
}

BOOST_AUTO_TEST_SUITE_END()
