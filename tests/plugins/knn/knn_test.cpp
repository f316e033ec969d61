#include <boost/test/unit_test.hpp>

#include "plugins/svm/reference_cases.hpp"
#include "system/parallel.hpp"

using namespace melon::test;

namespace {

// Returns the mean target of the `k` nearest training rows of each test row, by exhaustive search.
std::vector<double> predict_by_brute_force(const TestDataset& train, const TestDataset& test,
                                           size_t k) {
  const size_t train_row_count = train.size();
  std::vector<double> means;
  for (size_t q = 0; q < test.size(); ++q) {
    std::vector<double> distances(train_row_count);
    double* sums = distances.data();
    for (size_t j = 0; j < train.table->get_column_count(); ++j) {
      const double* column = train.get_table_view().column(j).data();
      const double x = test.get_table_view()(q, j);
      for (size_t i = 0; i < train_row_count; ++i) sums[i] += (column[i] - x) * (column[i] - x);
    }
    double sum = 0;
    for (size_t neighbor_index = 0; neighbor_index < k; ++neighbor_index) {
      double* nearest = std::min_element(sums, sums + train_row_count);
      sum += train.targets[nearest - sums];
      *nearest = HUGE_VAL;
    }
    means.push_back(sum / static_cast<double>(k));
  }
  return means;
}

// The targets are random, so that any incorrect neighbor changes the mean.
TestDataset make_random_dataset(size_t row_count, size_t column_count,
                                const std::function<double(melon::Random&)>& generate_cell,
                                uint64_t seed) {
  melon::Random random(seed);
  Matrix x(row_count, std::vector<double>(column_count));
  std::vector<double> targets;
  for (std::vector<double>& row : x) {
    for (double& value : row) value = generate_cell(random);
    targets.push_back(random.uniform());
  }
  return make_regression_dataset(x, targets);
}

double compute_brute_force_difference(const TestDataset& train, const TestDataset& test, size_t k) {
  const FittedTestModel fitted("{type: knn, n_neighbors: " + std::to_string(k) + "}", train);
  return compute_max_difference(fitted.predict(test).values,
                                predict_by_brute_force(train, test, k));
}

}  // namespace

BOOST_AUTO_TEST_SUITE(knn)

BOOST_AUTO_TEST_CASE(matches_scikit_learn_without_distance_ties) {
  size_t compared_count = 0;
  for (const ReferenceCase& reference : load_reference_cases("knn")) {
    BOOST_TEST_INFO_SCOPE(reference.name);
    const PredictionResult predicted =
        FittedTestModel(reference.model, reference.train).predict(reference.test);
    for (size_t i = 0; i < reference.outputs.size(); ++i) {
      if (std::isnan(reference.outputs[i])) continue;
      BOOST_TEST(std::abs(predicted.values[i] - reference.outputs[i]) < 1e-4);  // 6 digits recorded
      ++compared_count;
    }
  }
  BOOST_TEST(compared_count > 2500);
}

BOOST_AUTO_TEST_CASE(is_exact_for_all_value_distributions) {
  using melon::Random;
  const std::vector<std::pair<std::string, std::function<double(Random&)>>> generators{
      {"normal", [](Random& r) { return r.normal(); }},
      {"binary", [](Random& r) { return r.below(5) == 0 ? 1 : 0; }},
      {"large offset", [](Random& r) { return 1.7e12 + r.normal(); }},
      {"distant clusters", [](Random& r) { return 1e8 * r.below(2) + r.normal(); }},
      {"almost tied", [](Random& r) { return r.below(3) + 1e-9 * r.uniform(); }},
      {"extreme outliers", [](Random& r) { return r.below(2000) == 0 ? 1e100 : r.normal(); }}};
  for (const auto& [name, generate_cell] : generators) {
    for (const size_t column_count : {1, 4, 65, 200}) {
      BOOST_TEST_INFO_SCOPE(name << " in " << column_count << " columns");
      const TestDataset train =
          make_random_dataset(column_count > 4 ? 200 : 1000, column_count, generate_cell, 1);
      const TestDataset test = make_random_dataset(70, column_count, generate_cell, 2);
      BOOST_TEST(compute_brute_force_difference(train, test, 1) < 1e-12);
      BOOST_TEST(compute_brute_force_difference(train, test, 7) < 1e-12);
    }
  }
}

BOOST_AUTO_TEST_CASE(is_exact_for_high_dimensional_clusters_and_large_k) {
  TestDataset all = make_blobs(600, 200, 5, 2);
  all.class_count = 0;
  std::ranges::iota(all.targets, 0);
  BOOST_TEST(compute_brute_force_difference(select_alternate_rows(all, 0),
                                            select_alternate_rows(all, 1), 70) < 1e-9);
}

// Closely spaced collinear points that span several regions, with most columns in the quantized
// tail.
BOOST_AUTO_TEST_CASE(is_exact_below_quantization_resolution) {
  double position = 0;
  size_t cell_count = 0;
  const auto generate_collinear_cell = [&](melon::Random& random) {
    if (cell_count++ % 100 == 0) position = random.uniform();
    return position * static_cast<double>(100 + cell_count % 100);
  };
  const TestDataset train = make_random_dataset(2500, 100, generate_collinear_cell, 1);
  BOOST_TEST(compute_brute_force_difference(
                 train, make_random_dataset(70, 100, generate_collinear_cell, 2), 3) < 1e-12);
}

// Both outliers are clamped in single precision, which makes the one with a single extreme value
// appear nearer.
BOOST_AUTO_TEST_CASE(orders_clamped_outliers_by_exact_distance) {
  const TestDataset train = make_regression_dataset(
      {{0, 0}, {1, 0}, {0, 1}, {1, 1}, {1e25, 0}, {1e20, 1e20}}, {0, 0, 0, 0, 0, 5});
  BOOST_TEST(
      FittedTestModel("knn", train).predict(make_regression_dataset({{0, 0}}, {0})).values[0] == 1);
}

BOOST_AUTO_TEST_CASE(predictions_are_independent_of_scale_thread_count_and_reload) {
  const TestDataset train = make_blobs(6000, 20, 3, 0.3);
  const TestDataset test = make_blobs(300, 20, 3, 0.3, 1);
  PredictionResult expected;
  melon::core::run_with_threads(1, [&] { expected = FittedTestModel("knn", train).predict(test); });
  melon::core::run_with_threads(
      8, [&] { BOOST_TEST((FittedTestModel("knn", train).predict(test) == expected)); });
  BOOST_TEST((FittedTestModel("knn", train).save_and_reload().predict(test) == expected));
  for (const double factor : {1e-200, 1e-25, 1e25, 1e200}) {
    const FittedTestModel fitted("knn", rescale_dataset(train, factor, 0));
    BOOST_TEST((fitted.predict(rescale_dataset(test, factor, 0)) == expected));
  }
}

BOOST_AUTO_TEST_CASE(integer_weights_equal_repeated_rows) {
  for (const std::string model : {"knn", "{type: knn, weights: distance}"}) {
    TestDataset dataset = make_blobs(300, 2, 4, 1);
    const TestDataset repeated = assign_weights_and_repeat_rows(dataset);
    BOOST_TEST(compute_max_difference(FittedTestModel(model, dataset).predict(dataset).scores,
                                      FittedTestModel(model, repeated).predict(dataset).scores) <
               1e-12);
  }
}

BOOST_AUTO_TEST_CASE(ties_go_to_lowest_row_and_class_index) {
  const TestDataset train = make_classification_dataset({{1}, {-1}}, {1, 0});
  const TestDataset middle = make_classification_dataset({{0}}, {0});
  BOOST_TEST(FittedTestModel("{type: knn, n_neighbors: 1}", train).predict(middle).values[0] == 1);
  BOOST_TEST(FittedTestModel("{type: knn, n_neighbors: 2}", train).predict(middle).values[0] == 0);
}

BOOST_AUTO_TEST_CASE(distance_weighting_uses_only_exact_matches_if_any) {
  const TestDataset train = make_regression_dataset({{0}, {0}, {3}}, {1, 3, 10});
  const FittedTestModel fitted("{type: knn, n_neighbors: 3, weights: distance}", train);
  BOOST_TEST(compute_max_difference(
                 fitted.predict(make_regression_dataset({{0}, {1}}, {0, 0})).values, {2, 3.6}) <
             1e-12);
}

BOOST_AUTO_TEST_CASE(uses_all_rows_and_warns_when_k_exceeds_row_count) {
  const TestDataset one_class = make_classification_dataset({{4}}, {1});
  const FittedTestModel fitted("knn", one_class);
  BOOST_TEST(fitted.predict(one_class).scores == (std::vector<double>{0, 1}));
  BOOST_TEST(fitted.get_training_log().warnings.size() == 1);
}

BOOST_AUTO_TEST_SUITE_END()
