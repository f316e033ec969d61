#include <boost/test/unit_test.hpp>
#include <melon/random.hpp>
#include <numeric>
#include <set>

#include "plugins/trees/support.hpp"
#include "support/tolerance.hpp"
#include "system/parallel.hpp"

using namespace melon::test;

namespace {

Matrix make_single_column_matrix(const std::vector<double>& cells) {
  Matrix x;
  for (const double cell : cells) x.push_back({cell});
  return x;
}

bool is_exact_fit(const TestDataset& dataset, const std::string& parameters = "") {
  return FittedTestModel(make_tree_yaml(parameters), dataset)
             .save_and_reload()
             .predict(dataset)
             .values == dataset.targets;
}

// Classes alternate along one column, so each split separates only one row.
void check_degenerate_tree(size_t depth) {
  std::vector<double> cells(depth + 1);
  std::ranges::iota(cells, 0);
  std::vector<double> labels = cells;
  for (double& label : labels) label = std::fmod(label, 2);
  const TestDataset dataset = make_classification_dataset(make_single_column_matrix(cells), labels);
  const FittedTestModel fitted =
      FittedTestModel(make_tree_yaml("prune: cost_complexity, ccp_alpha: 0"), dataset)
          .save_and_reload();
  const std::string json = fitted.describe();  // too large to parse as JSON
  const std::string key = "\"depth\":";
  BOOST_TEST(std::stod(json.substr(json.find(key) + key.size(), 20)) == static_cast<double>(depth));
  const auto last_row = static_cast<melon::core::RowIndex>(depth);
  BOOST_TEST(fitted.compute_accuracy(
                 dataset.select_subset({0, 1, last_row / 2, last_row - 1, last_row})) == 1);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(decision_tree)

BOOST_AUTO_TEST_CASE(splits_adjacent_floating_point_values) {
  const double min_positive = std::numeric_limits<double>::denorm_min();
  const double max_finite = std::numeric_limits<double>::max();
  for (const char* parameters : {"", "max_bins: 4"}) {
    for (const std::vector<double>& cells :
         Matrix{{0.3, 0.30000000000000004, 0.3, 1},
                {1700000001, 1700000002, 1700000003, 1700000004},
                {-min_positive, 0, min_positive, 2 * min_positive},
                {-max_finite, max_finite / 2, std::nextafter(max_finite, 0), max_finite}})
      BOOST_TEST(is_exact_fit(
          make_classification_dataset(make_single_column_matrix(cells), {0, 1, 0, 1}), parameters));
  }
}

BOOST_AUTO_TEST_CASE(ranks_many_values_that_differ_in_their_last_bits) {
  std::vector<double> cells{1700000000};
  while (cells.size() < 1000) cells.push_back(std::nextafter(cells.back(), HUGE_VAL));
  melon::Random(1).shuffle(cells);
  BOOST_TEST(is_exact_fit(make_regression_dataset(make_single_column_matrix(cells), cells)));
}

BOOST_AUTO_TEST_CASE(negative_and_positive_zero_share_a_bin) {
  BOOST_TEST(ParsedTreeDescription(FittedTestModel(make_tree_yaml(), make_classification_dataset(
                                                                         {{-0.0}, {0.0}}, {0, 1})))
                 .nodes.size() == 1);
}

BOOST_AUTO_TEST_CASE(fits_targets_of_any_scale_or_origin) {
  for (const auto& [low, high] :
       {std::pair(1e-9, 3e-9), {1e9, 1e9 + 1}, {1e-200, 3e-200}, {-1e200, 1e200}}) {
    const TestDataset dataset =
        make_regression_dataset(make_single_column_matrix({1, 2, 3, 4}), {low, low, high, high});
    BOOST_TEST(is_exact_fit(dataset, "max_depth: 1"));
  }
}

BOOST_AUTO_TEST_CASE(zero_gain_splits_allow_learning_xor) {
  for (const size_t category_count : {0, 2, 9}) {
    for (const size_t copies : {1, 20}) {
      Matrix x;
      std::vector<double> labels;
      for (size_t i = 0; i < 4 * copies; ++i) {
        x.push_back({static_cast<double>(i & 1U), static_cast<double>(i >> 1U & 1U)});
        labels.push_back(x[i][0] == x[i][1] ? 0 : 1);
      }
      const TestDataset dataset =
          make_classification_dataset(x, labels, {category_count, category_count});
      BOOST_TEST(is_exact_fit(dataset));
      BOOST_TEST(
          ParsedTreeDescription(FittedTestModel(make_tree_yaml("criterion: entropy"), dataset))
              .nodes[0]
              .column.value_or(SIZE_MAX) == 0);
      BOOST_TEST(ParsedTreeDescription(FittedTestModel(make_tree_yaml("min_gain: 0.001"), dataset))
                     .nodes.size() == 1);
    }
  }
}

BOOST_AUTO_TEST_CASE(unseen_missing_value_takes_the_branch_with_more_weight) {
  TestDataset dataset =
      make_classification_dataset(make_single_column_matrix({1, 2, 3}), {0, 0, 1});
  const TestDataset missing_dataset = make_regression_dataset({{NAN}}, {0});
  BOOST_TEST(FittedTestModel(make_tree_yaml(), dataset).predict(missing_dataset).values[0] == 0);
  dataset.weights = {1, 1, 3};
  BOOST_TEST(FittedTestModel(make_tree_yaml(), dataset).predict(missing_dataset).values[0] == 1);
  BOOST_TEST(is_close(FittedTestModel(make_tree_yaml("missing: fractional"), dataset)
                          .save_and_reload()
                          .predict(missing_dataset)
                          .get_score(0, 1),
                      0.6, 1e-14));
}

BOOST_AUTO_TEST_CASE(splits_missing_from_known_values) {
  BOOST_TEST(
      is_exact_fit(make_classification_dataset({{1}, {2}, {NAN}}, {0, 0, 1}), "max_depth: 1"));
  BOOST_TEST(
      is_exact_fit(make_classification_dataset({{0}, {1}, {NAN}}, {0, 0, 1}, {2}), "max_depth: 1"));
}

BOOST_AUTO_TEST_CASE(unseen_category_takes_the_missing_value_branch) {
  const TestDataset dataset = make_classification_dataset(
      make_single_column_matrix({0, 0, 0, 1, NAN}), {0, 0, 0, 1, 1}, {3});
  const TestDataset unseen_dataset =
      make_regression_dataset(make_single_column_matrix({2, NAN}), {0, 0}, {3});
  BOOST_TEST(FittedTestModel(make_tree_yaml(), dataset).predict(unseen_dataset).values ==
             std::vector<double>({1, 1}));
}

// Covers every representation of a category set: one-word bitset, multi-word bitset and list.
BOOST_AUTO_TEST_CASE(fits_high_cardinality_categorical_columns) {
  for (const size_t class_count : {0, 2, 30}) {
    BOOST_TEST(is_exact_fit(make_mixed_dataset(
        {.row_count = 3000, .class_count = class_count, .category_counts = {20, 300, 5000}})));
  }
}

BOOST_AUTO_TEST_CASE(groups_many_categories_by_class) {
  Matrix x;
  std::vector<double> labels;
  for (size_t i = 0; i < 600; ++i) {
    x.push_back({static_cast<double>(i % 120)});
    labels.push_back(static_cast<double>(i % 5));
  }
  BOOST_TEST(is_exact_fit(make_classification_dataset(x, labels, {120}), "max_leaves: 5"));
}

BOOST_AUTO_TEST_CASE(integer_weights_equal_repeated_rows) {
  for (const size_t class_count : {0, 2, 5}) {
    TestDataset dataset = make_mixed_dataset(
        {.class_count = class_count, .missing_fraction = 0.05, .category_counts = {4}});
    std::vector<melon::core::RowIndex> copies;
    for (size_t i = 0; i < dataset.size(); ++i) copies.insert(copies.end(), i % 3, i);
    const FittedTestModel repeated(make_tree_yaml(), dataset.select_subset(copies));
    for (size_t i = 0; i < dataset.size(); ++i)
      dataset.weights.push_back(static_cast<double>(i % 3));
    BOOST_TEST(FittedTestModel(make_tree_yaml(), dataset).predict(dataset).values ==
                   repeated.predict(dataset).values,
               boost::test_tools::tolerance(1e-12) << boost::test_tools::per_element());
  }
}

// Such weights occur in the late rounds of boosting.
BOOST_AUTO_TEST_CASE(extreme_weights_give_a_shallow_exact_fit) {
  for (const size_t class_count : {2, 5}) {
    TestDataset dataset = make_mixed_dataset({.row_count = 2000, .class_count = class_count});
    melon::Random random(3);
    for (size_t i = 0; i < dataset.size(); ++i)
      dataset.weights.push_back(std::pow(10, -250 * random.uniform()));
    BOOST_TEST(is_exact_fit(dataset));
    BOOST_TEST(ParsedTreeDescription(FittedTestModel(make_tree_yaml(), dataset)).facts.at("depth") <
               200);
  }
}

BOOST_AUTO_TEST_CASE(handles_single_row_constant_columns_and_absent_class) {
  TestDataset dataset = make_classification_dataset({{1, NAN}, {1, NAN}, {1, NAN}}, {2, 0, 1});
  dataset.weights = {3, 1, 0};
  BOOST_TEST(
      FittedTestModel(make_tree_yaml(), dataset).predict(dataset.select_subset({0})).scores ==
      std::vector<double>({0.25, 0, 0.75}));
  BOOST_TEST(is_exact_fit(make_regression_dataset({{5}}, {7})));
}

BOOST_AUTO_TEST_CASE(bins_have_equal_row_counts_except_for_a_frequent_value) {
  std::vector<double> cells(2000, 500.5);
  std::iota(cells.begin(), cells.begin() + 1000, 1);
  const ParsedTreeDescription model(
      FittedTestModel(make_tree_yaml("max_bins: 11"),
                      make_regression_dataset(make_single_column_matrix(cells), cells)));
  std::multiset<double> leaf_weights;
  for (const melon::TreeNode& node : model.nodes) {
    if (!node.column) leaf_weights.insert(node.weight);
  }
  BOOST_TEST(leaf_weights.size() == 11);
  BOOST_TEST(leaf_weights.count(100) == 10);
}

BOOST_AUTO_TEST_CASE(max_leaves_counts_every_branch_of_a_multiway_split) {
  const TestDataset dataset = make_mixed_dataset({.category_counts = {3, 8}});
  for (const int max_leaves : {2, 5, 12}) {
    const FittedTestModel fitted(
        make_tree_yaml("categorical_split: multiway, max_leaves: " + std::to_string(max_leaves)),
        dataset);
    BOOST_TEST(ParsedTreeDescription(fitted).facts.at("leaves") == max_leaves);
  }
}

BOOST_AUTO_TEST_CASE(holdout_pruning_reduces_overfitting) {
  const TestDataset dataset = make_blobs(6000, 3, 2, 0.5);
  std::vector<melon::core::RowIndex> rows(3000);
  std::ranges::iota(rows, 0);
  const TestDataset train = dataset.select_subset(rows);
  std::ranges::iota(rows, 3000);
  const TestDataset test = dataset.select_subset(rows);
  const double unpruned_accuracy = FittedTestModel(make_tree_yaml(), train).compute_accuracy(test);
  for (const char* parameters : {"prune: pre", "prune: post"}) {
    const FittedTestModel pruned(make_tree_yaml(parameters), train);
    BOOST_TEST(pruned.compute_accuracy(test) > unpruned_accuracy + 0.02);
    BOOST_TEST(ParsedTreeDescription(pruned).nodes[0].weight == 2250);
  }
}

BOOST_AUTO_TEST_CASE(large_tree_is_independent_of_thread_count) {
  const MixedDatasetOptions options{
      .row_count = 45000, .class_count = 3, .missing_fraction = 0.02, .category_counts = {12}};
  TestDataset dataset = make_mixed_dataset(options);
  std::set<std::string> serialized_models;
  for (const size_t thread_count : {1, 2, 8}) {
    dataset.table->clear_cache();
    melon::core::run_with_threads(thread_count, [&] {
      const FittedTestModel fitted(make_tree_yaml(), dataset);
      serialized_models.insert(fitted.get_model().save(fitted.make_call_context()));
      BOOST_TEST(fitted.save_and_reload().compute_accuracy(dataset) == 1);
    });
  }
  BOOST_TEST(serialized_models.size() == 1);
}

BOOST_AUTO_TEST_CASE(corrupted_model_is_rejected_or_safe_to_use) {
  const TestDataset dataset = make_mixed_dataset(
      {.row_count = 12, .class_count = 3, .missing_fraction = 0.2, .category_counts = {3, 9}});
  for (const char* parameters :
       {"max_depth: 2", "categorical_split: multiway, missing: fractional"}) {
    const FittedTestModel fitted(make_tree_yaml(parameters), dataset);
    const std::string bytes = fitted.get_model().save(fitted.make_call_context());
    size_t rejected_count = 0;
    for (size_t offset = 0; offset < bytes.size(); ++offset) {
      std::string corrupted = bytes;
      corrupted[offset] = static_cast<char>(corrupted[offset] ^ (1 << offset % 7));
      const std::string error_message = get_exception_message([&] {
        const auto model = melon::core::Model::load(corrupted, fitted.make_call_context());
        std::vector<double> values(dataset.size());
        model.predict(dataset.get_table_view(), {values}, fitted.make_call_context());
        model.describe(fitted.make_call_context());
      });
      rejected_count += error_message.empty() ? 0 : 1;
    }
    BOOST_TEST(rejected_count > bytes.size() / 4);
  }
}

BOOST_AUTO_TEST_CASE(deep_tree_fits_saves_loads_and_predicts) { check_degenerate_tree(5000); }

// Disabled by default because it takes five billion steps. Run it with
// --run_test=decision_tree/a_tree_100000_levels_deep
BOOST_AUTO_TEST_CASE(a_tree_100000_levels_deep, *boost::unit_test::disabled()) {
  check_degenerate_tree(100000);
}

BOOST_AUTO_TEST_SUITE_END()
