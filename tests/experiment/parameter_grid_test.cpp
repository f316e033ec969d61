#include <boost/test/unit_test.hpp>

#include "experiment/parse_helpers.hpp"
#include "text/format.hpp"

using namespace melon::test;
using melon::core::Experiment;

namespace {

std::string expand_model_names(const std::string& model) {
  return format_model_names(parse_iris_experiment("model: " + model));
}

// Example: "C=1,gamma=2 C=1,gamma=3".
std::string format_candidates(const melon::core::ModelSpec& model) {
  std::string text;
  for (const melon::core::Candidate& candidate : model.candidates) {
    for (const auto& [name, value] : candidate.tuned_values)
      text += format_text("{}={},", name, value);
    if (!text.empty()) text.back() = ' ';
  }
  return text.substr(0, text.size() - 1);
}

std::string expand_range_values(const std::string& type, const std::string& parameter,
                                const std::string& range) {
  std::vector<std::string> values;
  for (const auto& model :
       parse_iris_experiment(
           format_text("model: {{type: {}, {}: {{sweep: {}}}}}", type, parameter, range))
           .models) {
    values.push_back(model.swept_values.at(0).second);
  }
  return melon::core::join_strings(values, " ");
}

}  // namespace

BOOST_AUTO_TEST_SUITE(tune_and_sweep)

BOOST_AUTO_TEST_CASE(sweep_expands_to_models_and_tune_to_candidates) {
  const Experiment experiment = parse_iris_experiment(R"(
preprocess: [{type: polynomial, degree: {tune: [1, 2]}}]
model: {type: svm, C: {tune: [10, 1]}, gamma: {sweep: [0.5, scale]}})");
  BOOST_TEST(format_model_names(experiment) == "svm[gamma=0.5] svm[gamma=scale]");
  BOOST_TEST(experiment.models[1].is_tuned);
  BOOST_TEST(experiment.models[1].family == "svm");
  BOOST_TEST(format_candidates(experiment.models[1]) ==
             "polynomial.degree=1,C=10 polynomial.degree=1,C=1 polynomial.degree=2,C=10 "
             "polynomial.degree=2,C=1");
  BOOST_TEST(contains_text(get_model_yaml(experiment, 0, 3), "C: 1, kernel: rbf, gamma: 0.5"));
  BOOST_TEST(contains_text(experiment.models[0].candidates[3].steps.at(0)->to_yaml(MELON_TRANSFORM),
                           "degree: 2"));
}

BOOST_AUTO_TEST_CASE(ranges_expand_without_rounding_noise) {
  BOOST_TEST(expand_range_values("svm", "C", "{from: 1e-3, to: 1, steps: 4, scale: log}") ==
             "0.001 0.01 0.1 1");
  BOOST_TEST(expand_range_values("svm", "C", "{from: 0.25, to: 4, steps: 5, scale: log}") ==
             "0.25 0.5 1 2 4");
  BOOST_TEST(expand_range_values("svm", "C", "{from: 2, to: 1, steps: 3}") == "2 1.5 1");
  BOOST_TEST(expand_range_values("svm, kernel: poly", "coef0", "{from: -0.1, to: 0.2, steps: 4}") ==
             "-0.1 0 0.1 0.2");
  BOOST_TEST(expand_range_values("knn", "n_neighbors", "{from: 1, to: 4}") == "1 2 3 4");
  BOOST_TEST(expand_range_values("knn", "n_neighbors", "{from: 1, to: 10, steps: 8, scale: log}") ==
             "1 2 3 4 5 7 10");
  BOOST_TEST(expand_range_values("bagging", "max_features", "{from: 0.5, to: 1, steps: 2}") ==
             "0.5 1.0");
  BOOST_TEST(expand_range_values("bagging", "max_features", "{from: 1, to: 2}") == "1 2");
}

BOOST_AUTO_TEST_CASE(list_and_estimator_parameters_can_be_swept) {
  BOOST_TEST(expand_model_names("{type: mlp, hidden: {sweep: [5, [5, 5]]}}") ==
             "mlp[hidden=[5]] mlp[hidden=[5, 5]]");
  BOOST_TEST(expand_model_names(
                 "{type: bagging, base: {type: decision_tree, max_depth: {sweep: [1, null]}}}") ==
             "bagging[base.max_depth=1] bagging[base.max_depth=none]");
  BOOST_TEST(expand_model_names(
                 "{type: bagging, base: {sweep: [{type: svm, C: {sweep: [1, 2]}}, knn]}}") ==
             "bagging[base=svm,base.C=1] bagging[base=svm,base.C=2] bagging[base=knn]");
  BOOST_TEST(expand_model_names("{type: bagging, base: {sweep: [svm, {type: svm, C: 2}]}}") ==
             "bagging[base=svm] bagging[base={type: svm, C: 2}]");
  BOOST_TEST(expand_model_names("{type: svm, preprocess: [{type: pca, n_components: {sweep: [3]}}, "
                                "{type: pca, n_components: {sweep: [2]}}]}") ==
             "svm[pca.n_components=3,pca_2.n_components=2]");
}

BOOST_AUTO_TEST_CASE(combinations_that_differ_in_an_unused_parameter_run_once) {
  const Experiment swept = parse_iris_experiment(
      "model: {type: svm, gamma: {sweep: [1, 2]}, kernel: {sweep: [linear, rbf]}}");
  BOOST_TEST(format_model_names(swept) ==
             "svm[kernel=linear] svm[gamma=1,kernel=rbf] svm[gamma=2,kernel=rbf]");
  BOOST_TEST(
      swept.models[0].candidates[0].model->find_unused_parameters(MELON_CLASSIFICATION).empty());

  const Experiment mixed = parse_iris_experiment(
      "model: {type: svm, kernel: {sweep: [linear, rbf]}, gamma: {tune: [1, 2]}}");
  BOOST_TEST(!mixed.models.at(0).is_tuned);
  BOOST_TEST(mixed.models.at(0).candidates.size() == 1U);
  BOOST_TEST(format_candidates(mixed.models.at(1)) == "gamma=1 gamma=2");

  check_diagnostic("model: {type: svm, kernel: {tune: [linear, rbf]}, degree: {tune: [2, 3]}}",
                   "unused-parameter", {"1:51: ", "'degree'", "poly"});
  check_diagnostic("model: {type: bagging, base: {sweep: [knn, {type: svm, degree: 2}]}}",
                   "unused-parameter", {"'degree'"});
}

BOOST_AUTO_TEST_CASE(learning_curve_fractions_act_as_a_sweep) {
  const Experiment experiment = parse_iris_experiment(R"(
model: {type: svm, C: {sweep: [1, 2]}}
evaluation: {type: learning_curve, fractions: [0.5, 1]})");
  BOOST_TEST(format_model_names(experiment) ==
             "svm[C=1,fraction=0.5] svm[C=1,fraction=1] svm[C=2,fraction=0.5] svm[C=2,fraction=1]");
  BOOST_TEST(experiment.models[2].training_fraction == 0.5);
}

BOOST_AUTO_TEST_CASE(invalid_axes_are_rejected) {
  const auto check_axis = [](const std::string& axis, std::string_view code,
                             std::initializer_list<std::string_view> parts) {
    check_diagnostic("model: {type: svm, C: " + axis + "}", code, parts);
  };
  check_axis("{tune: []}", "invalid-value", {"'tune'"});
  check_axis("{tune: 5}", "invalid-value", {"'tune'", "'5'"});
  check_axis("{tune: [1, 1]}", "duplicate-item", {"1:34: "});
  check_axis("{tune: [1, 0]}", "invalid-value", {"1:34: ", "'C'", "'0'"});
  check_axis("{tune: [1], sweep: [2]}", "invalid-axis", {"1:23: "});
  check_axis("{tune: {from: 1, to: 2}}", "missing-key", {"'steps'"});
  check_axis("{tune: {from: 1, steps: 2}}", "missing-key", {"'to'"});
  check_axis("{tune: {from: 1, to: 2, step: 2}}", "unknown-key", {"'steps'?"});
  check_axis("{tune: {from: 0, to: 2, steps: 2, scale: log}}", "invalid-value", {"'from'", "log"});
  check_axis("{tune: {from: 1, to: 2, steps: 1e9}}", "invalid-value", {"'steps'", "1000"});
  check_diagnostic("model: {type: bagging, base: {tune: [{type: svm, C: {sweep: [1]}}]}}",
                   "invalid-axis", {"1:54: "});
  check_diagnostic("model: {type: svm, C: {sweep: [1, 2]}}\ncompare_to: svm", "ambiguous-model",
                   {"svm[C=1]"});
}

BOOST_AUTO_TEST_CASE(axes_reach_the_steps_of_a_member) {
  const std::string pca = "{type: pca, n_components: {sweep: [1, 2]}}";
  // The axes of the steps vary slowest, wherever `preprocess` is written.
  BOOST_TEST(expand_model_names(
                 "{type: bagging, base: {type: svm, C: {sweep: [3, 4]}, preprocess: [zscore, " +
                 pca + "]}}") ==
             "bagging[base.pca.n_components=1,base.C=3] bagging[base.pca.n_components=1,base.C=4] "
             "bagging[base.pca.n_components=2,base.C=3] bagging[base.pca.n_components=2,base.C=4]");
  BOOST_TEST(expand_model_names("{type: bagging, base: {preprocess: [pca, " + pca + "]}}") ==
             "bagging[base.pca_2.n_components=1] bagging[base.pca_2.n_components=2]");
  BOOST_TEST(expand_model_names("{type: bagging, base: {type: adaboost, base: {preprocess: " + pca +
                                "}}}") ==
             "bagging[base.base.pca.n_components=1] bagging[base.base.pca.n_components=2]");
  BOOST_TEST(expand_model_names("{type: bagging, base: {sweep: [knn, {type: svm, preprocess: [" +
                                pca + "]}]}}") ==
             "bagging[base=knn] bagging[base=svm,base.pca.n_components=1] "
             "bagging[base=svm,base.pca.n_components=2]");

  const Experiment tuned =
      parse_iris_experiment("model: {type: bagging, base: {type: svm, preprocess: [pca]}}",
                            {"model.base.preprocess.pca.n_components.tune=[1, 2]"});
  BOOST_TEST(format_candidates(tuned.models.at(0)) ==
             "base.pca.n_components=1 base.pca.n_components=2");
  BOOST_TEST(
      contains_text(get_model_yaml(tuned, 0, 1), "preprocess: [{type: pca, n_components: 2"));
}

BOOST_AUTO_TEST_CASE(invalid_steps_of_a_member_are_rejected) {
  const auto check_steps = [](const std::string& steps, std::string_view code,
                              std::initializer_list<std::string_view> parts) {
    check_diagnostic("model: {type: bagging, base: {type: svm, preprocess: " + steps + "}}", code,
                     parts);
  };
  check_steps("[knn]", "not-a-step", {"1:55: ", "knn"});
  check_steps("[sign_labels]", "misplaced-sign-labels", {"1:55: "});
  check_steps("[zscor]", "unknown-plugin", {"1:55: ", "'zscore'?"});
  check_steps("[{type: pca, n_components: 0}]", "invalid-value", {"1:81: "});
  check_steps("[{type: pca, preprocess: [zscore]}]", "unknown-parameter", {"1:67: "});
  check_steps("{sweep: [zscore, minmax]}", "invalid-axis", {"1:54: "});
}

BOOST_AUTO_TEST_CASE(plugin_rejects_a_parameter_combination_at_its_position) {
  BOOST_TEST(expand_model_names(
                 "{type: svm, preprocess: [{type: clip, lower: 0.1, upper: 0.9}]}") == "svm");
  const auto check_step = [](const std::string& step, std::string_view position) {
    check_diagnostic("preprocess: [" + step + "]\nmodel: svm", "invalid-parameter-combination",
                     {position, "clip", "upper"});
  };
  check_step("{type: clip, lower: 0.6, upper: 0.4}", "1:34: ");
  check_step("{type: clip, lower: {tune: [0.1, 0.6]}, upper: 0.4}", "1:47: ");
  // A parameter that has its default value is reported at the estimator.
  check_step("{type: clip, upper: 0}", "1:14: ");
  check_diagnostic("model: {type: bagging, base: {preprocess: [{type: clip, lower: 1}]}}",
                   "invalid-parameter-combination", {"1:64: "});
}

BOOST_AUTO_TEST_CASE(oversized_grids_are_rejected_before_expansion) {
  const std::string large_axis = "{tune: {from: 1, to: 1000, steps: 1000}}";
  check_diagnostic(format_text("model: {{type: svm, C: {0}, gamma: {0}, tol: {0}}}", large_axis),
                   "limit-exceeded", {"1e+09", "50000"});
  check_diagnostic(
      format_text("preprocess: [{{type: pca, n_components: {0}}}]\nmodel: {{type: svm, C: {0}}}",
                  large_axis),
      "limit-exceeded", {"1e+06"});
}

BOOST_AUTO_TEST_SUITE_END()
