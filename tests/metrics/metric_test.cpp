// Checks the table of metric descriptors.
#include "metrics/metric.hpp"

#include <boost/test/unit_test.hpp>
#include <cmath>

using namespace melon::core;

BOOST_AUTO_TEST_SUITE(metric_descriptors)

BOOST_AUTO_TEST_CASE(storage_indices_equal_those_of_run_directory_format_1) {
  size_t expected_index = 0;
  for (const char* name :
       {"accuracy", "error", "balanced_accuracy", "precision", "recall", "f1", "mcc", "kappa",
        "auc", "average_precision", "log_loss", "rmse", "mse", "mae", "r2"}) {
    BOOST_TEST(get_metric(name).get_storage_index() == expected_index++, name);
  }
}

BOOST_AUTO_TEST_CASE(each_metric_has_the_functions_that_its_input_requires) {
  for (const std::string& name : list_metric_names()) {
    const Metric metric = get_metric(name);
    const MetricDescriptor& descriptor = *metric.descriptor;
    const bool uses_predictions =
        descriptor.input == MetricInput::predicted_values || descriptor.needs_class_scores();
    BOOST_TEST_CONTEXT(name) {
      BOOST_TEST(descriptor.task_types != 0U);
      BOOST_TEST((descriptor.compute != nullptr) == uses_predictions);
      BOOST_TEST(descriptor.storage_index.has_value() == uses_predictions);
      BOOST_TEST((descriptor.compute_from_decomposition != nullptr) ==
                 metric.is_bias_variance_metric());
    }
  }
}

BOOST_AUTO_TEST_CASE(stored_scores_are_nan_unless_requested) {
  const std::vector<double> targets{1, 2};
  const size_t mae_index = get_metric("mae").get_storage_index();
  const std::vector<double> scores =
      compute_stored_scores(uint64_t{1} << mae_index, {targets}, {{2, 5}, {}});
  BOOST_TEST(scores.at(mae_index) == 2);
  BOOST_TEST(std::isnan(scores.at(get_metric("mse").get_storage_index())));
}

BOOST_AUTO_TEST_SUITE_END()
