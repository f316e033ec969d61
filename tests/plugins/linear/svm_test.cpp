#include "helpers.hpp"
#include "text/format.hpp"

using namespace melon::test;
using melon::core::format_text;

namespace {

double compute_objective(const std::vector<double>& weights, const TestDataset& sample,
                         double lambda) {
  double loss = 0;
  for (size_t i = 0; i < sample.size(); ++i) {
    loss += std::max(0.0, 1 - (2 * sample.targets[i] - 1) * compute_score(weights, sample, i));
  }
  return loss / static_cast<double>(sample.size()) +
         lambda * std::inner_product(weights.begin(), weights.end() - 1, weights.begin(), 0.0);
}

// The KKT conditions require multipliers α (1 inside the margin, 0 outside, in [0, 1] on it) with
// mean α y x = 2 λ w and mean α y = 0. Searches for them by coordinate descent and returns the
// largest remaining residual.
double compute_kkt_residual(const std::vector<double>& weights, const TestDataset& sample,
                            double lambda) {
  Matrix rows = get_cells(sample);
  std::vector<double> residual(weights.size());
  for (size_t j = 0; j + 1 < weights.size(); ++j) residual[j] = 2 * lambda * weights[j];
  const auto subtract_scaled_row = [&](size_t i, double alpha) {
    for (size_t j = 0; j < residual.size(); ++j) residual[j] -= alpha * rows[i][j];
  };
  std::map<size_t, double> margin_alphas;
  for (size_t i = 0; i < sample.size(); ++i) {
    const double y = 2 * sample.targets[i] - 1;
    rows[i].push_back(1);
    for (double& cell : rows[i]) cell *= y / static_cast<double>(sample.size());
    const double margin = y * compute_score(weights, sample, i);
    if (std::abs(margin - 1) < 1e-6) margin_alphas[i] = 0;
    if (margin <= 1 - 1e-6) subtract_scaled_row(i, 1);
  }
  for (size_t sweep = 0; sweep < 1500; ++sweep) {
    for (auto& [i, alpha] : margin_alphas) {
      const auto dot_with_row = [&row = rows[i]](const std::vector<double>& other) {
        return std::inner_product(row.begin(), row.end(), other.begin(), 0.0);
      };
      const double best_alpha =
          std::clamp(alpha + dot_with_row(residual) / dot_with_row(rows[i]), 0.0, 1.0);
      subtract_scaled_row(i, best_alpha - std::exchange(alpha, best_alpha));
    }
  }
  return compute_max_difference(residual, std::vector<double>(residual.size()));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(linear_svm)

BOOST_AUTO_TEST_CASE(weights_match_libsvm) {
  for (const std::string name : {"wdbc", "sonar", "ionosphere"}) {
    const TestDataset sample = standardize_columns(load_bundled_dataset(name + ".csv"));
    const FittedTestModel tight("{type: linear_svm, reg_lambda: 0.01, tol: 0}", sample);
    BOOST_TEST(
        compute_max_difference(get_weights(tight)[0], load_reference_values("svm/" + name)) < 1e-5,
        name);
    BOOST_TEST(tight.get_training_log().warnings.empty());
    const auto default_weights =
        get_weights(FittedTestModel("{type: linear_svm, reg_lambda: 0.01}", sample))[0];
    BOOST_TEST(compute_objective(default_weights, sample, 0.01) <
               compute_objective(load_reference_values("svm/" + name), sample, 0.01) * (1 + 1e-6));
  }
}

BOOST_AUTO_TEST_CASE(kkt_conditions_hold_on_random_problems) {
  for (const auto [row_count, column_count] :
       std::vector<std::array<size_t, 2>>{{5, 1}, {90, 2}, {700, 6}, {12, 40}}) {
    for (const double lambda : {1e-4, 0.02, 5.0}) {
      const TestDataset sample = make_blobs(row_count, column_count, 2, 0.6, row_count);
      const FittedTestModel fitted(
          format_text("{{type: linear_svm, reg_lambda: {}, tol: 0}}", lambda), sample);
      BOOST_TEST(compute_kkt_residual(get_weights(fitted)[0], sample, lambda) < 1e-6,
                 row_count << " " << lambda);
    }
  }
}

// With thousands of rows, the solver starts on a sample and continues on the rows near the margin.
BOOST_AUTO_TEST_CASE(kkt_conditions_hold_for_imbalanced_classes) {
  TestDataset sample = make_blobs(4000, 5, 12, 2);
  sample.class_count = 2;
  for (double& target : sample.targets) target = target == 3 ? 1 : 0;
  for (const double lambda : {1e-5, 1e-3}) {
    const FittedTestModel fitted(
        format_text("{{type: linear_svm, reg_lambda: {}, tol: 0}}", lambda), sample);
    BOOST_TEST(compute_kkt_residual(get_weights(fitted)[0], sample, lambda) < 1e-6);
    BOOST_TEST(get_fact(fitted, "iterations").value() <
               15);  // counts only iterations over all rows
  }
}

// Constant columns do not change the optimum, but with many columns the solver starts with
// coordinate ascent. The weak penalty and uneven scales prevent that from converging without Newton
// steps.
BOOST_AUTO_TEST_CASE(coordinate_ascent_matches_newton_objective) {
  for (const double scale : {1.0, 30.0}) {
    const TestDataset narrow =
        rescale_columns(make_blobs(300, 40, 2, 0.15), {1, scale}, {0, 100, -3});
    Matrix cells = get_cells(narrow);
    for (auto& row : cells) row.resize(70, 1);
    const TestDataset padded = make_classification_dataset(cells, narrow.targets);
    for (const double lambda : {1e-4, 0.05, 1e6}) {
      const std::string model = format_text("{{type: linear_svm, reg_lambda: {}", lambda);
      const double min_objective = compute_objective(
          get_weights(FittedTestModel(model + ", tol: 0}", narrow))[0], narrow, lambda);
      for (const double tol : {1e-6, 1e-9}) {
        const FittedTestModel fitted(format_text("{}, tol: {}}}", model, tol), padded);
        BOOST_TEST(
            std::abs(compute_objective(get_weights(fitted)[0], padded, lambda) / min_objective -
                     1) < tol,
            scale << " " << lambda);
        BOOST_TEST(fitted.get_training_log().warnings.empty());
      }
    }
  }
}

BOOST_AUTO_TEST_CASE(separable_data_gets_maximum_margin_at_any_offset_and_scale) {
  const TestDataset sample = make_classification_dataset({{0}, {1}, {3}, {7}}, {0, 0, 1, 1});
  for (const TestDataset& transformed :
       {sample, rescale_columns(sample, {1}, {1.7e12}), rescale_columns(sample, {1e3})}) {
    const PredictionResult predicted =
        FittedTestModel("linear_svm", transformed).predict(transformed);
    BOOST_TEST(compute_max_difference({predicted.get_score(1, 1), predicted.get_score(2, 1)},
                                      {-1, 1}) < 1e-4);
  }
}

BOOST_AUTO_TEST_CASE(unpenalized_loss_is_scale_invariant) {
  const TestDataset sample = make_blobs(150, 4, 2, 0.5);
  const TestDataset scaled = rescale_columns(sample, {1e8, 1e-8, 1}, {0, 0, 1e5});
  const std::string model = "{type: linear_svm, reg_lambda: 0}";
  BOOST_TEST(std::abs(compute_objective(get_weights(FittedTestModel(model, sample))[0], sample, 0) -
                      compute_objective(get_weights(FittedTestModel(model, scaled))[0], scaled,
                                        0)) < 1e-6);
}

BOOST_AUTO_TEST_CASE(conflicting_labels_converge_without_warning) {
  const TestDataset sample =
      make_classification_dataset({{1}, {1}, {2}, {2}, {2}}, {0, 1, 0, 1, 1});
  const FittedTestModel fitted("linear_svm", sample);
  BOOST_TEST(std::abs(compute_objective(get_weights(fitted)[0], sample, 0.001) - 0.8) < 1e-6);
  BOOST_TEST(fitted.get_training_log().warnings.empty());
}

// The minority class overlaps the majority class with a small shift, so the optimum is w = 0 and b
// = -1.
BOOST_AUTO_TEST_CASE(zero_weight_optimum_uses_least_squares_direction) {
  TestDataset sample = make_blobs(600, 3, 2, 0);
  for (size_t i = 0; i < sample.size(); ++i) {
    sample.targets[i] = i % 5 == 0 && sample.get_table_view()(i, 0) > -0.5 ? 1 : 0;
  }
  TestDataset signed_sample = sample;
  signed_sample.class_count = 0;
  for (double& target : signed_sample.targets) target = 2 * target - 1;
  const auto least_squares_weights = get_weights(
      FittedTestModel("{type: linear_regression, reg_lambda: 0.00202}", signed_sample))[0];
  for (const double tol : {1e-3, 1e-6, 0.0}) {
    auto weights =
        get_weights(FittedTestModel(format_text("{{type: linear_svm, tol: {}}}", tol), sample))[0];
    BOOST_TEST(std::abs(weights.back() + 1) < 1e-8);
    for (size_t j = 0; j < 3; ++j)
      BOOST_TEST(std::abs(1e8 * weights[j] - least_squares_weights[j]) < 1e-6);
  }
}

BOOST_AUTO_TEST_SUITE_END()
