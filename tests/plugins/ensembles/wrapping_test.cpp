// Properties that hold for every ensemble and any base model.
#include <array>
#include <boost/test/unit_test.hpp>
#include <cmath>

#include "plugins/ensembles/helpers.hpp"
#include "system/parallel.hpp"

using namespace melon::test;

namespace {

constexpr std::array ensemble_types{"adaboost", "multiboost", "bagging", "gradient_boosting"};

std::string make_ensemble_yaml(const std::string& type, const std::string& base) {
  return "{type: " + type + ", base: " + base + "}";
}

double compute_test_accuracy(const std::string& yaml) {
  return FittedTestModel(yaml, make_disk_dataset(300, 1))
      .compute_accuracy(make_disk_dataset(1000, 2));
}

// `make_row` maps two standard normal values to two features and a class label.
void check_boosting_improves_accuracy(const std::string& base, Vector (*make_row)(double, double)) {
  auto make_dataset = [&](size_t row_count, uint64_t seed) {
    TestDataset dataset = make_disk_dataset(row_count, seed);
    for (size_t i = 0; i < row_count; ++i) {
      const Vector row_values =
          make_row(dataset.get_table_view()(i, 0), dataset.get_table_view()(i, 1));
      dataset.table->get_column(0)[i] = row_values[0];
      dataset.table->get_column(1)[i] = row_values[1];
      dataset.targets[i] = row_values[2];
    }
    return dataset;
  };
  const TestDataset training = make_dataset(300, 1);
  const TestDataset test = make_dataset(2000, 2);
  const double base_accuracy = FittedTestModel(base, training).compute_accuracy(test);
  for (const std::string type : {"adaboost", "multiboost"}) {
    const double boosted_accuracy =
        FittedTestModel(make_ensemble_yaml(type, base), training).compute_accuracy(test);
    BOOST_TEST(boosted_accuracy > base_accuracy + 0.1, type << ": base accuracy " << base_accuracy
                                                            << ", boosted accuracy "
                                                            << boosted_accuracy);
  }
}

}  // namespace

BOOST_AUTO_TEST_SUITE(wrapping)

BOOST_AUTO_TEST_CASE(boosting_learns_a_band_from_linear_svms) {
  check_boosting_improves_accuracy("{type: svm, kernel: linear}", [](double u, double v) {
    return Vector{u, v, std::abs(u) < 0.6 ? 1.0 : 0.0};
  });
}

// The class depends on the small difference between two columns, which regularization prevents a
// single model from using.
BOOST_AUTO_TEST_CASE(boosting_improves_regularized_logistic_regression) {
  check_boosting_improves_accuracy("{type: logistic_regression, C: 0.01}", [](double u, double v) {
    return Vector{u, u + 0.2 * v, v > 0 ? 1.0 : 0.0};
  });
}

BOOST_AUTO_TEST_CASE(boosting_supports_kernel_svm_and_ensemble_bases) {
  const std::string stumps =
      "{type: bagging, n_estimators: 3, base: {type: decision_tree, max_depth: 1}}";
  const std::string two_round_adaboost = "{type: adaboost, n_estimators: 2}";
  for (const std::string type : {"adaboost", "multiboost"}) {
    for (const std::string& base : {stumps, two_round_adaboost}) {
      BOOST_TEST(compute_test_accuracy(make_ensemble_yaml(type, base)) >
                 compute_test_accuracy(base) + 0.15);
    }
    BOOST_TEST(compute_test_accuracy(make_ensemble_yaml(type, "svm")) > 0.95);
  }
}

BOOST_AUTO_TEST_CASE(bagging_improves_single_feature_members) {
  const TestDataset dataset = make_blobs(600, 8, 3, 0.8);
  for (const std::string base :
       {"logistic_regression", "svm", "{type: adaboost, n_estimators: 5}"}) {
    const FittedTestModel fitted(
        "{type: bagging, n_estimators: 30, max_features: 1, base: " + base + "}", dataset);
    const double single_member_accuracy =
        FittedTestModel("{type: bagging, n_estimators: 1, max_features: 1, base: " + base + "}",
                        dataset)
            .compute_accuracy(dataset);
    BOOST_TEST(fitted.compute_accuracy(dataset) > single_member_accuracy + 0.1,
               base << ": single member accuracy " << single_member_accuracy
                    << ", ensemble accuracy " << fitted.compute_accuracy(dataset));
  }
}

BOOST_AUTO_TEST_CASE(predictions_are_independent_of_threads_reload_batching_and_staging) {
  const TestDataset dataset = make_blobs(400, 5, 3, 0.7);
  for (const std::string type : ensemble_types) {
    const FittedTestModel expected(type, dataset);
    const PredictionResult predicted = expected.predict(dataset);
    for (const size_t thread_count : {1, 2, 8}) {
      melon::core::run_with_threads(thread_count, [&] {
        const FittedTestModel fitted = FittedTestModel(type, dataset).save_and_reload();
        BOOST_TEST((fitted.predict(dataset) == predicted), type);
        BOOST_TEST((fitted.describe() == expected.describe()), type);
      });
    }
    BOOST_TEST((predict_stages(expected, dataset).back() == predicted), type);
    BOOST_TEST(expected.predict(dataset.select_subset({333})).get_score(0, 2) ==
               predicted.get_score(333, 2));
  }
}

BOOST_AUTO_TEST_CASE(staged_prediction_matches_ensemble_of_that_size) {
  const TestDataset dataset = make_blobs(200, 3, 3, 0.7);
  for (const std::string type : {"adaboost", "bagging", "gradient_boosting"}) {
    BOOST_TEST((predict_stages(FittedTestModel(type, dataset), dataset)[6] ==
                FittedTestModel("{type: " + type + ", n_estimators: 7}", dataset).predict(dataset)),
               type);
  }
}

BOOST_AUTO_TEST_CASE(zero_weight_class_has_zero_probability_and_preserves_other_labels) {
  TestDataset dataset = make_blobs(300, 4, 3, 4);
  for (const double label : dataset.targets) dataset.weights.push_back(label == 0 ? 0 : 1);
  for (const std::string type : ensemble_types) {
    const PredictionResult predicted = FittedTestModel(type, dataset).predict(dataset);
    for (size_t i = 0; i < dataset.size(); ++i) {
      BOOST_REQUIRE(predicted.get_score(i, 0) == 0);
      if (dataset.weights[i] > 0) BOOST_REQUIRE(predicted.values[i] == dataset.targets[i]);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(one_vs_rest)

BOOST_AUTO_TEST_CASE(class_score_matches_its_binary_model) {
  const TestDataset dataset = load_bundled_dataset("iris.csv");
  const PredictionResult multiclass_prediction =
      FittedTestModel("one_vs_rest", dataset).save_and_reload().predict(dataset);
  for (size_t k = 0; k < 3; ++k) {
    TestDataset binary = dataset;
    binary.class_count = 2;
    for (double& label : binary.targets) label = label == static_cast<double>(k) ? 1 : 0;
    const PredictionResult binary_prediction =
        FittedTestModel("linear_svm", binary).predict(binary);
    for (size_t i = 0; i < dataset.size(); ++i)
      BOOST_REQUIRE(multiclass_prediction.get_score(i, k) == binary_prediction.get_score(i, 1));
  }
}

BOOST_AUTO_TEST_CASE(probabilities_sum_to_1_and_are_zero_for_absent_class) {
  const TestDataset dataset = make_classification_dataset({{0}, {0}, {0}, {0}}, {0, 2, 2, 3});
  const PredictionResult predicted =
      FittedTestModel(make_ensemble_yaml("one_vs_rest", "dummy"), dataset)
          .predict(dataset.select_subset({0}));
  BOOST_TEST(predicted.scores == (Vector{0.25, 0, 0.5, 0.25}));
}

BOOST_AUTO_TEST_CASE(absent_class_is_never_predicted_from_decision_values) {
  const TestDataset dataset = make_classification_dataset({{0, 0}, {4, 0}, {0, 4}}, {1, 2, 3});
  BOOST_TEST(FittedTestModel("one_vs_rest", dataset).predict(dataset).values == dataset.targets);
}

BOOST_AUTO_TEST_CASE(rejects_single_class) {
  BOOST_TEST(contains_text(get_exception_message([] {
                             FittedTestModel("one_vs_rest",
                                             make_classification_dataset({{0}, {1}}, {1, 1}));
                           }),
                           "only one class"));
}

BOOST_AUTO_TEST_SUITE_END()
