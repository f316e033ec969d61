#include "helpers.hpp"
#include "text/format.hpp"

using namespace melon::test;
using melon::core::format_text;

BOOST_AUTO_TEST_SUITE(gradient_descent)

BOOST_AUTO_TEST_CASE(gd_and_sgd_converge_to_exact_solution) {
  const TestDataset binary_sample = standardize_columns(make_blobs(60, 3, 2, 0.7));
  const std::vector<std::pair<std::string, TestDataset>> cases{
      {"linear_regression, reg_lambda: 0.1", to_regression_dataset(binary_sample)},
      {"logistic_regression", binary_sample},
      {"logistic_regression", standardize_columns(make_blobs(60, 3, 3, 0.7))},
      {"linear_svm, reg_lambda: 0.05", binary_sample}};
  for (auto [model, sample] : cases) {
    for (size_t i = 0; i < sample.size(); ++i) sample.weights.push_back(i % 2 == 0 ? 1 : 3);
    const FittedTestModel exact(format_text("{{type: {}}}", model), sample);
    for (const auto* solver :
         {"gd, patience: 0", "sgd, batch_size: 7, lr_decay: 0.997, max_iter: 3000"}) {
      const FittedTestModel fitted(format_text("{{type: {}, solver: {}}}", model, solver), sample);
      BOOST_TEST(compute_max_difference(flatten_rows(get_weights(fitted)),
                                        flatten_rows(get_weights(exact))) < 0.005,
                 model << ", " << solver);
      BOOST_TEST(std::abs(get_fact(fitted, "loss").value_or(0) -
                          get_fact(exact, "loss").value_or(1)) < 1e-4);
    }
  }
}

BOOST_AUTO_TEST_CASE(first_steps_match_analytic_values) {
  // The gradient at 0 is (−2 mean x y, −2 mean y) = (−7, −4). Then it is (−2.3, −1.1).
  const FittedTestModel fitted("{type: linear_regression, solver: gd, max_iter: 2, lr_decay: 0.5}",
                               make_regression_dataset({{1}, {2}}, {1, 3}));
  BOOST_TEST(compute_max_difference(get_weights(fitted)[0], {0.815, 0.455}) < 1e-12);
  BOOST_TEST(has_warning(fitted, "max_iter = 2"));
}

BOOST_AUTO_TEST_CASE(curves_contain_first_every_nth_and_last_epoch) {
  const FittedTestModel fitted(
      "{type: logistic_regression, solver: gd, max_iter: 25, log_every: 10}",
      make_blobs(30, 2, 3, 30));
  std::map<std::string, std::map<size_t, double>> curves;
  for (const auto& point : fitted.get_training_log().curves)
    curves[point.name][point.step] = point.value;
  BOOST_TEST(fitted.get_training_log().curves.size() == 12);
  for (const size_t epoch : {1, 10, 20, 25}) BOOST_TEST(curves["loss"].contains(epoch));
  BOOST_TEST(curves["accuracy"][25] == fitted.compute_accuracy(make_blobs(30, 2, 3, 30)),
             boost::test_tools::tolerance(1e-12));
  BOOST_TEST(curves["learning_rate"][10] == 0.1 * std::pow(0.9995, 9));
}

BOOST_AUTO_TEST_CASE(early_stopping_counts_epochs_without_improvement) {
  // The loss is 0 from the start, so only the first check counts as an improvement.
  const TestDataset zero_targets = make_regression_dataset({{1}, {2}}, {0, 0});
  const std::string model = "{type: linear_regression, solver: gd, check_every: 10, max_iter: 99, ";
  BOOST_TEST((get_fact(FittedTestModel(model + "patience: 25}", zero_targets),
                       "stopped_early_at") == 40.0));
  const FittedTestModel without_early_stopping(model + "patience: 0}", zero_targets);
  BOOST_TEST(!get_fact(without_early_stopping, "stopped_early_at"));
  BOOST_TEST((without_early_stopping.get_training_log().iteration_count == 99U));
}

BOOST_AUTO_TEST_CASE(divergence_error_suggests_zscore) {
  for (const std::string solver : {"gd", "sgd"}) {
    const std::string error_message = get_exception_message([&] {
      const FittedTestModel fitted("{type: linear_regression, solver: " + solver + "}",
                                   load_bundled_dataset("concrete.csv"));
    });
    BOOST_TEST(
        (contains_text(error_message, "diverged") && contains_text(error_message, "zscore")));
  }
}

BOOST_AUTO_TEST_CASE(parameter_of_another_solver_is_rejected) {
  BOOST_TEST(contains_text(get_exception_message([] {
                             const FittedTestModel fitted("{type: linear_svm, learning_rate: 1}",
                                                          make_blobs(9, 1, 2, 1));
                           }),
                           "learning_rate"));
}

BOOST_AUTO_TEST_SUITE_END()
