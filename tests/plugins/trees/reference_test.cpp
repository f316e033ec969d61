// Compares with scikit-learn on cases without tied splits. tests/reference/trees.py generated the
// expected values.
#include <boost/test/unit_test.hpp>
#include <nlohmann/json.hpp>
#include <numeric>

#include "plugins/trees/support.hpp"
#include "support/paths.hpp"
#include "support/tolerance.hpp"

using namespace melon::test;

namespace {

TestDataset load_reference_dataset(const nlohmann::json& reference) {
  TestDataset dataset = load_bundled_dataset(reference["file"]);
  for (size_t i = 0; i < dataset.size(); ++i) {
    if (reference["weighted"]) dataset.weights.push_back(1.5 + std::sin(static_cast<double>(i)));
    for (size_t j = 0; j < dataset.table->get_column_count(); ++j) {
      if (reference["has_missing_values"] && (i * 7 + j * 3) % 11 == 0)
        dataset.table->get_column(j)[i] = NAN;
    }
  }
  return dataset;
}

void check_reference_case(const nlohmann::json& reference) {
  const TestDataset dataset = load_reference_dataset(reference);
  const FittedTestModel fitted =
      FittedTestModel(make_tree_yaml(reference["parameters"]), dataset).save_and_reload();
  const ParsedTreeDescription model(fitted);
  BOOST_TEST(model.facts.at("leaves") == reference["leaves"].get<double>());
  BOOST_TEST(model.facts.at("depth") == reference["depth"].get<double>());
  for (size_t j = 0; j < dataset.table->get_column_count(); ++j) {
    BOOST_TEST(model.importances.at(j) > reference["min_importances"][j].get<double>() - 1e-9);
    BOOST_TEST(model.importances.at(j) < reference["max_importances"][j].get<double>() + 1e-9);
  }

  const PredictionResult predicted = fitted.predict(dataset);
  const std::span outputs(
      dataset.class_count > 0 ? predicted.scores.data() : predicted.values.data(), dataset.size());
  for (size_t i = 0; i < dataset.size(); i += 20)
    BOOST_CHECK_SMALL(outputs[i] - reference["every_20th"][i / 20].get<double>(), 1e-9);
  BOOST_TEST(is_close(std::inner_product(outputs.begin(), outputs.end(), outputs.begin(), 0.0),
                      reference["sum_of_squares"].get<double>(), 1e-11));
}

}  // namespace

BOOST_AUTO_TEST_CASE(trees_agree_with_scikit_learn) {
  const auto cases =
      nlohmann::json::parse(melon::core::read_file(get_source_path("tests/reference/trees.json")));
  BOOST_REQUIRE(cases.size() == 10);
  for (const nlohmann::json& reference : cases) {
    BOOST_TEST_CONTEXT(reference["file"] << ' ' << reference["parameters"]) {
      check_reference_case(reference);
    }
  }
}
