#include <boost/test/unit_test.hpp>

#include "experiment/parse_helpers.hpp"
#include "run/storage/resolved_experiment.hpp"
#include "text/format.hpp"

using namespace melon::test;
using melon::core::ExperimentPlan;
using melon::core::make_plan;

namespace {

// Returns each task's key, prefixed with its dataset, model and metric names.
std::vector<std::string> list_tasks(const ExperimentPlan& plan) {
  std::vector<std::string> tasks;
  for (const auto& evaluation : plan.evaluations) {
    for (size_t model_index = 0; model_index < plan.experiment.models.size(); ++model_index) {
      std::string names = evaluation->get_name() + " " + plan.experiment.models[model_index].name;
      for (const auto& metric : evaluation->get_metrics()) names += " " + metric.name;
      for (size_t split_index = 0; split_index < evaluation->get_splitter().get_split_count();
           ++split_index) {
        tasks.push_back(names + " " +
                        evaluation->compute_task_key(model_index, split_index).to_hex());
      }
    }
  }
  return tasks;
}

// Returns the resolved YAML, after checking that it gives the same tasks when read from another
// directory.
std::string resolve_and_check_round_trip(const std::string& text) {
  const TemporaryDirectory directory;
  fs::create_directory_symlink(get_source_path("data"), directory / "data");
  fs::create_directories(directory / "runs/e");
  const auto plan = make_plan(directory.write_file("e.yaml", text), {}, get_test_registry());
  std::string resolved_text = format_resolved_experiment(*plan, directory / "runs/e");
  BOOST_TEST_CONTEXT(resolved_text) {
    const auto reparsed_plan = make_plan(
        directory.write_file("runs/e/experiment.yaml", resolved_text), {}, get_test_registry());
    BOOST_TEST(list_tasks(*reparsed_plan) == list_tasks(*plan), boost::test_tools::per_element());
    BOOST_TEST(format_resolved_experiment(*reparsed_plan, directory / "runs/e") == resolved_text);
  }
  return resolved_text;
}

}  // namespace

BOOST_AUTO_TEST_SUITE(resolved_experiment)

BOOST_AUTO_TEST_CASE(defaults_are_written_and_inserted_steps_are_comments) {
  const std::string text =
      resolve_and_check_round_trip("dataset: data/watermelon_3.csv\nmodel: svm");
  for (const char* part : {"name: e\n", "seed: 0\n", "    kernel: rbf\n", "metrics: [accuracy]\n",
                           "evaluation: {type: kfold, folds: 10, repeats: 1, stratify: true}\n",
                           "# The pipeline: impute (inserted) -> one_hot (inserted) -> svm\n"}) {
    BOOST_TEST(contains_text(text, part), part);
  }
  BOOST_TEST(!contains_text(text, "degree"));
  BOOST_TEST(!contains_text(text, "epsilon"));
}

BOOST_AUTO_TEST_CASE(tune_and_sweep_are_kept_in_their_order) {
  const std::string text = resolve_and_check_round_trip(R"(
seed: 3
datasets: [data/iris.csv, {path: data/wine.csv, name: "a: #1"}]
preprocess: [zscore, {type: pca, n_components: {tune: [2, 3]}}]
models:
  - {type: svm, gamma: {sweep: [1, 2]}, kernel: {sweep: [linear, poly]}, C: {tune: {from: 1, to: 3, steps: 2}}}
  - {type: adaboost, name: "null", base: {max_depth: {sweep: [1, none]}}, preprocess: [minmax]}
  - {type: bagging, base: {sweep: [svm, {type: svm, C: {tune: [1, 2]}}]}}
  - multiboost
evaluation: {type: learning_curve, folds: 2, fractions: [0.5, 1]}
tuning: {folds: 2}
compare_to: multiboost[fraction=1]
save: [stages]
time_limit: 5)");
  BOOST_TEST(contains_text(text, "C: {tune: [1, 3]}"));
  BOOST_TEST(contains_text(text, "degree: 3"));
}

BOOST_AUTO_TEST_CASE(steps_of_members_round_trip) {
  const std::string text = resolve_and_check_round_trip(R"(
dataset: data/iris.csv
models:
  - {type: bagging, base: {type: svm, C: {sweep: [1, 2]}, preprocess: [zscore, {type: pca, n_components: {tune: [1, 2]}}]}}
  - {type: adaboost, base: {preprocess: minmax}}
  - {type: one_vs_rest, base: {sweep: [svm, {type: svm, C: 2, preprocess: zscore}]}})");
  BOOST_TEST(contains_text(
      text, "{type: svm, preprocess: [{type: zscore}, {type: pca, n_components: {tune: [1, 2]}"));
}

BOOST_AUTO_TEST_CASE(datasets_may_have_different_defaults) {
  const std::string text = resolve_and_check_round_trip(R"(
datasets: [data/iris.csv, data/concrete.csv]
models: [{type: svm, C: {tune: [1, 2]}}, bagging, decision_tree])");
  BOOST_TEST(contains_text(text, "# metrics of concrete: [rmse]"));
}

BOOST_AUTO_TEST_CASE(sign_labels_classes_round_trip) {
  resolve_and_check_round_trip(
      "dataset: data/sonar.csv\npreprocess: [sign_labels]\nmodel: linear_regression");
  for (const char* label : {"M", "R"}) {
    resolve_and_check_round_trip(format_text(
        "dataset: data/sonar.csv\nmodel: svm\npreprocess: [{{type: sign_labels, positive: {}}}]",
        label));
  }
  for (const char* label : {"bus", "[saab, opel]", "van"}) {
    resolve_and_check_round_trip(format_text(
        "dataset: data/vehicle.csv\nmodel: svm\npreprocess: [{{type: sign_labels, positive: {}}}]",
        label));
  }
}

BOOST_AUTO_TEST_SUITE_END()
