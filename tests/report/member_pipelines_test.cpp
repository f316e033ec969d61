// Tests the report of wrappers whose members have their own preprocessing steps.

#include "support/report_fixture.hpp"

using namespace melon::test;
using namespace melon::core::reporting;
using Names = std::vector<std::string>;

BOOST_AUTO_TEST_CASE(member_weights_are_drawn_on_the_member_columns) {
  const ReportFixture run(
      "{dataset: iris.csv, evaluation: train, preprocess: [zscore], model: {type: one_vs_rest, "
      "base: {type: logistic_regression, preprocess: [{type: pca, n_components: 2}]}}}");
  const TopColumnValues weights = run.load_best_model_details().summary.weights;
  BOOST_TEST(weights.column_names == Names({"pc1", "pc2"}));
  BOOST_TEST(weights.vector_names == Names({"setosa", "versicolor", "virginica"}));
  const std::string page = run.read_text("report.html");
  BOOST_TEST(contains_text(page, "after zscore, then the member&#39;s own pca."));
  BOOST_TEST(!contains_text(page, "relies most on"));
}

BOOST_AUTO_TEST_CASE(tree_of_a_nested_member_uses_its_columns_and_lists_all_steps) {
  const ReportFixture run(
      "{dataset: iris.csv, evaluation: train, model: {type: one_vs_rest, base: {type: bagging, "
      "n_estimators: 2, max_features: 3, preprocess: [zscore], base: {type: decision_tree, "
      "preprocess: [{type: pca, n_components: 1}]}}}}");
  const TreeSummary tree = run.load_best_model_details().summary.tree;
  BOOST_TEST(tree.nodes.at(0).split_column_name == "pc1");
  BOOST_TEST(tree.member_class == "setosa");
  BOOST_TEST(contains_text(run.read_text("report.html"), "member&#39;s own zscore and pca."));
}

BOOST_AUTO_TEST_CASE(decision_surface_stays_on_the_wrapper_columns_without_a_member_direction) {
  const ReportFixture run(
      "{dataset: watermelon_3a.csv, evaluation: train, model: {type: bagging, n_estimators: 3, "
      "base: {type: lda, preprocess: [zscore, pca]}}}");
  const ModelSummary summary = run.load_best_model_details().summary;
  BOOST_TEST(summary.notice == "");
  BOOST_TEST(summary.decision_surface.x_name == "密度");
  BOOST_TEST(!summary.decision_surface.run_length_grid.empty());
  BOOST_TEST(summary.decision_surface.direction.empty());
  BOOST_TEST(summary.weights.column_names.empty());
}
