#include <boost/test/unit_test.hpp>
#include <cmath>

#include "plugins/ensembles/helpers.hpp"

using namespace melon::test;
using boost::test_tools::tolerance;

BOOST_AUTO_TEST_SUITE(adaboost)

BOOST_AUTO_TEST_CASE(matches_scikit_learn_in_every_round) {
  for (const std::string target : {"two", "three"}) {
    TestDataset dataset = load_reference_dataset(target);
    dataset.weights = load_reference_values("weights");
    const std::string learning_rate = target == "two" ? "1" : "0.5";
    const FittedTestModel fitted(
        "{type: adaboost, n_estimators: 40, learning_rate: " + learning_rate + "}", dataset);
    Vector alphas = load_reference_values("adaboost_" + target + "_alphas");
    // The book halves α for two classes.
    for (double& alpha : alphas) alpha /= target == "two" ? 2 : 1;
    BOOST_TEST(compute_max_difference(get_curve_values(fitted, "alpha"), alphas) < 1e-9);
    BOOST_TEST(compute_max_difference(get_curve_values(fitted, "weighted_error"),
                                      load_reference_values("adaboost_" + target + "_errors")) <
               1e-9);
    BOOST_TEST(fitted.predict(dataset).values ==
               load_reference_values("adaboost_" + target + "_classes"));
  }
}

// Freund and Schapire: after t rounds the training error is at most Π 2√(ε(1 - ε)).
BOOST_AUTO_TEST_CASE(training_error_satisfies_freund_schapire_bound) {
  const TestDataset dataset = load_bundled_dataset("sonar.csv");
  const FittedTestModel fitted("{type: adaboost, n_estimators: 150}", dataset);
  const Vector errors = get_curve_values(fitted, "weighted_error");
  const std::vector<PredictionResult> staged = predict_stages(fitted, dataset);
  double bound = 1;
  for (size_t t = 0; t < staged.size(); ++t) {
    bound *= 2 * std::sqrt(errors[t] * (1 - errors[t]));
    double misclassified_count = 0;
    for (size_t i = 0; i < dataset.size(); ++i) {
      misclassified_count += staged[t].values[i] != dataset.targets[i] ? 1 : 0;
    }
    BOOST_TEST(misclassified_count / static_cast<double>(dataset.size()) <= bound);
  }
  BOOST_TEST(bound < 0.01);
}

BOOST_AUTO_TEST_CASE(perfect_first_stump_is_kept_with_a_finite_weight) {
  const TestDataset dataset = make_classification_dataset({{1}, {2}, {3}, {4}}, {0, 0, 1, 1});
  const FittedTestModel fitted("adaboost", dataset);
  BOOST_TEST(read_description_number(fitted, "stopped_early_at") == 1);
  BOOST_TEST(read_description_number(fitted, "alpha") == std::log(1e10) / 2, tolerance(1e-9));
  BOOST_TEST(fitted.compute_accuracy(dataset) == 1);
}

BOOST_AUTO_TEST_CASE(weights_stay_finite_over_many_rounds_and_at_a_high_rate) {
  const TestDataset dataset = load_bundled_dataset("watermelon_3a.csv", {"密度", "含糖率"});
  for (const std::string learning_rate : {"1", "4"}) {
    const FittedTestModel fitted(
        "{type: adaboost, n_estimators: 2000, learning_rate: " + learning_rate + "}", dataset);
    for (const double alpha : get_curve_values(fitted, "alpha"))
      BOOST_REQUIRE((alpha > 0 && alpha < 1e3));
    // No stump classifies all rows correctly, so an error of 0 would mean that weights underflowed.
    for (const double error : get_curve_values(fitted, "weighted_error")) BOOST_REQUIRE(error > 0);
    BOOST_TEST(get_curve_values(fitted, "alpha").size() == 2000U);
    if (learning_rate == "1") BOOST_TEST(fitted.compute_accuracy(dataset) == 1);
  }
}

BOOST_AUTO_TEST_CASE(stops_with_a_warning_at_a_member_no_better_than_chance) {
  for (const Vector& labels : Matrix{{0, 0, 0, 1}, {0, 0, 1, 1}}) {
    const TestDataset dataset = make_classification_dataset({{0}, {0}, {0}, {0}}, labels);
    const FittedTestModel fitted("adaboost", dataset);
    BOOST_TEST(predict_stages(fitted, dataset).size() == 1U);
    BOOST_TEST(fitted.predict(dataset).values[3] == 0);
    BOOST_TEST(fitted.get_training_log().warnings.size() == 1U);
  }
}

BOOST_AUTO_TEST_CASE(absent_class_does_not_affect_chance_level) {
  TestDataset dataset = load_reference_dataset("two");
  const Vector alphas = get_curve_values(FittedTestModel("adaboost", dataset), "alpha");
  dataset.class_count = 5;
  BOOST_TEST(get_curve_values(FittedTestModel("adaboost", dataset), "alpha") == alphas);
}

BOOST_AUTO_TEST_SUITE_END()

BOOST_AUTO_TEST_SUITE(multiboost)

BOOST_AUTO_TEST_CASE(matches_adaboost_in_first_subcommittee) {
  const TestDataset dataset = load_reference_dataset("two");
  const std::string common_parameters =
      ", n_estimators: 10, base: {type: decision_tree, max_depth: 1}}";
  const Vector adaboost_alphas =
      get_curve_values(FittedTestModel("{type: adaboost" + common_parameters, dataset), "alpha");
  const Vector multiboost_alphas =
      get_curve_values(FittedTestModel("{type: multiboost" + common_parameters, dataset), "alpha");
  const Vector other_seed_alphas = get_curve_values(
      FittedTestModel("{type: multiboost" + common_parameters, dataset, {.seed = 1}), "alpha");
  BOOST_REQUIRE(multiboost_alphas.size() == 10U);
  // The three subcommittees end at rounds 4, 7 and 10. Each starts with its most accurate stump.
  for (size_t t = 0; t < 4; ++t) BOOST_TEST(multiboost_alphas[t] == adaboost_alphas[t]);
  BOOST_TEST(multiboost_alphas[4] != other_seed_alphas[4]);
  for (const size_t start : {4, 7})
    BOOST_TEST(multiboost_alphas[start] > 1.3 * multiboost_alphas[start - 1]);
}

BOOST_AUTO_TEST_CASE(continues_after_zero_error_member) {
  const TestDataset dataset = make_classification_dataset({{1}, {2}, {3}, {4}}, {0, 0, 1, 1});
  const FittedTestModel fitted("multiboost", dataset);
  BOOST_TEST(get_curve_values(fitted, "weighted_error") == Vector(50, 0));
  BOOST_TEST(fitted.compute_accuracy(dataset) == 1);
}

BOOST_AUTO_TEST_CASE(discards_chance_level_member_and_resets_weights) {
  // After each reweighting, the majority class has exactly half of the total weight.
  const Vector errors =
      get_curve_values(FittedTestModel("{type: multiboost, base: dummy}", make_disk_dataset(40, 0)),
                       "weighted_error");
  BOOST_TEST(errors.size() == 50U);
  for (const double error : errors) BOOST_TEST(error < 0.4999999);
}

BOOST_AUTO_TEST_CASE(stops_when_all_members_are_at_chance_level) {
  // Smoothing dominates the counts, so this base model always predicts the first class.
  TestDataset dataset = make_classification_dataset({{0}, {0}}, {0, 1});
  dataset.weights = {1, 1e30};
  const FittedTestModel fitted("{type: multiboost, base: {type: naive_bayes, alpha: 1e100}}",
                               dataset);
  BOOST_TEST(read_description_number(fitted, "stopped_early_at") == 1);
}

BOOST_AUTO_TEST_SUITE_END()
