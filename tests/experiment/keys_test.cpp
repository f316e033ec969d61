#include <boost/test/unit_test.hpp>

#include "experiment/parse_helpers.hpp"
#include "text/format.hpp"

using namespace melon::test;
using melon::core::Experiment;

BOOST_AUTO_TEST_SUITE(keys)

BOOST_AUTO_TEST_CASE(every_key_is_read) {
  const Experiment experiment = parse_experiment(R"(
name: both
seed: 7
datasets: [sonar.csv, {path: wdbc.csv, name: cancer}]
preprocess: [zscore, {type: sign_labels, positive: [M, yes]}]
models:
  - linear_regression
  - {type: svm, name: wide, preprocess: [{type: pca, n_components: 5}]}
evaluation: {type: kfold, folds: 4, repeats: 5, stratify: false, group: site}
tuning: {folds: 3, metric: auc}
metrics: [accuracy, train_accuracy]
save: [predictions, stages]
compare_to: wide
time_limit: 1.5)");
  BOOST_TEST(experiment.name == "both");
  BOOST_TEST(experiment.seed == 7U);
  BOOST_TEST(experiment.datasets.at(0).name == "sonar");
  BOOST_TEST(experiment.datasets.at(1).name == "cancer");
  BOOST_TEST(experiment.sign_labels.value().positive_classes.at(1).text == "yes");
  BOOST_TEST(format_model_names(experiment) == "linear_regression wide");
  BOOST_TEST(experiment.models[0].candidates[0].model->has_capability(MELON_CLASSIFICATION));
  const auto& steps = experiment.models[1].candidates.at(0).steps;
  BOOST_TEST_REQUIRE(steps.size() == 2U);
  BOOST_TEST(steps[0]->get_plugin().name == "zscore");
  BOOST_TEST(steps[1]->get_plugin().name == "pca");
  BOOST_TEST(experiment.protocol.value().to_yaml() ==
             "{type: kfold, folds: 4, repeats: 5, stratify: false, group: site}");
  BOOST_TEST(experiment.tuning.fold_count == 3U);
  BOOST_TEST(experiment.tuning.metric.value().name == "auc");
  BOOST_TEST(experiment.metrics.at(1).uses_training_rows);
  BOOST_TEST((experiment.save.predictions && !experiment.save.models && experiment.save.stages));
  BOOST_TEST(experiment.compare_to.value() == 1U);
  BOOST_TEST(experiment.time_limit.value() == 1.5);
}

BOOST_AUTO_TEST_CASE(each_protocol_has_its_defaults) {
  const std::map<std::string, std::string> expected{
      {"kfold", ", folds: 10, repeats: 1, stratify: true"},
      {"holdout", ", test_fraction: 0.3, repeats: 1, stratify: true"},
      {"bootstrap", ", repeats: 100"},
      {"forward", ", folds: 5"},
      {"bias_variance", ", repeats: 100, test_fraction: 0.3"},
      {"loo", ""},
      {"test", ""},
      {"train", ""},
      {"validation", ""}};
  for (const auto& [name, parameters] : expected) {
    BOOST_TEST(
        parse_iris_experiment("model: dummy\nevaluation: " + name).protocol.value().to_yaml() ==
        format_text("{{type: {}{}}}", name, parameters));
  }
  BOOST_TEST(!parse_iris_experiment("model: dummy").protocol);
}

BOOST_AUTO_TEST_CASE(default_names_are_made_unique) {
  BOOST_TEST(format_model_names(parse_iris_experiment(
                 "models: [svm, svm, {type: knn, name: svm_2}]")) == "svm svm_3 svm_2");
  BOOST_TEST(parse_experiment("model: svm\ndatasets: [iris.csv, iris.csv]").datasets.at(1).name ==
             "iris_2");
  check_diagnostic("models: [{type: svm, name: a}, {type: knn, name: a}]", "duplicate-name",
                   {"1:50: "});
}

BOOST_AUTO_TEST_CASE(all_diagnostics_are_reported_in_source_order) {
  const std::string message = get_exception_message([] {
    parse_experiment(R"(dataset: absent.csv
sead: 1
models:
  - {type: svm, C: -1, kernal: rbf}
  - logistic_regresion
metrics: [acuracy]
metrics: auc)");
  });
  const std::vector<std::string> lines = melon::core::split_string(message, '\n');
  BOOST_TEST_REQUIRE(lines.size() == 7U, message);
  BOOST_TEST(has_diagnostic(lines[0], "file-not-found", {"e.yaml:1:10: ", "absent.csv"}));
  BOOST_TEST(has_diagnostic(lines[1], "unknown-key", {"e.yaml:2:1: ", "'seed'?"}));
  BOOST_TEST(
      has_diagnostic(lines[2], "invalid-value", {"e.yaml:4:20: ", "'C'", "above 0", "'-1'"}));
  BOOST_TEST(has_diagnostic(lines[3], "unknown-parameter", {"e.yaml:4:24: ", "'kernel'?"}));
  BOOST_TEST(
      has_diagnostic(lines[4], "unknown-plugin", {"e.yaml:5:5: ", "'logistic_regression'?"}));
  BOOST_TEST(has_diagnostic(lines[5], "invalid-value", {"e.yaml:6:11: ", "'accuracy'?"}));
  BOOST_TEST(has_diagnostic(lines[6], "duplicate-key", {"e.yaml:7:1: ", "line 6"}));
}

BOOST_AUTO_TEST_CASE(invalid_values_are_rejected) {
  const auto check_key = [](const std::string& text, std::string_view code,
                            std::initializer_list<std::string_view> parts) {
    check_diagnostic("model: svm\n" + text, code, parts);
  };
  check_key("name: ../up", "invalid-value", {"2:7: ", "'name'"});
  check_key("seed: -1", "invalid-value", {"2:7: ", "'seed'"});
  check_key("models: [knn]", "conflicting-keys", {"2:1: ", "'model'", "'models'"});
  check_key("preprocess: [svm]", "not-a-step", {"2:14: ", "svm"});
  check_key("preprocess: [sign_labels, sign_labels]", "duplicate-item", {"2:27: "});
  check_key("evaluation: {type: loo, folds: 3}", "unknown-key", {"loo", "'folds'"});
  check_key("evaluation: {type: kfold, folds: 1}", "invalid-value", {"'folds'", "from 2"});
  check_key("evaluation: {type: kfold, stratify: no}", "invalid-value", {"'stratify'", "true"});
  check_key("evaluation: {type: holdout, test_fraction: 30}", "invalid-value",
            {"'test_fraction'", "'30'"});
  check_key("evaluation: predefined", "missing-key", {"2:13: ", "column"});
  check_key("evaluation: k-fold", "invalid-value", {"'kfold'?"});
  check_key("tuning: {metric: train_accuracy}", "invalid-tuning-metric", {"train_accuracy"});
  check_key("metrics: [auc, auc]", "duplicate-item", {"2:16: ", "'auc'"});
  check_key("metrics: [bias2]", "metric-protocol-mismatch", {"2:11: ", "bias_variance"});
  check_key("metrics: [auc]\nevaluation: bias_variance", "metric-protocol-mismatch",
            {"2:11: ", "bias2"});
  check_key("metrics: [accuracy，auc]", "invalid-value", {"'，'", "','"});
  check_key("save: [prediction]", "invalid-value", {"'predictions'?"});
  check_key("compare_to: smv", "invalid-value", {"'svm'?"});
  check_key("time_limit: 10s", "invalid-value", {"'time_limit'", "'10s'"});

  check_diagnostic("seed: 1", "missing-key", {"model"});
  check_diagnostic("model: zscore", "not-a-model", {"zscore", "'preprocess'"});
  check_diagnostic("model: {type: bagging, base: zscore}", "not-a-model",
                   {"1:24: ", "zscore", "'preprocess'"});
  check_diagnostic("model: {type: svm, preproces: [zscore]}", "unknown-parameter",
                   {"'preprocess'?"});
  check_diagnostic("model: {type: one_vs_rest, base: linear_regression}", "not-a-model",
                   {"one_vs_rest", "linear_regression", "classification"});
  check_diagnostic("model: {type: svm, preprocess: [sign_labels]}", "misplaced-sign-labels",
                   {"1:33: "});
  check_diagnostic("model: {type: svm, kernel: linear, gamma: 1}", "unused-parameter",
                   {"1:36: ", "'gamma'", "kernel"});
  check_diagnostic("model: {type: svm, C: [1, 10]}", "invalid-value", {"{tune: [...]}"});
  check_diagnostic("model: {type: svm, C: {tunes: [1, 10]}}", "invalid-value", {"'tune'?"});
  check_diagnostic("model: “svm”", "unknown-plugin", {"curly quote"});
  check_diagnostic("model: ｓｖｍ", "unknown-plugin", {"'ｓ'", "full-width"});
  check_diagnostic("model: ../svm.so", "invalid-plugin-name", {"../svm.so"});
}

BOOST_AUTO_TEST_CASE(unbounded_file_is_rejected) {
  melon::core::DiagnosticList diagnostics;
  BOOST_TEST(has_diagnostic(get_exception_message([&] {
                              read_experiment("/dev/zero", {}, get_test_registry(), diagnostics);
                            }),
                            "limit-exceeded", {"/dev/zero"}));
}

BOOST_AUTO_TEST_CASE(set_overrides_any_value) {
  BOOST_TEST(
      contains_text(get_model_yaml(parse_iris_experiment("model: svm", {"model.C=10"})), "C: 10,"));
  BOOST_TEST(contains_text(get_model_yaml(parse_iris_experiment("models: [svm]", {"model.C=10"})),
                           "C: 10,"));
  BOOST_TEST(contains_text(get_model_yaml(parse_iris_experiment("model: svm", {"models.svm.C=10"})),
                           "C: 10,"));
  BOOST_TEST(contains_text(
      get_model_yaml(parse_iris_experiment("models: [svm, svm]", {"models.svm_2.C=10"}), 1),
      "C: 10,"));
  BOOST_TEST(contains_text(
      get_model_yaml(parse_iris_experiment("models: [knn, svm]", {"models.2.C=10"}), 1), "C: 10,"));
  BOOST_TEST(contains_text(
      get_model_yaml(parse_iris_experiment("model: {type: svm, name: v1.0}", {"models.v1.0.C=10"})),
      "C: 10,"));
  BOOST_TEST(contains_text(
      get_model_yaml(parse_iris_experiment("model: adaboost", {"model.base.criterion=entropy"})),
      "max_depth: 1,"));
  BOOST_TEST(format_model_names(parse_iris_experiment("model: knn", {"model.type=svm"})) == "svm");
  BOOST_TEST(format_model_names(parse_iris_experiment("models: [knn, dummy]", {"model=svm"})) ==
             "svm");
  BOOST_TEST(format_model_names(parse_iris_experiment("model: {type: svm, C: {tune: [3]}}",
                                                      {"model.C.sweep=[1, 2]"})) ==
             "svm[C=1] svm[C=2]");

  const Experiment experiment = parse_iris_experiment(
      "model: svm\npreprocess: [pca]", {"evaluation.folds=3", "preprocess.pca.n_components=2",
                                        "datasets.iris.name=a: #1", "seed=4"});
  BOOST_TEST(experiment.protocol.value().fold_count == 3U);
  BOOST_TEST(contains_text(experiment.models[0].candidates[0].steps[0]->to_yaml(MELON_TRANSFORM),
                           "n_components: 2"));
  BOOST_TEST(experiment.datasets.at(0).name == "a: #1");
  BOOST_TEST(experiment.seed == 4U);
}

BOOST_AUTO_TEST_CASE(set_path_is_relative_to_the_working_directory) {
  const fs::path wine = get_source_path("data/wine.csv");
  const Experiment experiment =
      parse_iris_experiment("model: svm", {"dataset.path=" + fs::relative(wine).string()});
  BOOST_TEST(fs::equivalent(experiment.datasets.at(0).path, wine));
}

BOOST_AUTO_TEST_CASE(set_errors_are_located_at_the_option) {
  check_diagnostic("model: svm", "invalid-value", {"--set model.C=-1: "}, {"model.C=-1"});
  check_diagnostic("model: svm", "invalid-override", {"--set model.C: "}, {"model.C"});
  check_diagnostic("model: svm", "invalid-override", {"--set model..C=1: "}, {"model..C=1"});
  check_diagnostic("model: svm", "yaml-syntax", {"--set seed=[1: ", "']'"}, {"seed=[1"});
  check_diagnostic("models: [svm, knn]", "ambiguous-override", {"models.NAME.C"}, {"model.C=1"});
  check_diagnostic("models: [svm, knn]", "unknown-key", {"'svn'", "'svm'?"}, {"models.svn.C=1"});
}

BOOST_AUTO_TEST_SUITE_END()
