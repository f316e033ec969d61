#include <boost/test/unit_test.hpp>
#include <cmath>
#include <melon/random.hpp>
#include <numeric>

#include "support/fitting.hpp"
#include "system/parallel.hpp"

using namespace melon::test;
using boost::test_tools::per_element;
using Numbers = std::vector<double>;
using Names = std::vector<std::string>;

namespace {

TestDataset make_feature_dataset(const Matrix& x, const std::vector<size_t>& category_counts = {}) {
  return make_regression_dataset(x, Numbers(x.size()), category_counts);
}

TestDataset make_column_dataset(const Numbers& values, const Numbers& weights = {},
                                size_t category_count = 0) {
  Matrix x;
  for (const double value : values) x.push_back({value});
  TestDataset sample = make_feature_dataset(x, {category_count});
  sample.weights = weights;
  return sample;
}

FittedTestModel fit_step(const std::string& yaml, const TestDataset& sample) {
  return FittedTestModel(yaml, sample, {.is_transform = true}).save_and_reload();
}

TestDataset fit_transform(const std::string& yaml, const TestDataset& sample) {
  return fit_step(yaml, sample).transform(sample);
}

Numbers get_cells(const TestDataset& sample) {
  const double* first = sample.get_table_view().cells();
  return {first, first + sample.size() * sample.get_table_view().columns()};
}

Names get_column_names(const TestDataset& sample) {
  Names column_names;
  for (size_t j = 0; j < sample.get_table_view().columns(); ++j)
    column_names.emplace_back(sample.get_table_view().name(j));
  return column_names;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(scaling)

BOOST_AUTO_TEST_CASE(a_constant_column_keeps_its_scale) {
  for (const char* type : {"zscore", "minmax"}) {
    const FittedTestModel fitted = fit_step(type, make_column_dataset({0.1, 0.1, 0.1}));
    BOOST_TEST(get_cells(fitted.transform(make_column_dataset({0.1, 0.2}))) == (Numbers{0, 0.1}),
               per_element());
  }
}

BOOST_AUTO_TEST_CASE(any_offset_and_scale_give_the_same_z_scores) {
  for (const Numbers& x : Matrix{{1e-12, 2e-12, 3e-12},
                                 {1e9 + 1, 1e9 + 2, 1e9 + 3},
                                 {1e-300, 2e-300, 3e-300},
                                 {-1e308, 0, 1e308}}) {
    const Numbers z = get_cells(fit_transform("zscore", make_column_dataset(x)));
    for (size_t i = 0; i < 3; ++i) BOOST_TEST(std::abs(z[i] - (i - 1.0) * std::sqrt(1.5)) < 1e-12);
  }
}

BOOST_AUTO_TEST_CASE(zscore_standardizes_weighted_column_with_missing_values) {
  melon::Random random(1);
  Numbers x{1e15};
  Numbers w{0};
  for (size_t i = 0; i < 5000; ++i) {
    x.push_back(i % 7 == 0 ? NAN : 1e9 + random.normal() + static_cast<double>(i) / 1000);
    w.push_back(static_cast<double>(random.below(4)));
  }
  const Numbers z = get_cells(fit_transform("zscore", make_column_dataset(x, w)));
  double total_weight = 0;
  double sum = 0;
  double sum_of_squares = 0;
  for (size_t i = 0; i < x.size(); ++i) {
    BOOST_REQUIRE(std::isnan(z[i]) == std::isnan(x[i]));
    if (std::isnan(x[i])) continue;
    total_weight += w[i];
    sum += w[i] * z[i];
    sum_of_squares += w[i] * z[i] * z[i];
  }
  BOOST_TEST(std::abs(sum / total_weight) < 1e-7);  // the mean has rounding error at magnitude 1e9
  BOOST_TEST(std::abs(sum_of_squares / total_weight - 1) < 1e-12);
}

BOOST_AUTO_TEST_CASE(categorical_columns_are_unchanged) {
  const TestDataset sample = make_feature_dataset({{2, 1}, {1, 3}}, {3, 0});
  BOOST_TEST(get_cells(fit_transform("zscore", sample)) == (Numbers{2, 1, -1, 1}), per_element());
  BOOST_TEST(get_cells(fit_transform("minmax", sample)) == (Numbers{2, 1, 0, 1}), per_element());
}

BOOST_AUTO_TEST_CASE(minmax_ignores_missing_values_and_zero_weight_rows) {
  const FittedTestModel fitted =
      fit_step("minmax", make_column_dataset({NAN, 1, 50, 99}, {1, 1, 1, 0}));
  BOOST_TEST(get_cells(fitted.transform(make_column_dataset({1, 50, 99}))) == (Numbers{0, 1, 2}),
             per_element());
}

BOOST_AUTO_TEST_CASE(extreme_value_stays_finite) {
  const FittedTestModel fitted = fit_step("zscore", make_column_dataset({1e-300, 2e-300}));
  BOOST_TEST(std::isfinite(get_cells(fitted.transform(make_column_dataset({1e300})))[0]));
}

BOOST_AUTO_TEST_CASE(parallel_in_place_transform_matches_serial_copy) {
  for (const char* type : {"zscore", "minmax", "impute"}) {
    const TestDataset sample = make_blobs(9000, 20, 2, 1);
    sample.table->get_cells()[5] = std::string(type) == "impute" ? NAN : 0;
    Numbers expected;
    melon::core::run_with_threads(1, [&] { expected = get_cells(fit_transform(type, sample)); });
    melon::core::run_with_threads(8, [&] {
      const FittedTestModel fitted = fit_step(type, sample);
      fitted.get_model().transform(sample.get_table_view(), sample.table->get_cells(),
                                   fitted.make_call_context());
    });
    BOOST_TEST((get_cells(sample) == expected));
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(impute)

BOOST_AUTO_TEST_CASE(fills_with_the_weighted_mean) {
  BOOST_TEST(
      get_cells(fit_transform("impute", make_column_dataset({NAN, 1, 5, 100}, {1, 3, 1, 0}))) ==
          (Numbers{2, 1, 5, 100}),
      per_element());
}

BOOST_AUTO_TEST_CASE(median_treats_weights_as_frequencies) {
  auto compute_imputed_median = [](const Numbers& x, const Numbers& w) {
    return get_cells(
        fit_transform("{type: impute, strategy: median}", make_column_dataset(x, w)))[0];
  };
  BOOST_TEST(compute_imputed_median({NAN, 9, 1, 2}, {}) == 2);
  BOOST_TEST(compute_imputed_median({NAN, 9, 1, 2, 9}, {}) == 5.5);
  BOOST_TEST(compute_imputed_median({NAN, 9, 1, 2, 4}, {1, 2, 1, 1, 0}) == 5.5);
  BOOST_TEST(compute_imputed_median({NAN, 9, 1, 2}, {1, 3, 1, 1}) == 9);
  BOOST_TEST(compute_imputed_median({NAN, 1, 2, 3, 4, 5, 6}, Numbers(7, 0.1)) == 3.5);
}

BOOST_AUTO_TEST_CASE(fills_with_the_weighted_mode) {
  BOOST_TEST(get_cells(fit_transform(
                 "impute", make_column_dataset({NAN, 0, 0, 2}, {1, 1, 1, 3}, 3)))[0] == 2);
}

BOOST_AUTO_TEST_CASE(all_missing_column_becomes_constant) {
  for (const char* yaml : {"impute", "{type: impute, strategy: median}"}) {
    BOOST_TEST(get_cells(fit_transform(
                   yaml, make_feature_dataset({{NAN, NAN}, {NAN, NAN}}, {0, 2}))) == Numbers(4),
               per_element());
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(one_hot)

BOOST_AUTO_TEST_CASE(missing_values_and_unseen_categories_encode_as_zeros) {
  const FittedTestModel fitted =
      fit_step("one_hot", make_feature_dataset({{2, 7}, {0, 8}}, {3, 0}));
  const TestDataset encoded =
      fitted.transform(make_feature_dataset({{0, 1}, {1, 2}, {2, 3}, {NAN, 4}}, {3, 0}));
  BOOST_TEST(get_column_names(encoded) == (Names{"x1=c0", "x1=c2", "x2"}), per_element());
  BOOST_TEST(get_cells(encoded) == (Numbers{1, 0, 0, 0, 0, 0, 1, 0, 1, 2, 3, 4}), per_element());
}

BOOST_AUTO_TEST_CASE(infrequent_categories_are_merged_into_one_column) {
  const TestDataset encoded = fit_transform("{type: one_hot, max_categories: 2}",
                                            make_column_dataset({0, 1, 2, 3}, {1, 5, 1, 0}, 4));
  BOOST_TEST(get_column_names(encoded) == (Names{"x1=c1", "x1=(other)"}), per_element());
  BOOST_TEST(get_cells(encoded) == (Numbers{0, 1, 0, 0, 1, 0, 1, 0}), per_element());
}

BOOST_AUTO_TEST_CASE(rejects_output_exceeding_memory_and_reports_size) {
  constexpr size_t row_count = 1000000;
  TestDataset sample = make_column_dataset({0}, {}, row_count);
  sample.table = std::make_shared<melon::core::DataTable>(sample.table->get_schema(), row_count);
  std::iota(sample.table->get_cells(), sample.table->get_cells() + row_count, 0);
  sample.targets.resize(row_count);
  BOOST_TEST(contains_text(
      get_exception_message([&] { fit_step("{type: one_hot, max_categories: 1000000}", sample); }),
      "1000000 rows and 1000000 columns"));
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(polynomial)

BOOST_AUTO_TEST_CASE(generates_all_products_in_ascending_degree) {
  const TestDataset transformed =
      fit_transform("{type: polynomial, degree: 3}", make_feature_dataset({{2, 3}}));
  BOOST_TEST(get_column_names(transformed) ==
                 (Names{"x1", "x2", "x1^2", "x1*x2", "x2^2", "x1^3", "x1^2*x2", "x1*x2^2", "x2^3"}),
             per_element());
  BOOST_TEST(get_cells(transformed) == (Numbers{2, 3, 4, 6, 9, 8, 12, 18, 27}), per_element());
}

BOOST_AUTO_TEST_CASE(interactions_use_a_column_once) {
  const TestDataset transformed = fit_transform(
      "{type: polynomial, degree: 5, interaction_only: true}", make_feature_dataset({{2, 3, 5}}));
  BOOST_TEST(get_cells(transformed) == (Numbers{2, 3, 5, 6, 10, 15, 30}), per_element());
}

BOOST_AUTO_TEST_CASE(rejects_output_exceeding_memory_and_reports_size) {
  // C(1005, 5) - 1
  BOOST_TEST(contains_text(get_exception_message([] {
                             fit_step("{type: polynomial, degree: 5}", make_blobs(2, 1000, 2, 1));
                           }),
                           "8.45904354395e+12 columns"));
}

BOOST_AUTO_TEST_CASE(rejects_overflowing_product) {
  BOOST_TEST(contains_text(
      get_exception_message([] { fit_transform("polynomial", make_feature_dataset({{1e200}})); }),
      "'x1^2'"));
}

BOOST_AUTO_TEST_SUITE_END()
