#include <boost/test/unit_test.hpp>
#include <cmath>
#include <functional>
#include <melon/random.hpp>

#include "plugins/ensembles/helpers.hpp"
#include "system/parallel.hpp"

using namespace melon::test;
using boost::test_tools::tolerance;

namespace {

std::string make_boosting_yaml(const std::string& parameters) {
  return "{type: gradient_boosting, " + parameters + "}";
}

// One tree with the full, unregularized Newton step.
std::string make_single_tree_yaml(const std::string& extra_parameters) {
  return make_boosting_yaml(
      "n_estimators: 1, learning_rate: 1, reg_lambda: 0, min_samples_leaf: 1, " + extra_parameters);
}

// Cells come from generate_cell(column, random). The target depends on every column.
TestDataset generate_dataset(size_t row_count, const std::vector<size_t>& category_counts,
                             const std::function<double(size_t, melon::Random&)>& generate_cell) {
  melon::Random random(row_count);
  const size_t column_count = category_counts.size();
  TestDataset dataset = make_regression_dataset(Matrix(row_count, Vector(column_count)),
                                                Vector(row_count), category_counts);
  double* targets = dataset.targets.data();
  for (size_t j = 0; j < column_count; ++j) {
    double* cells = dataset.table->get_column(j).data();
    const double effect = random.normal();
    for (size_t i = 0; i < row_count; ++i) {
      cells[i] = generate_cell(j, random);
      targets[i] += effect * (std::isnan(cells[i]) ? -1 : std::sin(cells[i]));
    }
  }
  return dataset;
}

// Returns the minimum mean squared error of any single threshold, by exhaustive search.
double compute_best_stump_error(const TestDataset& dataset) {
  const auto n = static_cast<double>(dataset.size());
  double sum = 0;
  double squares = 0;
  for (const double y : dataset.targets) {
    sum += y;
    squares += y * y;
  }
  double best = 0;
  for (size_t j = 0; j < dataset.get_table_view().columns(); ++j) {
    std::array<std::array<double, 2>, 256> by_value{};  // index 255 is for missing values
    for (size_t i = 0; i < dataset.size(); ++i) {
      const double cell = dataset.get_table_view()(i, j);
      auto& [count, total] = by_value.at(std::isnan(cell) ? 255 : static_cast<size_t>(cell));
      count += 1;
      total += dataset.targets[i];
    }
    for (auto [count, total] : {by_value[255], {0, 0}}) {
      for (size_t value = 0; value < 255; ++value) {
        count += by_value[value][0];
        total += by_value[value][1];
        if (count == 0 || count == n) continue;
        best = std::max(best, total * total / count + (sum - total) * (sum - total) / (n - count));
      }
    }
  }
  return (squares - best) / n;
}

// Returns datasets that together cover every histogram layout.
std::vector<TestDataset> make_layout_datasets() {
  using CategoryCounts = std::vector<size_t>;
  auto draw_integer = [](melon::Random& random, size_t count) {
    return static_cast<double>(random.below(count));
  };
  return {
      generate_dataset(300, CategoryCounts(21),
                       [&](size_t j, auto& random) { return draw_integer(random, 2 + 12 * j); }),
      generate_dataset(4200, CategoryCounts(27),
                       [&](size_t j, auto& random) { return draw_integer(random, 2 + j / 9); }),
      generate_dataset(500, CategoryCounts(90),
                       [&](size_t, auto& random) {
                         return random.below(20) > 0 ? 7 : draw_integer(random, 200);
                       }),
      generate_dataset(500, CategoryCounts(9),
                       [&](size_t j, auto& random) {
                         return random.below(9) < j ? NAN : draw_integer(random, 4);
                       }),
      generate_dataset(40000, CategoryCounts(2),
                       [&](size_t, auto& random) { return draw_integer(random, 50); })};
}

}  // namespace

BOOST_AUTO_TEST_SUITE(gradient_boosting)

BOOST_AUTO_TEST_CASE(matches_scikit_learn_when_bins_are_exact) {
  const Vector missing_mask = load_reference_values("missing_mask");
  for (const std::string target : {"number", "two", "three"}) {
    const TestDataset dataset = load_reference_dataset(target);
    for (size_t i = 0; i < dataset.size(); ++i) {
      if (missing_mask[i] != 0) dataset.table->get_column(1)[i] = NAN;
    }
    const PredictionResult predicted =
        FittedTestModel(make_boosting_yaml("n_estimators: 10, max_leaves: 5"), dataset)
            .predict(dataset);
    Vector actual = predicted.values;
    for (size_t i = 0; i < actual.size() && dataset.class_count > 0; ++i)
      actual[i] = predicted.get_score(i, 1);
    BOOST_TEST(compute_max_difference(actual, load_reference_values("gradient_" + target)) < 1e-6,
               target);
  }
}

BOOST_AUTO_TEST_CASE(every_layout_finds_the_best_split_and_training_loss_matches_predictions) {
  for (const TestDataset& dataset : make_layout_datasets()) {
    BOOST_TEST(
        compute_mean_squared_error(FittedTestModel(make_single_tree_yaml("max_depth: 1"), dataset),
                                   dataset) == compute_best_stump_error(dataset),
        tolerance(1e-9));
    PredictionResult expected;
    for (const size_t thread_count : {1, 2, 8}) {
      melon::core::run_with_threads(thread_count, [&] {
        const FittedTestModel fitted(make_boosting_yaml("n_estimators: 5"), dataset);
        BOOST_TEST(
            get_curve_values(fitted, "loss").back() == compute_mean_squared_error(fitted, dataset),
            tolerance(1e-9));
        if (thread_count == 1) expected = fitted.predict(dataset);
        BOOST_TEST((fitted.predict(dataset) == expected));
      });
    }
  }
}

BOOST_AUTO_TEST_CASE(unlimited_tree_fits_any_function_of_its_columns) {
  for (const TestDataset& dataset : make_layout_datasets()) {
    BOOST_TEST(compute_mean_squared_error(
                   FittedTestModel(make_single_tree_yaml("max_leaves: 5000"), dataset), dataset) <
               1e-10);
  }
}

// A single row uses tree traversal. A batch uses QuickScorer if the tree has at most 64 leaves.
BOOST_AUTO_TEST_CASE(batch_prediction_equals_single_row_prediction) {
  const std::vector<size_t> categories{0, 5, 0, 70, 3000};
  const TestDataset dataset = generate_dataset(333, categories, [&](size_t j, auto& random) {
    if (random.below(8) == 0) return double{NAN};
    return categories[j] > 0 ? static_cast<double>(random.below(categories[j])) : random.normal();
  });
  for (const std::string max_leaves : {"2", "9", "64", "65"}) {
    const FittedTestModel fitted(
        make_boosting_yaml("n_estimators: 8, min_samples_leaf: 1, max_leaves: " + max_leaves),
        dataset);
    Vector single_row_predictions;
    for (melon::core::RowIndex i = 0; i < dataset.size(); ++i)
      single_row_predictions.push_back(fitted.predict(dataset.select_subset({i})).values[0]);
    BOOST_TEST(fitted.predict(dataset).values == single_row_predictions);
    BOOST_TEST(
        get_curve_values(fitted, "loss").back() == compute_mean_squared_error(fitted, dataset),
        tolerance(1e-9));
  }
}

BOOST_AUTO_TEST_CASE(one_split_separates_any_category_subset) {
  for (const size_t categories : {6, 255, 256, 700}) {
    Matrix x;
    Vector y;
    for (size_t c = 0; c <= categories; ++c) {
      x.push_back({c < categories ? static_cast<double>(c) : NAN});
      y.push_back(c % 3 == 1 ? 5 : 0);
    }
    const TestDataset dataset = make_regression_dataset(x, y, {categories});
    const FittedTestModel fitted(make_single_tree_yaml("max_leaves: 2"), dataset);
    BOOST_TEST(compute_max_difference(fitted.save_and_reload().predict(dataset).values, y) < 1e-6);
    BOOST_TEST(get_curve_values(fitted, "loss")[0] < 1e-12);
  }
}

BOOST_AUTO_TEST_CASE(weak_signal_is_preferred_to_high_cardinality_noise) {
  melon::Random random(1);
  Matrix x;
  Vector y;
  for (size_t i = 0; i < 3000; ++i) {
    x.push_back({static_cast<double>(i % 2), static_cast<double>(random.below(200))});
    y.push_back(0.3 * x[i][0] + random.normal());  // gain about 67; best noise subset about 127
  }
  const std::string json = FittedTestModel(make_single_tree_yaml("max_leaves: 2"),
                                           make_regression_dataset(x, y, {0, 200}))
                               .describe();
  BOOST_TEST(contains_text(json, R"("importances":[1,0])"));
}

BOOST_AUTO_TEST_CASE(unseen_missing_value_or_category_takes_the_majority_branch) {
  for (const size_t categories : {0, 3}) {
    for (const double majority_value : {0, 1}) {
      const TestDataset dataset = make_regression_dataset({{0}, {majority_value}, {1}},
                                                          {0, majority_value, 1}, {categories});
      const TestDataset unseen_dataset =
          make_regression_dataset({{NAN}, {categories > 0 ? 2 : NAN}}, {0, 0}, {categories});
      const PredictionResult predicted =
          FittedTestModel(make_single_tree_yaml("max_leaves: 2"), dataset).predict(unseen_dataset);
      BOOST_TEST(compute_max_difference(predicted.values, {majority_value, majority_value}) < 1e-6);
    }
  }
}

BOOST_AUTO_TEST_CASE(fit_is_invariant_to_offset_and_scale) {
  const std::string yaml =
      make_boosting_yaml("n_estimators: 3, learning_rate: 1, reg_lambda: 0, min_samples_leaf: 1");
  for (const Matrix& x : {Matrix{{0.3}, {0.3}, {0.30000000000000004}, {0.30000000000000004}},
                          Matrix{{1700000001}, {1700000002}, {1700000003}, {1700000004}}}) {
    for (const auto& [low, high] : {std::pair{1e-9, 3e-9}, {1e9, 1e9 + 1}, {-1e200, 1e200}}) {
      const TestDataset dataset = make_regression_dataset(x, {low, low, high, high});
      BOOST_TEST(compute_max_difference(
                     FittedTestModel(yaml, dataset).save_and_reload().predict(dataset).values,
                     dataset.targets) < (high - low) * 1e-12);
    }
  }
}

BOOST_AUTO_TEST_CASE(integer_weights_equal_repeated_rows) {
  for (const std::string target : {"number", "three"}) {
    TestDataset weighted = load_reference_dataset(target);
    std::vector<melon::core::RowIndex> rows;
    for (melon::core::RowIndex i = 0; i < weighted.size(); ++i) rows.insert(rows.end(), i % 4, i);
    const TestDataset repeated = weighted.select_subset(rows);
    for (size_t i = 0; i < weighted.size(); ++i) weighted.weights.push_back(i % 4);
    const PredictionResult a =
        FittedTestModel(make_boosting_yaml("n_estimators: 20"), weighted).predict(weighted);
    const PredictionResult b =
        FittedTestModel(make_boosting_yaml("n_estimators: 20"), repeated).predict(weighted);
    BOOST_TEST(compute_max_difference(a.values, b.values) < 1e-7);
    if (weighted.class_count > 0) BOOST_TEST(compute_max_difference(a.scores, b.scores) < 1e-7);
  }
}

BOOST_AUTO_TEST_CASE(rare_value_is_split_once_it_reaches_min_samples_leaf) {
  for (const auto& [rare_row_count, weight] : {std::pair{19, 1}, {20, 1}, {1, 19}, {1, 20}}) {
    TestDataset dataset = make_regression_dataset(Matrix(3000, {0}), Vector(3000));
    if (weight > 1) dataset.weights.assign(dataset.size(), weight);
    for (int i = 0; i < rare_row_count; ++i)
      dataset.table->get_column(0)[2999 - i] = dataset.targets[2999 - i] = 1;
    const FittedTestModel fitted(make_boosting_yaml("n_estimators: 1"), dataset);
    BOOST_TEST(read_description_number(fitted, "leaves") == (rare_row_count * weight < 20 ? 1 : 2));
  }
}

BOOST_AUTO_TEST_CASE(fit_is_invariant_to_weight_scale_without_regularization) {
  TestDataset dataset = load_reference_dataset("number");
  const Vector expected =
      FittedTestModel(make_single_tree_yaml("max_leaves: 8"), dataset).predict(dataset).values;
  for (const double weight : {1e-12, 1e15}) {
    dataset.weights.assign(dataset.size(), weight);
    BOOST_TEST(
        compute_max_difference(FittedTestModel(make_single_tree_yaml("max_leaves: 8"), dataset)
                                   .predict(dataset)
                                   .values,
                               expected) < 1e-6);
  }
}

BOOST_AUTO_TEST_CASE(training_loss_decreases_and_equals_log_loss) {
  const TestDataset dataset = load_bundled_dataset("votes.csv");
  const FittedTestModel fitted("gradient_boosting", dataset);
  const Vector losses = get_curve_values(fitted, "loss");
  BOOST_REQUIRE(losses.size() == 100);
  BOOST_TEST(std::ranges::is_sorted(losses, std::greater()));
  const PredictionResult predicted = fitted.predict(dataset);
  double loss = 0;
  for (size_t i = 0; i < dataset.size(); ++i)
    loss -= std::log(predicted.get_score(i, dataset.get_rows().label(i)));
  BOOST_TEST(losses.back() == loss / static_cast<double>(dataset.size()), tolerance(1e-9));
}

BOOST_AUTO_TEST_CASE(early_stopping_keeps_the_round_with_minimum_validation_loss) {
  const TestDataset dataset = make_blobs(600, 5, 2, 0.4, 1);
  TestDataset validation = make_blobs(300, 5, 2, 0.4, 1);
  for (size_t i = 0; i < validation.size(); i += 5)
    validation.targets[i] = 1 - validation.targets[i];
  for (const TestDataset* validation_dataset :
       std::array<const TestDataset*, 2>{&validation, nullptr}) {
    const FittedTestModel fitted(make_boosting_yaml("early_stopping: true, n_iter_no_change: 4"),
                                 dataset, {.validation = validation_dataset});
    const Vector losses = get_curve_values(fitted, "validation_loss");
    const size_t best = std::ranges::min_element(losses) - losses.begin() + 1;
    BOOST_TEST(losses.size() == best + 4);
    BOOST_TEST(read_description_number(fitted, "stopped_early_at") == best);
    BOOST_TEST(predict_stages(fitted, dataset).size() == best);
  }
}

BOOST_AUTO_TEST_CASE(importance_is_proportional_to_split_gain) {
  const TestDataset dataset =
      make_regression_dataset({{0, 0}, {0, 1}, {1, 0}, {1, 1}}, {0, 1, 3, 4});
  const std::string json =
      FittedTestModel(make_single_tree_yaml("max_leaves: 4"), dataset).describe();
  BOOST_TEST(std::stod(json.substr(json.find('[') + 1)) == 0.9, tolerance(1e-6));  // 3² / (3² + 1²)
}

BOOST_AUTO_TEST_CASE(table_too_small_to_split_predicts_the_mean_and_warns) {
  for (const TestDataset& dataset :
       {make_regression_dataset({{1}}, {2}), make_regression_dataset({{1}, {2}}, {1, 3})}) {
    const FittedTestModel fitted("gradient_boosting", dataset);
    BOOST_TEST(fitted.predict(dataset).values[0] == 2);
    BOOST_TEST(fitted.get_training_log().warnings.size() == 1U);
  }
}

BOOST_AUTO_TEST_SUITE_END()
