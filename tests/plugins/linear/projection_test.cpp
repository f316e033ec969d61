// Tests of the lda and pca plugins.

#include "helpers.hpp"
#include "text/format.hpp"

using namespace melon::test;
using melon::core::format_text;

namespace {

TestDataset select_every_fortieth_row(const TestDataset& sample) {
  std::vector<melon::core::RowIndex> row_indices;
  for (melon::core::RowIndex i = 0; i < sample.size(); i += 40) row_indices.push_back(i);
  return sample.select_subset(row_indices);
}

std::vector<double> to_row_major_scores(const PredictionResult& predicted) {
  const size_t class_count = predicted.scores.size() / predicted.values.size();
  std::vector<double> scores(predicted.scores.size());
  for (size_t s = 0; s < scores.size(); ++s)
    scores[s] = predicted.get_score(s / class_count, s % class_count);
  return scores;
}

FittedTestModel fit_step(const std::string& yaml, const TestDataset& sample) {
  return {yaml, sample, {.is_transform = true}};
}

// Repeats all rows until the table is no longer wide. The statistics do not change.
TestDataset repeat_rows_until_tall(const TestDataset& sample) {
  std::vector<melon::core::RowIndex> row_indices;
  while (row_indices.size() < sample.get_table_view().columns()) {
    for (melon::core::RowIndex i = 0; i < sample.size(); ++i) row_indices.push_back(i);
  }
  return sample.select_subset(row_indices);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(lda)

BOOST_AUTO_TEST_CASE(probabilities_match_scikit_learn) {
  for (const std::string name : {"iris", "wine", "wdbc", "sonar", "ionosphere", "vehicle"}) {
    const TestDataset sample = load_bundled_dataset(name + ".csv");
    for (const auto* shrinkage : {"0", "0.3"}) {
      const FittedTestModel fitted(format_text("{{type: lda, shrinkage: {}}}", shrinkage), sample);
      BOOST_TEST(compute_max_difference(
                     to_row_major_scores(fitted.predict(select_every_fortieth_row(sample))),
                     load_reference_values(format_text("lda/raw/{}/{}", shrinkage, name))) < 1e-6,
                 name << " " << shrinkage);
    }
  }
}

BOOST_AUTO_TEST_CASE(projection_matches_scikit_learn_up_to_signs) {
  const TestDataset wine = load_bundled_dataset("wine.csv");
  std::vector<double> cells = flatten_rows(get_cells(
      fit_step("lda", wine).save_and_reload().transform(select_every_fortieth_row(wine))));
  for (double& cell : cells) cell = std::abs(cell);
  BOOST_TEST(compute_max_difference(cells, load_reference_values("lda_step/raw/wine")) < 1e-7);
  BOOST_TEST(
      fit_step("{type: lda, n_components: 1}", wine).transform(wine).get_table_view().columns() ==
      1);
  BOOST_TEST(contains_text(
      get_exception_message([&] { fit_step("{type: lda, n_components: 3}", wine); }), "at most 2"));
}

BOOST_AUTO_TEST_CASE(direction_matches_fisher_on_watermelon_dataset) {
  // S_w⁻¹ (μ_bad − μ_good) is (−0.14650982, −0.73871557).
  const FittedTestModel fitted("lda",
                               load_bundled_dataset("watermelon_3a.csv", {"密度", "含糖率"}));
  const double norm = std::hypot(0.14650982, 0.73871557);
  BOOST_TEST(contains_text(fitted.describe(), R"("name":"direction")"));
  BOOST_TEST(compute_max_difference(get_weights(fitted)[1],
                                    {-0.14650982 / norm, -0.73871557 / norm}) < 1e-7);
}

BOOST_AUTO_TEST_CASE(zero_within_class_variance_separates_classes) {
  const TestDataset noise = make_blobs(30, 2, 3, 0);
  Matrix x = get_cells(noise);
  for (size_t i = 0; i < x.size(); ++i) x[i][1] = 1e-7 * (0.1 + noise.targets[i]);
  const TestDataset sample = replace_cells(noise, x);
  BOOST_TEST(FittedTestModel("lda", sample).compute_accuracy(sample) == 1);
  const TestDataset one_row_each = make_classification_dataset({{1}, {2}}, {0, 1});
  BOOST_TEST(
      FittedTestModel("{type: lda, shrinkage: 0.5}", one_row_each).compute_accuracy(one_row_each) ==
      1);
}

BOOST_AUTO_TEST_CASE(wide_table_matches_full_scatter_solution) {
  const TestDataset wide = rescale_columns(make_blobs(12, 50, 3, 1), {1, 5, 0.2});
  for (const auto* model : {"lda", "{type: lda, shrinkage: 0.2}"}) {
    const std::vector<double> weights = flatten_rows(get_weights(FittedTestModel(model, wide)));
    const double max_weight = compute_max_difference(weights, std::vector<double>(weights.size()));
    BOOST_TEST(compute_max_difference(weights, flatten_rows(get_weights(FittedTestModel(
                                                   model, repeat_rows_until_tall(wide))))) <
                   1e-5 * max_weight,
               model);
  }
}

// The wide table is reduced to zero columns, so every matrix in the solver is empty.
BOOST_AUTO_TEST_CASE(constant_columns_project_to_zero) {
  for (const size_t column_count : {2, 9}) {
    const TestDataset sample =
        make_classification_dataset(Matrix(4, std::vector(column_count, 0.1)), {0, 1, 2, 2});
    for (const auto* yaml : {"lda", "{type: lda, shrinkage: 0.5}"}) {
      BOOST_TEST(compute_max_difference(get_cells(fit_step(yaml, sample).transform(sample))[0],
                                        {0, 0}) == 0);
      BOOST_TEST(FittedTestModel(yaml, sample).predict(sample).values[0] == 2);
    }
  }
}

BOOST_AUTO_TEST_CASE(transform_rejects_numeric_target) {
  BOOST_TEST(contains_text(
      get_exception_message([] { fit_step("lda", load_bundled_dataset("concrete.csv")); }),
      "classification target"));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(pca)

BOOST_AUTO_TEST_CASE(projection_matches_scikit_learn_including_signs) {
  const TestDataset wine = load_bundled_dataset("wine.csv");
  const FittedTestModel fitted = fit_step("{type: pca, n_components: 4}", wine).save_and_reload();
  BOOST_TEST(compute_max_difference(
                 flatten_rows(get_cells(fitted.transform(select_every_fortieth_row(wine)))),
                 load_reference_values("pca/raw/wine")) < 1e-6);
  BOOST_TEST(std::abs(get_fact(fitted, "pc2_variance_share").value_or(0) -
                      load_reference_values("pca_shares/raw/wine")[1]) < 1e-10);
}

BOOST_AUTO_TEST_CASE(fractional_n_components_selects_by_explained_variance) {
  // The variances are 9, 4 and 1.
  const TestDataset sample =
      make_regression_dataset({{3, 2, 1}, {3, -2, -1}, {-3, 2, -1}, {-3, -2, 1}}, {0, 0, 0, 0});
  for (const auto& [requested, expected_count] : std::map<std::string, size_t>{
           {"0.6", 1}, {"0.9", 2}, {"0.95", 3}, {"1.0", 3}, {"1", 1}, {"all", 3}}) {
    BOOST_TEST(
        get_weights(fit_step("{type: pca, n_components: " + requested + "}", sample)).size() ==
        expected_count);
  }
  BOOST_TEST(contains_text(
      get_exception_message([&] { fit_step("{type: pca, n_components: 4}", sample); }),
      "at most 3"));
}

BOOST_AUTO_TEST_CASE(wide_table_matches_full_covariance_solution) {
  const TestDataset wide = rescale_columns(make_blobs(9, 60, 3, 1), {1, 3, 1e-4}, {0, 1e3});
  const std::string yaml = "{type: pca, n_components: 5}";
  BOOST_TEST(compute_max_difference(
                 flatten_rows(get_cells(fit_step(yaml, wide).transform(wide))),
                 flatten_rows(get_cells(
                     fit_step(yaml, repeat_rows_until_tall(wide)).transform(wide)))) < 1e-9);
  BOOST_TEST(fit_step("pca", wide).transform(wide).get_table_view().columns() == 8);
}

// An integer n_components uses Lanczos iteration, here without forming the covariance matrix. A
// fraction uses a full eigendecomposition.
BOOST_AUTO_TEST_CASE(lanczos_leading_component_matches_full_decomposition) {
  TestDataset sample = make_blobs(780, 770, 2, 2);
  sample.weights.assign(sample.size(), 1);
  std::fill_n(sample.weights.begin(), 100, 3);
  const Matrix iterated = get_weights(fit_step("{type: pca, n_components: 1}", sample));
  const Matrix decomposed = get_weights(fit_step("{type: pca, n_components: 0.01}", sample));
  BOOST_TEST(compute_max_difference(flatten_rows(iterated), flatten_rows(decomposed)) < 1e-10);
}

// The eigenvalues of noise are clustered. The tables are large enough to use single precision.
BOOST_AUTO_TEST_CASE(lanczos_matches_full_decomposition_on_noise) {
  for (const auto [row_count, column_count] :
       std::vector<std::array<size_t, 2>>{{520, 450}, {450, 520}}) {
    TestDataset sample = make_blobs(row_count, column_count, 2, 0);
    for (size_t i = 0; i < row_count; ++i) sample.weights.push_back(1 + i % 3);
    const Matrix iterated = get_weights(fit_step("{type: pca, n_components: 3}", sample));
    const Matrix decomposed = get_weights(fit_step("{type: pca, n_components: 0.05}", sample));
    for (size_t k = 0; k < 3; ++k) {
      BOOST_TEST(compute_max_difference(iterated[k], decomposed.at(k)) < 1e-8,
                 row_count << " " << k);
    }
  }
}

BOOST_AUTO_TEST_CASE(large_scale_column_in_wide_table_preserves_other_components) {
  // The first column is uncorrelated with the others, and the next two have the next largest
  // variance.
  const TestDataset wide = make_regression_dataset({{1e9, 2, 2, 1, 1, 0, 0},
                                                    {1e9, -2, -2, -1, -1, 0, 0},
                                                    {-1e9, 2, 2, -1, -1, 0, 0},
                                                    {-1e9, -2, -2, 1, 1, 0, 0},
                                                    {0, 0, 0, 0, 0, 0, 0}},
                                                   {0, 0, 0, 0, 0});
  const double sqrt_half = std::sqrt(0.5);
  BOOST_TEST(compute_max_difference(get_weights(fit_step("{type: pca, n_components: 2}", wide))[1],
                                    {0, sqrt_half, sqrt_half, 0, 0, 0, 0}) < 1e-9);
}

// As the scale of one column grows, the later components converge. At scale 1e5 they are within
// 1e-9 of the limit.
BOOST_AUTO_TEST_CASE(timestamp_scale_column_preserves_other_components) {
  for (const auto [row_count, column_count] :
       std::vector<std::array<size_t, 2>>{{200, 12}, {90, 90}, {30, 70}}) {
    const TestDataset sample = make_blobs(row_count, column_count, 3, 1);
    const auto compute_second_component = [&](double scale) {
      std::vector<double> scales(sample.get_table_view().columns(), 1);
      scales[7] = scale;
      std::vector<double> weights =
          get_weights(fit_step("{type: pca, n_components: 3}", rescale_columns(sample, scales)))[1];
      weights[7] *= scale;
      return weights;
    };
    for (const double scale : {1e9, 1e12}) {
      BOOST_TEST(compute_max_difference(compute_second_component(scale),
                                        compute_second_component(1e5)) < 1e-6,
                 row_count << " " << scale);
    }
  }
}

BOOST_AUTO_TEST_CASE(integer_weights_equal_repeated_rows) {
  TestDataset weighted = make_blobs(5, 3, 2, 1);
  const TestDataset repeated = weighted.select_subset({0, 0, 1, 3, 4});
  weighted.weights = {2, 1, 0, 1, 1};
  BOOST_TEST(compute_max_difference(
                 flatten_rows(get_cells(fit_step("pca", weighted).transform(repeated))),
                 flatten_rows(get_cells(fit_step("pca", repeated).transform(repeated)))) < 1e-12);
}

BOOST_AUTO_TEST_CASE(constant_rows_project_to_zero) {
  for (const Matrix& x : {Matrix{{4, 5}}, Matrix{{4, 5}, {4, 5}, {4, 5}}}) {
    const TestDataset sample = make_regression_dataset(x, std::vector<double>(x.size()));
    const Matrix projected =
        get_cells(fit_step("{type: pca, n_components: 2}", sample).transform(sample));
    BOOST_TEST(compute_max_difference(projected[0], {0, 0}) == 0);
  }
}

BOOST_AUTO_TEST_SUITE_END()
