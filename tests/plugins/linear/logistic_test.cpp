#include "helpers.hpp"

using namespace melon::test;

namespace {

// The largest entry in the gradient of ½‖w‖² + C Σ log loss, each in units of its column's scale.
double compute_max_gradient(const FittedTestModel& fitted, const TestDataset& sample, double c,
                            const std::vector<double>& scales) {
  const Matrix weights = get_weights(fitted);
  const PredictionResult predicted = fitted.predict(sample);
  const melon::Table x = sample.get_table_view();
  double max_gradient = 0;
  for (size_t v = 0; v < weights.size(); ++v) {
    const size_t k = sample.class_count - weights.size() + v;
    std::vector<double> errors(sample.size());
    for (size_t i = 0; i < errors.size(); ++i) {
      errors[i] = c * (predicted.get_score(i, k) - (sample.get_rows().label(i) == k ? 1 : 0));
    }
    max_gradient =
        std::max(max_gradient, std::abs(std::accumulate(errors.begin(), errors.end(), 0.0)));
    for (size_t j = 0; j < x.columns(); ++j) {
      const double gradient =
          std::inner_product(errors.begin(), errors.end(), x.column(j).data(), weights[v][j]);
      max_gradient =
          std::max(max_gradient, std::abs(gradient) / std::max(1.0, scales[j % scales.size()]));
    }
  }
  return max_gradient;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(logistic_regression)

BOOST_AUTO_TEST_CASE(default_weights_match_scikit_learn) {
  for (const std::string name : {"iris", "wine", "wdbc", "sonar", "ionosphere", "vehicle"}) {
    const TestDataset raw = load_bundled_dataset(name + ".csv");
    const FittedTestModel fitted("logistic_regression", standardize_columns(raw));
    BOOST_TEST(compute_max_difference(flatten_rows(get_weights(fitted)),
                                      load_reference_values("logistic/" + name)) < 1e-5,
               name);
    BOOST_TEST(fitted.get_training_log().warnings.empty());
    if (raw.class_count > 2) continue;
    BOOST_TEST(compute_max_difference(
                   flatten_rows(get_weights(FittedTestModel("logistic_regression", raw))),
                   load_reference_values("logistic/raw/" + name)) < 1e-5,
               name);
  }
}

BOOST_AUTO_TEST_CASE(large_column_offset_gives_correct_probabilities) {
  const TestDataset sample = make_classification_dataset(
      {{1700000001}, {1700000002}, {1700000003}, {1700000004}}, {0, 0, 1, 1});
  const std::vector<double> scores =
      FittedTestModel("logistic_regression", sample).predict(sample).scores;
  BOOST_TEST(compute_max_difference({scores.begin() + 4, scores.end()},
                                    {0.1919, 0.3825, 0.6175, 0.8081}) < 5e-5);
}

BOOST_AUTO_TEST_CASE(gradient_is_zero_for_all_shapes_and_scales) {
  const std::vector<double> scales{1, 1e4, 1e-4};
  // The shapes select Newton's method, block diagonal Hessians, plain L-BFGS and row space
  // reduction.
  for (const auto [row_count, column_count, class_count] :
       std::vector<std::array<size_t, 3>>{{300, 4, 2}, {600, 8, 40}, {400, 150, 3}, {30, 400, 3}}) {
    const TestDataset sample =
        rescale_columns(make_blobs(row_count, column_count, class_count, 0.3, row_count), scales);
    const FittedTestModel fitted("{type: logistic_regression, C: 2, tol: 1e-9}", sample);
    BOOST_TEST(compute_max_gradient(fitted, sample, 2, scales) < 1e-6, row_count);
    BOOST_TEST(fitted.get_training_log().warnings.empty());
  }
}

BOOST_AUTO_TEST_CASE(unpenalized_separable_data_emits_warning) {
  for (const size_t class_count : {2, 3}) {
    const TestDataset sample = make_blobs(60, 3, class_count, 20);
    const FittedTestModel fitted("{type: logistic_regression, C: .inf}", sample);
    BOOST_TEST(fitted.compute_accuracy(sample) == 1);
    BOOST_TEST(has_warning(fitted, "linearly separable"));
    BOOST_TEST(FittedTestModel("{type: logistic_regression, C: 1e12}", sample)
                   .get_training_log()
                   .warnings.empty());
  }
}

BOOST_AUTO_TEST_CASE(collinear_column_does_not_change_unpenalized_probabilities) {
  const TestDataset sample = make_blobs(90, 2, 3, 0.5);
  Matrix x = get_cells(sample);
  for (auto& row : x) row.push_back(row[0] + row[1]);
  const TestDataset repeated = replace_cells(sample, x);
  const std::string model = "{type: logistic_regression, C: .inf}";
  BOOST_TEST(compute_max_difference(FittedTestModel(model, sample).predict(sample).scores,
                                    FittedTestModel(model, repeated).predict(repeated).scores) <
             1e-6);
}

BOOST_AUTO_TEST_CASE(nearly_collinear_columns_do_not_increase_loss) {
  // Each added power enlarges the function space, so the optimal loss can only decrease. At higher
  // degrees double precision cannot reach the optimum, and the solver must then warn.
  melon::Random random(5);
  Matrix x(100);
  std::vector<double> labels;
  for (auto& row : x) {
    row = {random.uniform()};
    labels.push_back(std::floor(std::clamp(4 * row[0] + 0.2 * random.normal(), 0.0, 3.0)));
  }
  double previous_optimum = HUGE_VAL;
  for (size_t degree = 1; degree <= 10; ++degree) {
    const TestDataset sample = make_classification_dataset(x, labels);
    const FittedTestModel fitted("{type: logistic_regression, C: .inf}", sample);
    const PredictionResult predicted = fitted.predict(sample);
    double loss = 0;
    for (size_t i = 0; i < 100; ++i)
      loss -= std::log(predicted.get_score(i, sample.get_rows().label(i))) / 100;
    BOOST_TEST(loss < previous_optimum, degree);
    if (fitted.get_training_log().warnings.empty()) previous_optimum = loss;
    for (auto& row : x) row.push_back(row.back() * row[0]);
  }
}

BOOST_AUTO_TEST_CASE(single_precision_steps_do_not_affect_optimum) {
  for (const size_t class_count : {2, 4}) {
    const TestDataset sample =
        rescale_columns(make_blobs(700, 70, class_count, 0.3), {1, 5, 0.01}, {0, 3});
    const FittedTestModel tight("{type: logistic_regression, tol: 1e-10}", sample);
    const FittedTestModel default_fit("logistic_regression", sample);
    BOOST_TEST(compute_max_gradient(tight, sample, 1, {1, 5, 0.01}) < 1e-7);
    BOOST_TEST(compute_max_difference(default_fit.predict(sample).scores,
                                      tight.predict(sample).scores) < 1e-3);
    BOOST_TEST(tight.get_training_log().warnings.empty());
  }
}

BOOST_AUTO_TEST_CASE(weak_penalty_on_separable_data_does_not_stop_early) {
  const TestDataset sample = make_blobs(200, 400, 10, 0.2);
  const std::string model = "{type: logistic_regression, C: 10000";
  const double default_loss = get_fact(FittedTestModel(model + "}", sample), "loss").value_or(1);
  const double min_loss =
      get_fact(FittedTestModel(model + ", tol: 1e-8}", sample), "loss").value_or(0);
  BOOST_TEST(default_loss < min_loss * (1 + 1e-6));
}

BOOST_AUTO_TEST_CASE(reaching_max_iter_emits_warning) {
  const FittedTestModel fitted("{type: logistic_regression, max_iter: 2}",
                               load_bundled_dataset("wine.csv"));
  BOOST_TEST(has_warning(fitted, "max_iter = 2"));
  BOOST_TEST((fitted.get_training_log().iteration_count == 2U));
}

BOOST_AUTO_TEST_SUITE_END()
