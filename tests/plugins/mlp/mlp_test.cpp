#include <boost/test/unit_test.hpp>
#include <melon/random.hpp>
#include <numeric>

#include "support/fitting.hpp"
#include "system/parallel.hpp"

using namespace melon::test;

namespace {

// Two spirals of 1.5 turns each.
TestDataset make_spirals(size_t row_count, uint64_t seed) {
  melon::Random random(seed);
  Matrix x;
  std::vector<double> labels;
  for (size_t i = 0; i < row_count; ++i) {
    const double angle = 3 * std::numbers::pi * std::sqrt(random.uniform());
    const double radius = (i % 2 == 0 ? 1 : -1) * (1 + angle + 0.2 * random.normal());
    x.push_back({radius * std::cos(angle), radius * std::sin(angle)});
    labels.push_back(static_cast<double>(i % 2));
  }
  return make_classification_dataset(x, labels);
}

// Two columns determine the class. The other 200 are noise: 0, or with probability 0.01 a value
// near 1.
TestDataset make_sparse_noise_dataset(size_t row_count, uint64_t seed) {
  melon::Random random(seed);
  Matrix x;
  std::vector<double> labels;
  for (size_t i = 0; i < row_count; ++i) {
    std::vector<double> row{random.normal(), random.normal()};
    while (row.size() < 202) row.push_back(random.uniform() < 0.01 ? 0.5 + random.uniform() : 0);
    labels.push_back(row[0] * row[1] > 0 ? 1 : 0);
    x.push_back(row);
  }
  return make_classification_dataset(x, labels);
}

std::vector<double> get_curve_values(const FittedTestModel& fitted, const std::string& name) {
  std::vector<double> values;
  for (const auto& point : fitted.get_training_log().curves) {
    if (point.name == name) values.push_back(point.value);
  }
  return values;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(mlp)

BOOST_AUTO_TEST_CASE(separates_two_spirals) {
  const FittedTestModel fitted("{type: mlp, hidden: [32, 32]}", make_spirals(400, 0));
  BOOST_TEST(fitted.save_and_reload().compute_accuracy(make_spirals(400, 1)) > 0.98);
}

BOOST_AUTO_TEST_CASE(every_solver_learns_xor) {
  const TestDataset sample =
      make_classification_dataset({{0, 0}, {0, 1}, {1, 0}, {1, 1}}, {0, 1, 1, 0});
  for (const std::string solver : {"adam", "sgd, batch_size: 1", "gd"}) {
    BOOST_TEST(
        FittedTestModel("{type: mlp, solver: " + solver + "}", sample).compute_accuracy(sample) ==
            1,
        solver);
  }
}

BOOST_AUTO_TEST_CASE(fits_a_curve_at_any_offset_and_scale) {
  Matrix x;
  std::vector<double> y;
  for (size_t i = 0; i < 200; ++i) {
    x.push_back({1.7e9 + static_cast<double>(i)});
    y.push_back(5e6 + 1e3 * std::sin(static_cast<double>(i) / 32));
  }
  const TestDataset sample = make_regression_dataset(x, y);
  const PredictionResult predicted =
      FittedTestModel("mlp", sample).save_and_reload().predict(sample);
  double squared_error_sum = 0;
  for (size_t i = 0; i < y.size(); ++i)
    squared_error_sum += std::pow(predicted.values[i] - y[i], 2);
  // The limit is a tenth of the standard deviation of the targets.
  BOOST_TEST(std::sqrt(squared_error_sum / 200) < 70);
}

BOOST_AUTO_TEST_CASE(sparse_noise_columns_do_not_dominate) {
  const FittedTestModel fitted("{type: mlp, max_iter: 40}", make_sparse_noise_dataset(600, 0));
  // The accuracy is 0.59 without sparsity damping.
  BOOST_TEST(fitted.compute_accuracy(make_sparse_noise_dataset(600, 1)) > 0.8);
}

BOOST_AUTO_TEST_CASE(initial_weights_do_not_dominate_on_wide_table) {
  const TestDataset all = make_blobs(240, 3000, 2, 0.1);
  std::vector<melon::core::RowIndex> rows(40);
  std::ranges::iota(rows, 0);
  const FittedTestModel fitted("mlp", all.select_subset(rows));
  rows.resize(200);
  std::ranges::iota(rows, 40);
  // The accuracy is 0.85 with unscaled Glorot initialization.
  BOOST_TEST(fitted.compute_accuracy(all.select_subset(rows)) > 0.9);
}

// Large enough that the batches, matrix products and weight updates all run in parallel.
BOOST_AUTO_TEST_CASE(predictions_are_independent_of_thread_count) {
  const TestDataset sample = make_blobs(450, 30, 3, 0.4);
  const auto predict_with_threads = [&](size_t thread_count) {
    PredictionResult predicted;
    melon::core::run_with_threads(thread_count, [&] {
      predicted =
          FittedTestModel("{type: mlp, hidden: [400, 400], batch_size: 200, max_iter: 2}", sample)
              .predict(sample);
    });
    return predicted;
  };
  BOOST_TEST((predict_with_threads(1) == predict_with_threads(8)));
}

BOOST_AUTO_TEST_CASE(early_stopping_keeps_the_best_epoch) {
  const TestDataset all = make_blobs(160, 20, 2, 0.2);
  std::vector<melon::core::RowIndex> rows(80);
  std::ranges::iota(rows, 0);
  const TestDataset training = all.select_subset(rows);
  std::ranges::iota(rows, 80);
  const TestDataset validation = all.select_subset(rows);
  const FittedTestModel fitted("{type: mlp, early_stopping: true}", training,
                               {.validation = &validation});

  const PredictionResult predicted = fitted.predict(validation);
  double loss = 0;
  for (size_t i = 0; i < 80; ++i) loss -= std::log(predicted.get_score(i, i % 2)) / 80;
  const std::vector<double> losses = get_curve_values(fitted, "validation_loss");
  BOOST_TEST(std::abs(loss - std::ranges::min(losses)) < 1e-12);
  BOOST_TEST(loss < losses.back());
  BOOST_TEST(contains_text(fitted.describe(), "stopped_early_at"));
  BOOST_TEST(!get_curve_values(FittedTestModel("{type: mlp, early_stopping: true}", training),
                               "validation_loss")
                  .empty());
}

BOOST_AUTO_TEST_CASE(strong_penalty_predicts_class_priors) {
  const TestDataset sample = make_classification_dataset({{0}, {1}, {2}, {3}}, {0, 1, 1, 1});
  const FittedTestModel fitted(
      "{type: mlp, solver: gd, alpha: 20, max_iter: 900, n_iter_no_change: 0}", sample);
  BOOST_TEST(std::abs(fitted.predict(sample).get_score(0, 1) - 0.75) < 1e-3);
}

BOOST_AUTO_TEST_CASE(seed_determines_the_model) {
  const TestDataset sample = make_blobs(40, 2, 3, 1);
  const auto predict_with_seed = [&](uint64_t seed) {
    return FittedTestModel("{type: mlp, max_iter: 3}", sample, {.seed = seed}).predict(sample);
  };
  BOOST_TEST((predict_with_seed(1) == predict_with_seed(1)));
  BOOST_TEST((predict_with_seed(1) != predict_with_seed(2)));
}

BOOST_AUTO_TEST_CASE(reports_divergence_memory_limit_and_non_convergence) {
  const TestDataset sample = load_bundled_dataset("concrete.csv");
  const auto get_fit_error = [&](const std::string& parameters) {
    return get_exception_message(
        [&] { const FittedTestModel fitted("{type: mlp, " + parameters + "}", sample); });
  };
  BOOST_TEST(
      contains_text(get_fit_error("solver: sgd, learning_rate: 50"), "decrease learning_rate"));
  BOOST_TEST(
      contains_text(get_fit_error("hidden: [100000000, 100000000]"), "layer sizes in hidden"));
  BOOST_TEST(
      FittedTestModel("{type: mlp, max_iter: 2}", sample).get_training_log().warnings.size() == 1);
}

BOOST_AUTO_TEST_SUITE_END()
