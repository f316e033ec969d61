// End-to-end tests of each protocol's guarantees, including that no test row leaks into a fit.

#include <cmath>
#include <melon/random.hpp>
#include <set>
#include <sstream>

#include "support/diagnostics.hpp"
#include "support/fitting.hpp"
#include "support/program.hpp"
#include "support/tolerance.hpp"
#include "text/format.hpp"

using namespace melon::test;

namespace {

struct SpyCall {
  std::string kind;
  std::set<int> rows;
};

class ProtocolFixture {
 public:
  // Writes 60 rows. Column x identifies the row, and rows 2g and 2g + 1 form group g in column
  // `pair`.
  ProtocolFixture() {
    std::string csv = "x,pair,time,class\n";
    for (int i = 0; i < 60; ++i)
      csv += format_text("{}.5,{},{},{}\n", i, i / 2, 100 - i / 2, i % 10 < 4 ? "a" : "b");
    directory.write_file("rows.csv", csv);
    for (const char* name : {"iris.csv", "watermelon_3.csv", "concrete.csv"})
      fs::copy(get_source_path("data") / name, directory.get_path());
  }

  ProgramResult try_run_experiment(const std::string& yaml, const char* job_count = "1") const {
    directory.write_file("e.yaml", yaml);
    fs::remove(directory / "spy.log");
    return run_melon(
        {"run", "e.yaml", "--out", "out", "--fresh", "--no-report", "--jobs", job_count},
        directory.get_path());
  }

  std::string run_experiment(const std::string& yaml, const char* job_count = "1") const {
    const ProgramResult result = try_run_experiment(yaml, job_count);
    BOOST_REQUIRE_MESSAGE(result.exit_status == 0, result.standard_error);
    return result.standard_output + result.standard_error;
  }

  std::vector<CsvRecord> read_result_table(const char* name) const {
    return read_csv(directory / "out" / name);
  }
  double read_mean_score(size_t row_index) const {
    return std::stod(read_result_table("summary.csv").at(row_index).at("mean"));
  }

  std::vector<SpyCall> read_spy_calls() const {
    std::vector<SpyCall> calls;
    std::istringstream log(melon::core::read_file(directory / "spy.log"));
    for (std::string line; std::getline(log, line);) {
      std::istringstream tokens(line);
      tokens >> calls.emplace_back().kind;
      for (double x = 0; tokens >> x;) calls.back().rows.insert(static_cast<int>(x));
    }
    return calls;
  }

  TemporaryDirectory directory;
};

bool have_common_group(const std::set<int>& a, const std::set<int>& b, int group_size) {
  return std::ranges::any_of(a, [&](int i) {
    return std::ranges::any_of(b, [&](int j) { return i / group_size == j / group_size; });
  });
}

constexpr auto tuned_spy_yaml =
    "dataset: rows.csv\npreprocess: [spy]\nmodel: {type: spy, guess: {tune: [0, 1]}}\ntuning: "
    "{folds: 3}\n";
// Each of the 3 inner splits has one step call, plus a fit and a predict call for each of 2
// candidates. The outer split adds one step, one fit and one predict call.
constexpr size_t calls_per_task = 3 * (1 + 2 * 2) + 3;

// Checks that the rows of each call are disjoint from the task's test rows, and that the rows of
// each fit are disjoint from those of the next predict call. Rows are compared in groups of
// `group_size`.
void check_no_leak(const std::vector<SpyCall>& calls, int group_size) {
  BOOST_REQUIRE(!calls.empty() && calls.size() % calls_per_task == 0);
  for (size_t c = 0; c < calls.size(); ++c) {
    const size_t last_call_index = c / calls_per_task * calls_per_task + calls_per_task - 1;
    if (c != last_call_index)
      BOOST_TEST(!have_common_group(calls[c].rows, calls[last_call_index].rows, group_size));
    if (calls[c].kind == "fit")
      BOOST_TEST(!have_common_group(calls[c].rows, calls[c + 1].rows, group_size));
  }
}

}  // namespace

BOOST_FIXTURE_TEST_SUITE(protocols, ProtocolFixture)

BOOST_AUTO_TEST_CASE(test_rows_never_leak_into_a_fit) {
  for (const char* protocol : {"{type: kfold, folds: 3}", "holdout",
                               "{type: bootstrap, repeats: 2}", "{type: bias_variance, repeats: 2}",
                               "{type: learning_curve, folds: 2, fractions: [0.5, 1]}"}) {
    BOOST_TEST_CONTEXT(protocol) {
      run_experiment(format_text("{}evaluation: {}", tuned_spy_yaml, protocol));
      check_no_leak(read_spy_calls(), 1);
    }
  }
}

BOOST_AUTO_TEST_CASE(groups_stay_together_in_outer_and_inner_splits) {
  for (const char* protocol : {"kfold, folds: 4", "holdout", "loo"}) {
    run_experiment(
        format_text("{}evaluation: {{type: {}, group: pair}}", tuned_spy_yaml, protocol));
    check_no_leak(read_spy_calls(), 2);
  }
}

BOOST_AUTO_TEST_CASE(forward_keeps_time_order_in_inner_splits_too) {
  run_experiment(
      format_text("{}evaluation: {{type: forward, folds: 2, order: time}}", tuned_spy_yaml));
  const std::vector<SpyCall> calls = read_spy_calls();
  check_no_leak(calls, 2);
  for (size_t c = 0; c < calls.size(); ++c) {
    // The `time` column decreases with the row index.
    if (calls[c].kind == "fit") BOOST_TEST(*calls[c].rows.begin() > *calls[c + 1].rows.rbegin());
  }
}

BOOST_AUTO_TEST_CASE(models_and_candidates_share_their_steps) {
  run_experiment(
      "dataset: rows.csv\npreprocess: [spy]\nevaluation: {type: kfold, folds: 2}\ntuning: {folds: "
      "3}\nmodels:\n"
      "- dummy\n- {type: spy, name: a, guess: {tune: [0, 1]}}\n- {type: spy, name: b, guess: "
      "{tune: [2, 3]}}",
      "8");
  BOOST_TEST(std::ranges::count(read_spy_calls(), "step", &SpyCall::kind) == 2 * (1 + 3));
}

// With a single model, the test rows are transformed only after the fit.
BOOST_AUTO_TEST_CASE(predictions_do_not_depend_on_other_models) {
  directory.write_file("known.csv", "x,z,y\n1,5,1.5\n2,3,2.5\n4,4,4.25\n7,1,8\n");
  for (const std::string cell : {"6", ""}) {
    directory.write_file("new.csv", "x,z,y\n3,2,3.5\n" + cell + ",6,5.5\n");
    const auto get_predictions = [&](const std::string& other_models) {
      run_experiment(
          "dataset: {path: known.csv, test: new.csv}\npreprocess: [zscore]\nsave: [predictions]\n"
          "models: [linear_regression" +
          other_models + "]");
      const std::vector<CsvRecord> rows = read_result_table("predictions.csv");
      return std::vector{rows.at(0).at("prediction"), rows.at(1).at("prediction")};
    };
    BOOST_TEST(get_predictions("") == get_predictions(", dummy"));
  }
}

BOOST_AUTO_TEST_CASE(tuning_selects_the_first_tied_candidate_and_skips_failed_ones) {
  const std::string output = run_experiment(
      "dataset: rows.csv\nmodel: {type: spy, guess: {tune: [9, 0, 3, 1]}}\nevaluation: holdout");
  BOOST_TEST(contains_text(output, "guess=9 failed"));
  const std::vector<CsvRecord> tuning = read_result_table("tuning.csv");
  BOOST_REQUIRE(tuning.size() == 4);
  BOOST_TEST(tuning[2].at("chosen") != tuning[3].at("chosen"));
  BOOST_TEST((tuning[0].at("chosen") == tuning[3].at("chosen") &&
              tuning[1].at("chosen") == tuning[3].at("chosen")));
}

BOOST_AUTO_TEST_CASE(tuning_uses_validation_rows_when_present) {
  const std::string output = run_experiment(
      "dataset: {path: rows.csv, validation: {rows: [1, 2, 3]}}\n"
      "model: {type: spy, guess: {tune: [1, 0]}}\nevaluation: validation");
  BOOST_TEST(read_mean_score(0) == 1);
  BOOST_TEST(contains_text(output, "optimistic"));
}

BOOST_AUTO_TEST_CASE(a_heavily_tuned_svm_scores_at_chance_on_noise) {
  melon::Random random(5);
  std::string csv = "a,b,c,d,class\n";
  for (int i = 0; i < 200; ++i) {
    csv += format_text("{},{},{},{},{}\n", random.normal(), random.normal(), random.normal(),
                       random.normal(), i % 2);
  }
  directory.write_file("noise.csv", csv);
  run_experiment(
      "dataset: noise.csv\nmodel: {type: svm, C: {tune: [0.1, 1, 10, 100]}, gamma: {tune: [0.01, "
      "0.1, 1, 10]}}\n"
      "evaluation: {type: kfold, folds: 5}",
      "2");
  BOOST_CHECK_SMALL(read_mean_score(0) - 0.5, 2.5 * std::sqrt(0.25 / 200));
}

BOOST_AUTO_TEST_CASE(bias_and_variance_add_up_to_the_mean_loss) {
  for (const std::string dataset_file : {"iris.csv", "concrete.csv"}) {
    run_experiment("dataset: " + dataset_file +
                   "\nmodel: decision_tree\nevaluation: {type: bias_variance, repeats: 10}\nsave: "
                   "[predictions]");
    const std::vector<CsvRecord> rows = read_result_table("predictions.csv");
    double loss = 0;
    for (const CsvRecord& row : rows) {
      if (row.at("truth") == row.at("prediction")) continue;
      loss += dataset_file == "iris.csv"
                  ? 1
                  : std::pow(std::stod(row.at("truth")) - std::stod(row.at("prediction")), 2);
    }
    BOOST_TEST(read_mean_score(1) > 0);
    BOOST_TEST(read_mean_score(0) + read_mean_score(1) == read_mean_score(2));
    BOOST_TEST(is_close(read_mean_score(2), loss / static_cast<double>(rows.size()), 1e-12));
  }
}

BOOST_AUTO_TEST_CASE(pooled_auc_under_loo_emits_a_notice) {
  BOOST_TEST(contains_text(
      run_experiment("dataset: watermelon_3.csv\nmodel: dummy\nevaluation: loo\nmetrics: [auc]"),
      "biases it low"));
  BOOST_TEST(read_mean_score(0) == 0);
}

BOOST_AUTO_TEST_CASE(metric_undefined_on_a_fold_is_pooled) {
  run_experiment("dataset: watermelon_3.csv\nmodel: logistic_regression\nmetrics: [accuracy, auc]");
  BOOST_TEST(read_result_table("summary.csv")[0].at("pooled") !=
             read_result_table("summary.csv")[1].at("pooled"));
  BOOST_TEST(read_mean_score(1) > 0.5);
}

BOOST_AUTO_TEST_CASE(weights_apply_to_fitting_and_scoring) {
  directory.write_file("weighted.csv", "x,w,class\n0.1,1,a\n0.2,1,a\n0.3,6,b\n0.4,0,a\n");
  run_experiment("dataset: {path: weighted.csv, weight: w}\nmodel: dummy\nevaluation: train");
  BOOST_TEST(read_mean_score(0) == 0.75);
}

BOOST_AUTO_TEST_CASE(regressor_predicts_class_labels_after_sign_labels) {
  run_experiment(
      "dataset: iris.csv\npreprocess: [{type: sign_labels, positive: setosa}]\nmodel: "
      "linear_regression\nsave: [predictions]");
  BOOST_TEST(read_mean_score(0) == 1);
  std::multiset<std::string> labels;
  for (const CsvRecord& row : read_result_table("predictions.csv"))
    labels.insert(row.at("prediction"));
  BOOST_TEST((labels.count("setosa") == 50 && labels.count("rest") == 100));
}

BOOST_AUTO_TEST_CASE(a_class_absent_from_a_training_fold_gets_probability_zero) {
  directory.write_file("rare.csv",
                       "x,fold,class\n0.1,1,a\n0.2,2,a\n5.5,3,rare\n0.8,1,c\n0.9,2,c\n");
  // log_loss clips a probability of 0 to the machine epsilon, 2^-52.
  const double zero_probability_loss = -std::log(0x1p-52);

  // Fold 3 tests only the row of the rare class.
  run_experiment(
      "dataset: rare.csv\nmodel: logistic_regression\nevaluation: {type: predefined, column: "
      "fold}\nmetrics: [log_loss]");
  const CsvRecord rare_fold = read_result_table("scores.csv").at(2);
  BOOST_TEST(rare_fold.at("fold") == "3");
  BOOST_TEST(is_close(std::stod(rare_fold.at("value")), zero_probability_loss, 1e-15));

  // dummy predicts the class frequencies, so the other four rows' classes get probability 1/4.
  run_experiment("dataset: rare.csv\nmodel: dummy\nevaluation: loo\nmetrics: [log_loss]");
  BOOST_TEST(is_close(read_mean_score(0), (zero_probability_loss + 4 * std::log(4.0)) / 5, 1e-14));
}

BOOST_AUTO_TEST_CASE(stages_record_train_and_test_error_per_member) {
  run_experiment(
      "dataset: iris.csv\nmodel: {type: adaboost, n_estimators: 7}\nevaluation: holdout\nmetrics: "
      "[error, train_error]\nsave: [stages]");
  std::map<std::string, std::vector<double>> curves;
  for (const CsvRecord& row : read_result_table("curves.csv"))
    curves[row.at("name")].push_back(std::stod(row.at("value")));
  BOOST_TEST(curves["test_error"].size() == 7);
  BOOST_TEST(curves["test_error"].back() == read_mean_score(0));
  BOOST_TEST(curves["train_error"].back() == read_mean_score(1));
}

BOOST_AUTO_TEST_CASE(the_protocol_chooses_the_significance_test) {
  for (const auto& [protocol, test] :
       {std::pair("kfold", "corrected_t"),
        std::pair("{type: kfold, folds: 2, repeats: 5}", "5x2cv_t"), std::pair("loo", "mcnemar"),
        std::pair("holdout", "mcnemar")}) {
    const std::string output = run_experiment(format_text(
        "dataset: iris.csv\nmodels: [dummy, lda, knn]\ncompare_to: dummy\nevaluation: {}",
        protocol));
    const std::vector<CsvRecord> rows = read_result_table("comparison.csv");
    BOOST_REQUIRE(rows.size() == 2);
    BOOST_TEST(rows[0].at("test") == test);
    BOOST_TEST(contains_text(output, "On iris, lda and knn beat dummy in accuracy (by "));
  }
}

BOOST_AUTO_TEST_CASE(verdict_with_several_claims_starts_with_the_metric) {
  const std::string output = run_experiment(
      "dataset: iris.csv\nmodels: [dummy, {type: decision_tree, max_depth: 1}, lda, knn]");
  BOOST_TEST(
      contains_text(output,
                    "On iris, in accuracy (by the corrected t-test with Holm's correction, at the "
                    "5% level): lda and knn beat dummy and decision_tree; decision_tree beats "
                    "dummy; the other differences may be chance.\n"));
}

BOOST_AUTO_TEST_CASE(a_warning_names_its_plugin_once) {
  const auto run_with_parameters = [&](const std::string& parameters) {
    return run_experiment("dataset: iris.csv\nmodel: {type: logistic_regression, " + parameters +
                          "}");
  };
  BOOST_TEST(contains_text(run_with_parameters("max_iter: 1"),
                           "notice: logistic_regression: did not converge"));
  BOOST_TEST(contains_text(run_with_parameters("max_iter: {sweep: [1, 2]}"),
                           "[max_iter=1]: did not converge"));
  BOOST_TEST(contains_text(run_with_parameters("max_iter: 1, name: brief"),
                           "notice: brief: logistic_regression: did not converge"));
}

BOOST_AUTO_TEST_CASE(mcnemar_is_not_used_on_grouped_or_weighted_rows) {
  for (const char* yaml : {"dataset: rows.csv\nevaluation: {type: loo, group: pair}",
                           "dataset: {path: rows.csv, weight: time}\nevaluation: holdout"}) {
    BOOST_TEST(contains_text(run_experiment(format_text("models: [dummy, knn]\n{}", yaml)),
                             "grouped or weighted rows"));
    BOOST_TEST(read_result_table("comparison.csv").empty());
  }
}

BOOST_AUTO_TEST_CASE(classification_datasets_are_ranked_despite_a_regression_dataset) {
  const std::string output = run_experiment(
      "datasets: [concrete.csv, iris.csv, rows.csv]\nmodels: [dummy, knn, decision_tree]");
  BOOST_TEST(contains_text(output, "Across 2 datasets"));
  BOOST_TEST(!contains_text(output, "exclude"));
}

BOOST_AUTO_TEST_CASE(always_failing_model_does_not_affect_other_comparisons) {
  std::string datasets = "evaluation: {type: kfold, folds: 2}\ndatasets: [iris.csv";
  for (int i = 0; i < 5; ++i) datasets += i < 3 ? ", rows.csv" : ", watermelon_3.csv";
  const std::string output = run_experiment(datasets + "]\nmodels: [dummy, knn, decision_tree]");
  const std::vector<CsvRecord> baseline_comparisons = read_result_table("comparison.csv");
  BOOST_TEST(baseline_comparisons.back().at("test") == "wilcoxon");
  const size_t verdict_offset = output.find("Across 6 datasets");
  BOOST_REQUIRE(verdict_offset != std::string::npos);

  directory.write_file("e.yaml",
                       datasets + "]\nmodels: [{type: spy, guess: 9}, dummy, knn, decision_tree]");
  const ProgramResult result = run_melon({"run", "e.yaml", "--out", "out"}, directory.get_path());
  BOOST_TEST(result.exit_status == 1);
  BOOST_TEST((read_result_table("comparison.csv") == baseline_comparisons));
  BOOST_TEST(contains_text(
      result.standard_output,
      output.substr(verdict_offset, output.find('\n', verdict_offset) - verdict_offset)));
  BOOST_TEST(contains_text(result.standard_output, "fewer than two of them: spy."));
  const std::string report_html = melon::core::read_file(directory / "out/report.html");
  BOOST_TEST(contains_text(report_html, " of 3 in accuracy, over 6 datasets"));
  BOOST_TEST(!contains_text(report_html, ">nan"));
}

BOOST_AUTO_TEST_CASE(suspicious_configurations_emit_notices) {
  BOOST_TEST(contains_text(run_experiment("dataset: {path: rows.csv, weight: time}\nmodel: knn"),
                           "the mean weight is 85.5"));
  BOOST_TEST(contains_text(run_experiment("dataset: rows.csv\nmodel: {type: decision_tree, prune: "
                                          "post}\nevaluation: {type: kfold, group: pair}"),
                           "ignoring groups"));
  BOOST_TEST(
      contains_text(run_experiment("dataset: concrete.csv\nmodel: {type: svm, epsilon: 1000}"),
                    "the same value is predicted"));
}

BOOST_AUTO_TEST_CASE(model_and_metric_of_the_wrong_task_type_are_both_rejected) {
  const ProgramResult result =
      try_run_experiment("dataset: iris.csv\nmodel: linear_regression\nmetrics: [rmse]");
  BOOST_TEST(result.exit_status == 2);
  BOOST_TEST(
      has_diagnostic(result.standard_error, "task-type-mismatch",
                     {"e.yaml:2:8:", "'linear_regression'", "'iris'", "'task: regression'"}));
  BOOST_TEST(has_diagnostic(result.standard_error, "task-type-mismatch",
                            {"e.yaml:3:11:", "'rmse'", "'iris'", "'task: regression'"}));
}

BOOST_AUTO_TEST_CASE(experiment_that_does_not_match_its_dataset_is_rejected) {
  directory.write_file("one.csv", "x,class\n0.5,a\n1.5,a\n");
  const auto check_rejected = [&](const std::string& yaml, std::string_view code,
                                  std::initializer_list<std::string_view> parts) {
    const ProgramResult result = try_run_experiment(yaml);
    BOOST_TEST(result.exit_status == 2, yaml);
    BOOST_TEST(has_diagnostic(result.standard_error, code, parts));
  };
  const std::string iris = "dataset: iris.csv\nmodel: knn\n";
  check_rejected(iris + "evaluation: test", "missing-key", {"e.yaml:3:13:", "'test'"});
  check_rejected(iris + "evaluation: validation", "missing-key", {"e.yaml:3:13:", "'validation'"});
  check_rejected(iris + "evaluation: {folds: 151}", "too-few-rows", {"e.yaml:3:13:", "151", "150"});
  check_rejected(iris + "preprocess: [sign_labels]", "missing-key", {"e.yaml:3:14:", "'positive'"});
  check_rejected(iris + "preprocess: [{type: sign_labels, positive: rose}]", "unknown-class",
                 {"e.yaml:3:44:", "'rose'"});
  check_rejected(
      "dataset: iris.csv\nmodel: {type: knn, n_neighbors: {tune: [1, 3]}}\ntuning: {folds: 140}",
      "too-few-rows", {"e.yaml:3:9:", "140", "135"});
  check_rejected("dataset: iris.csv\nmodel: linear_svm\nmetrics: [log_loss]", "missing-capability",
                 {"e.yaml:2:8:", "'log_loss'", "'linear_svm'"});
  check_rejected("dataset: one.csv\nmodel: knn\nevaluation: train", "single-class",
                 {"e.yaml:1:10:", "'a'"});
}

BOOST_AUTO_TEST_SUITE_END()
