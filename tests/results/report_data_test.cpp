// Checks report.json against the run's CSV tables, the textbook and analytical results.

#include <cmath>
#include <melon/description.hpp>

#include "plugin/estimator_parser.hpp"
#include "support/report_fixture.hpp"
#include "text/format.hpp"

using namespace melon::test;
using namespace melon::core::reporting;
using boost::test_tools::tolerance;

namespace {

double compute_area_under_curve(const Series& curve) {
  double area = 0;
  for (size_t i = 1; i < curve.x.size(); ++i) {
    area += (curve.x[i] - curve.x[i - 1]) * (curve.y[i] + curve.y[i - 1]) / 2;
  }
  return area;
}

// Returns the fraction of grid points whose stored class disagrees with `is_class_one`.
double compute_grid_error_rate(const DecisionSurface& surface,
                               const std::function<bool(double, double)>& is_class_one) {
  std::vector<uint32_t> grid;
  for (size_t r = 0; r < surface.run_length_grid.size(); r += 2) {
    grid.insert(grid.end(), surface.run_length_grid[r + 1], surface.run_length_grid[r]);
  }
  const size_t height = grid.size() / surface.grid_width;
  double error_count = 0;
  for (size_t i = 0; i < height; ++i) {
    for (size_t j = 0; j < surface.grid_width; ++j) {
      const double x =
          std::lerp(surface.bounds[0], surface.bounds[1],
                    static_cast<double>(j) / static_cast<double>(surface.grid_width - 1));
      const double y = std::lerp(surface.bounds[2], surface.bounds[3],
                                 static_cast<double>(i) / static_cast<double>(height - 1));
      error_count += (grid[i * surface.grid_width + j] == 1) == is_class_one(x, y) ? 0 : 1;
    }
  }
  return error_count / static_cast<double>(grid.size());
}

}  // namespace

BOOST_AUTO_TEST_CASE(curves_and_confusion_matrix_match_the_summary_scores) {
  for (const std::string file : {"sonar.csv", "vehicle.csv"}) {
    const ReportFixture run("{dataset: " + file +
                            ", model: naive_bayes, evaluation: holdout, metrics: [accuracy, auc, "
                            "average_precision]}");
    const std::vector<CsvRecord> summary = read_csv(run.get_path("summary.csv"));
    const ModelDetails details = run.load_best_model_details();
    double correct_count = 0;
    double total_count = 0;
    for (size_t k = 0; k < details.confusion_matrix.size(); ++k) {
      correct_count += details.confusion_matrix[k][k];
      for (const double count : details.confusion_matrix[k]) total_count += count;
    }
    BOOST_TEST(correct_count / total_count == std::stod(summary.at(0).at("mean")),
               tolerance(1e-12));
    // The curves have 200 steps.
    BOOST_TEST(std::abs(compute_area_under_curve(details.roc_curve) -
                        std::stod(summary.at(1).at("mean"))) < 0.005);
    BOOST_TEST(std::abs(compute_area_under_curve(details.precision_recall_curve) -
                        std::stod(summary.at(2).at("mean"))) < 0.005);
  }
}

BOOST_AUTO_TEST_CASE(tree_summary_matches_the_textbook_tree) {
  const ReportFixture run(
      "{dataset: watermelon_3.csv, evaluation: train, model: {type: decision_tree, criterion: "
      "entropy, categorical_split: multiway}}");
  const TreeSummary tree = run.load_best_model_details().summary.tree;
  std::set<std::string> edges;
  for (const TreeSummaryNode& node : tree.nodes) {
    edges.insert(tree.nodes[node.parent_index].split_column_name + '/' + node.branch_label + '/' +
                 node.split_column_name);
  }
  BOOST_TEST(tree.nodes.size() == 8U);
  for (const char* edge : {"纹理/清晰/密度", "纹理/稍糊/触感", "纹理/模糊/", "密度/≤ 0.3815/"}) {
    BOOST_TEST(edges.contains(edge), edge);
  }
}

BOOST_AUTO_TEST_CASE(large_tree_is_truncated_with_a_caption_note) {
  const ReportFixture run("{dataset: concrete.csv, evaluation: train, model: decision_tree}");
  const ModelSummary summary = run.load_best_model_details().summary;
  const auto leaf_count =
      std::stoul(std::map(summary.facts.begin(), summary.facts.end()).at("leaves"));
  BOOST_TEST(summary.tree.nodes.size() == 23U);
  BOOST_TEST(summary.tree.total_node_count == 2 * leaf_count - 1);
  BOOST_TEST(contains_text(run.read_text("report.html"), "the top 23 of its"));
}

BOOST_AUTO_TEST_CASE(brief_description_renumbers_retained_nodes) {
  melon::Description description(true);
  description.node({.weight = 1000});
  description.node({.weight = 2, .parent = 0});
  description.node({.weight = 1, .parent = 1});
  BOOST_TEST(description.node({.weight = 998, .parent = 0}) == 3U);
  description.node({.weight = 9, .parent = 3});
  BOOST_TEST(
      contains_text(description.json(), R"("weight":9,"value":0,"parent":2}],"omitted_nodes":1)"));
}

// On dataset 3.0α, Fisher's direction in raw feature units is parallel to (0.1465, 0.7387).
BOOST_AUTO_TEST_CASE(direction_is_mapped_back_through_affine_steps_only) {
  const auto compute_direction = [](const std::string& steps) {
    return ReportFixture(
               "{dataset: watermelon_3a.csv, evaluation: train, model: lda, preprocess: [" + steps +
               "]}")
        .load_best_model_details()
        .summary.decision_surface.direction;
  };
  for (const char* steps : {"", "zscore", "minmax, pca"}) {
    const std::vector<double> actual_direction = compute_direction(steps);
    BOOST_TEST(actual_direction.at(0) / actual_direction.at(1) == 0.1465 / 0.7387, tolerance(1e-3));
  }
  BOOST_TEST(compute_direction("polynomial").empty());
}

// With one row per class, the 1-NN boundary is their perpendicular bisector in the scaled columns.
BOOST_AUTO_TEST_CASE(decision_regions_use_raw_feature_units) {
  const ReportFixture run(
      "{dataset: table.csv, evaluation: train, preprocess: [zscore], model: {type: knn, "
      "n_neighbors: 1}}",
      "x,y,class\n1000.5,-0.3,a\n3000.5,0.2,b\n");
  const DecisionSurface surface = run.load_best_model_details().summary.decision_surface;
  BOOST_TEST(surface.point_groups.at(1).x.at(0) == 3000.5);
  const auto is_class_one = [](double x, double y) {
    return (x - 2000.5) / 1000 + (y + 0.05) / 0.25 > 0;
  };
  BOOST_TEST(compute_grid_error_rate(surface, is_class_one) < 0.001);
}

BOOST_AUTO_TEST_CASE(fitted_curve_matches_the_model_predictions) {
  const ReportFixture run(
      "{dataset: table.csv, evaluation: train, preprocess: [zscore, polynomial], model: "
      "linear_regression}",
      "x,y\n-1.5,2.25\n0.5,0.25\n2.5,6.25\n3.5,12.25\n");
  const Series curve = run.load_best_model_details().summary.decision_surface.fitted_curve;
  BOOST_TEST_REQUIRE(curve.x.size() > 100U);
  for (size_t i = 0; i < curve.x.size(); ++i) {
    BOOST_TEST_REQUIRE(std::abs(curve.y[i] - curve.x[i] * curve.x[i]) < 1e-9);
  }
}

BOOST_AUTO_TEST_CASE(weights_are_named_and_ranked_by_standardized_magnitude) {
  // y = 100 small + 0.5 large, and the large column varies a thousand times more.
  const ReportFixture regression_run(
      "{dataset: table.csv, evaluation: train, model: linear_regression}",
      "small,large,y\n0.01,10.5,6.25\n0.03,30.5,18.25\n0.02,40.5,22.25\n"
      "0.04,20.5,14.25\n");
  const TopColumnValues weights = regression_run.load_best_model_details().summary.weights;
  BOOST_TEST(weights.column_names.at(0) == "large");
  BOOST_TEST(weights.values.at(0) == std::vector({0.5, 100.0}),
             tolerance(1e-9) << boost::test_tools::per_element());

  const ReportFixture one_vs_rest_run(
      "{dataset: iris.csv, evaluation: train, preprocess: [zscore], model: linear_svm}");
  const TopColumnValues class_weights = one_vs_rest_run.load_best_model_details().summary.weights;
  BOOST_TEST(class_weights.vector_names ==
             std::vector<std::string>({"setosa", "versicolor", "virginica"}));
  // Setosa has the smallest petals, and virginica the largest.
  BOOST_TEST(class_weights.column_names.at(0).starts_with("petal"));
  BOOST_TEST(class_weights.values.at(0).at(0) < 0);
  BOOST_TEST(class_weights.values.at(2).at(0) > 0);
}

BOOST_AUTO_TEST_CASE(report_size_is_bounded_for_many_rows_and_classes) {
  std::string table = "x,y,class\n";
  for (size_t i = 0; i < 20'000; ++i) {
    table += format_text("{:.4f},{:.4f},c{}\n", std::sin(1.0 * i * i), std::cos(7.0 * i), i % 60);
  }
  const ReportFixture run("{dataset: table.csv, evaluation: holdout, model: decision_tree}", table);
  BOOST_TEST(run.load_best_model_details().confusion_matrix.size() == 26U);
  BOOST_TEST(fs::file_size(run.get_path("report.html")) < 500'000U);
  BOOST_TEST(fs::file_size(run.get_path("report.json")) < 500'000U);
}

BOOST_AUTO_TEST_CASE(only_plotted_members_store_description_data) {
  const TestDataset sample = make_blobs(60, 2, 2, 1);
  melon::Training training{sample.get_rows(), {MELON_CLASSIFICATION, 2, 2, 1}};
  training.will_describe = true;
  const auto bagging =
      melon::core::parse_estimator("{type: bagging, n_estimators: 40}", get_test_registry());
  const melon::core::CallContext default_context{.registry = &get_test_registry()};
  const melon::core::CallContext limited_context{.registry = &get_test_registry(),
                                                 .max_described_member_count = 1};
  const auto model = melon::core::Model::fit(*bagging, training, limited_context);
  BOOST_TEST(
      contains_text(model.describe(limited_context), R"("model":{"type":"decision_tree"}})"));
  BOOST_TEST(
      2 * model.save(limited_context).size() <
      melon::core::Model::fit(*bagging, training, default_context).save(default_context).size());

  const std::string keys =
      "dataset: iris.csv, evaluation: train, model: {type: bagging, n_estimators: 20}";
  const ReportFixture saved_run("{" + keys + ", save: [models]}");
  BOOST_TEST(saved_run.read_text("report.html") ==
             ReportFixture("{" + keys + "}").read_text("report.html"));
  const fs::path file = *fs::directory_iterator(saved_run.get_path("models"));
  BOOST_TEST(contains_text(saved_run.run_command({"show", file}).standard_output,
                           "member 20: decision_tree\n    leaves"));
}
