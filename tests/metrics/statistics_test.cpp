// Compares metrics and significance tests with scikit-learn, SciPy and the textbook.
#include <cmath>
#include <nlohmann/json.hpp>

#include "metrics/metric.hpp"
#include "metrics/significance.hpp"
#include "support/paths.hpp"
#include "support/tolerance.hpp"

using namespace melon::core;
using boost::test_tools::per_element;
using DoubleVector = std::vector<double>;

namespace {

nlohmann::json load_reference_cases(const char* topic) {
  nlohmann::json cases =
      nlohmann::json::parse(
          read_file(melon::test::get_source_path("tests/reference/evaluation.json")))
          .at(topic);
  BOOST_REQUIRE(!cases.empty());
  return cases;
}

void check_significance_result(const SignificanceResult& result, const nlohmann::json& expected) {
  BOOST_TEST(melon::test::is_close(result.statistic, expected["statistic"].get<double>(), 1e-10));
  BOOST_TEST(melon::test::is_close(result.p_value, expected["p"].get<double>(), 1e-10));
}

std::optional<double> compute_binary_metric(const char* metric_name, const DoubleVector& targets,
                                            const DoubleVector& predicted_labels,
                                            const DoubleVector& scores = {}) {
  Predictions predictions{predicted_labels, DoubleVector(scores.size())};
  predictions.scores.append_range(scores);
  return compute_metric(*get_metric(metric_name).descriptor, {targets, {}, 2, 1}, predictions);
}

}  // namespace

BOOST_AUTO_TEST_SUITE(statistics)

BOOST_AUTO_TEST_CASE(metrics_equal_scikit_learn) {
  for (const auto& sample : load_reference_cases("metrics")) {
    const DoubleVector targets = sample["truth"];
    const DoubleVector weights = sample["weights"];
    const Predictions predictions{sample["values"], sample["scores"], true};
    for (const auto& [name, expected] : sample["expected"].items()) {
      BOOST_TEST_INFO(name);
      const auto score = compute_metric(*get_metric(name).descriptor,
                                        {targets, weights, sample["classes"], 1}, predictions);
      BOOST_TEST(melon::test::is_close(score.value_or(NAN), expected.get<double>(), 1e-12));
    }
  }
}

BOOST_AUTO_TEST_CASE(auc_distinguishes_tiny_scores_and_counts_ties_as_half) {
  BOOST_TEST(
      compute_binary_metric("auc", {0, 0, 1, 1}, DoubleVector(4), {1e-12, 2e-12, 3e-12, 4e-12})
          .value_or(NAN) == 1);
  BOOST_TEST(compute_binary_metric("auc", {0, 0, 1, 1}, DoubleVector(4), {0.2, 0.5, 0.5, 0.8})
                 .value_or(NAN) == 0.875);
}

BOOST_AUTO_TEST_CASE(an_undefined_metric_is_absent_rather_than_zero) {
  BOOST_TEST(!compute_binary_metric("auc", {1, 1}, {1, 1}, {0.1, 0.2}));
  BOOST_TEST(!compute_binary_metric("precision", {0, 1}, {0, 0}));
  BOOST_TEST(!compute_binary_metric("recall", {0, 0}, {0, 1}));
  BOOST_TEST(!compute_binary_metric("mcc", {0, 1}, {0, 0}));
  const DoubleVector constant{0.1, 0.1, 0.1};
  BOOST_TEST(!compute_metric(*get_metric("r2").descriptor, {constant}, {{1, 2, 3}, {}}));
}

BOOST_AUTO_TEST_CASE(significance_tests_equal_scipy) {
  for (const auto& sample : load_reference_cases("corrected_t"))
    check_significance_result(run_corrected_t_test(sample["differences"], sample["ratio"]), sample);
  for (const auto& sample : load_reference_cases("5x2cv_t"))
    check_significance_result(run_5x2cv_t_test(sample["differences"]), sample);
  for (const auto& sample : load_reference_cases("mcnemar"))
    check_significance_result(run_mcnemar_test(sample["b"], sample["c"]), sample);
  for (const auto& sample : load_reference_cases("wilcoxon"))
    check_significance_result(run_wilcoxon_test(sample["differences"]), sample);
  for (const auto& sample : load_reference_cases("friedman")) {
    const FriedmanResult result = run_friedman_test(sample["losses"]);
    check_significance_result(result, sample);
    BOOST_TEST(melon::test::is_close(result.critical_difference,
                                     sample["critical_difference"].get<double>(), 1e-7));
  }
}

BOOST_AUTO_TEST_CASE(friedman_matches_the_textbook_example) {
  const FriedmanResult result = run_friedman_test({{1, 2, 3}, {1, 2, 2}, {1, 2, 3}, {1, 2, 3}});
  BOOST_TEST(result.mean_ranks == DoubleVector({1, 2.125, 2.875}), per_element());
  BOOST_TEST(result.chi_squared == 7.125);
  BOOST_CHECK_SMALL(result.statistic - 24.429, 5e-4);
  BOOST_CHECK_SMALL(result.critical_difference - 1.657, 5e-4);
}

BOOST_AUTO_TEST_CASE(friedman_p_value_is_exact_for_identical_rankings) {
  BOOST_TEST(
      melon::test::is_close(run_friedman_test({{1, 2, 3}, {1, 2, 3}}).p_value, 1.0 / 6, 1e-12));
}

BOOST_AUTO_TEST_CASE(zero_difference_has_p_value_one) {
  BOOST_TEST(run_corrected_t_test(DoubleVector(10), 0.1).p_value == 1);
  BOOST_TEST(run_5x2cv_t_test(DoubleVector(10)).p_value == 1);
  BOOST_TEST(run_mcnemar_test(0, 0).p_value == 1);
  BOOST_TEST(run_wilcoxon_test(DoubleVector(6)).p_value == 1);
}

BOOST_AUTO_TEST_CASE(holm_adjusted_p_values_are_monotonic) {
  BOOST_TEST(apply_holm_correction({0.25, 0.03125, 0.75, 0.0390625}) ==
                 DoubleVector({0.5, 0.125, 0.75, 0.125}),
             per_element());
}

BOOST_AUTO_TEST_SUITE_END()
