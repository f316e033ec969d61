#include "plugins/trees/support.hpp"

#include <melon/random.hpp>
#include <nlohmann/json.hpp>

namespace melon::test {
namespace {

using Json = nlohmann::json;

template <class T>
std::optional<T> get_optional_field(const Json& object, const char* name) {
  return object.contains(name) ? std::optional(object[name].get<T>()) : std::nullopt;
}

TreeNode read_node(const Json& json) {
  TreeNode node{.weight = json["weight"],
                .value = json["value"],
                .class_weights = json.value("class_weights", std::vector<double>()),
                .parent = get_optional_field<size_t>(json, "parent"),
                .at_most = get_optional_field<double>(json, "at_most"),
                .above = get_optional_field<double>(json, "above"),
                .categories = json.value("categories", std::vector<size_t>()),
                .missing = json.contains("missing"),
                .column = get_optional_field<size_t>(json, "column"),
                .gain = get_optional_field<double>(json, "gain")};
  for (const Json& candidate : json.value("candidates", Json::array())) {
    node.candidates.push_back({candidate["column"], candidate["gain"],
                               get_optional_field<double>(candidate, "threshold")});
  }
  return node;
}

}  // namespace

ParsedTreeDescription::ParsedTreeDescription(const FittedTestModel& fitted) {
  const Json json = Json::parse(fitted.describe());
  facts = json["facts"].get<std::map<std::string, double>>();
  importances = json["importances"].get<std::vector<double>>();
  if (!json.contains("tree")) return;
  for (const Json& node : json["tree"]) nodes.push_back(read_node(node));
}

std::vector<size_t> ParsedTreeDescription::find_children(size_t node) const {
  std::vector<size_t> child_indices;
  for (size_t child = node + 1; child < nodes.size(); ++child) {
    if (nodes[child].parent == node) {
      child_indices.push_back(child);
    } else if (!child_indices.empty()) {
      break;
    }
  }
  return child_indices;
}

std::string make_tree_yaml(const std::string& parameters) {
  return "{type: decision_tree, " + parameters + "}";
}

TestDataset make_mixed_dataset(const MixedDatasetOptions& options) {
  Random random(options.seed);
  Matrix x(options.row_count);
  std::vector<double> targets;
  std::vector<double> weights;
  for (std::vector<double>& row : x) {
    row = {random.normal(), random.uniform(), std::max(0.0, random.normal() - 0.8),
           static_cast<double>(random.below(10)), std::round(20 * random.normal())};
    double y = row[0] * row[1] + 2 * row[2] + row[3] / 5 + row[4] / 40 + random.normal() / 4;
    for (const size_t category_count : options.category_counts) {
      row.push_back(static_cast<double>(random.below(category_count)));
      y += std::sin(7 * row.back());
    }
    for (double& cell : row) cell = random.uniform() < options.missing_fraction ? NAN : cell;
    const auto class_count = static_cast<double>(options.class_count);
    targets.push_back(
        class_count == 0 ? y : std::fmod(std::floor(std::abs(y) * class_count / 3), class_count));
    if (options.has_weights) weights.push_back(random.below(5) == 0 ? 0 : random.exponential());
  }
  std::vector<size_t> category_counts(5);
  category_counts.append_range(options.category_counts);
  TestDataset dataset = make_regression_dataset(x, std::move(targets), category_counts);
  dataset.class_count = options.class_count;
  dataset.weights = std::move(weights);
  return dataset;
}

}  // namespace melon::test
