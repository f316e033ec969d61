#include "experiment/estimator_variants.hpp"

#include <algorithm>
#include <set>

#include "experiment/parameter_grid.hpp"
#include "plugin/estimator_parser.hpp"
#include "plugin/parameter_conditions.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"
#include "text/yaml_fields.hpp"

namespace melon::core {
namespace {

constexpr uint32_t model_task_types = MELON_CLASSIFICATION | MELON_REGRESSION | MELON_SIGNED_LABELS;
constexpr double max_expanded_bytes = 5e8;
constexpr size_t estimated_estimator_bytes =
    4000;  // approximate size, including the parameter values

// Returns null if `estimator` does not use the parameter at `path`.
const ParameterValue* find_parameter_value(const Estimator& estimator,
                                           std::span<const std::string> path) {
  for (size_t i = 0; i < estimator.get_parameter_values().size(); ++i) {
    const ParameterValue& value = estimator.get_parameter_values()[i];
    if (estimator.get_plugin().parameters[i].name != path.front() || !value.is_condition_met)
      continue;
    if (path.size() == 1) return &value;
    if (path[1] != "preprocess") return find_parameter_value(*value.child->model, path.subspan(1));
    return find_parameter_value(*value.child->steps[std::stoul(path[2])], path.subspan(3));
  }
  return nullptr;
}

// A child is labeled with its type, or with its full YAML if the axis has several values of that
// type.
std::string format_child_value(const AxisSelection& selection) {
  const std::vector<YamlNode>& values = selection.values->items;
  const std::string type = get_type_name(values[selection.value_index]);
  const auto has_same_type = [&](const YamlNode& value) { return get_type_name(value) == type; };
  return std::count_if(values.begin(), values.end(), has_same_type) > 1
             ? format_flow_yaml(values[selection.value_index])
             : type;
}

EstimatorVariant make_variant(EstimatorPtr estimator, const std::vector<AxisSelection>& selections,
                              const std::string& prefix) {
  EstimatorVariant variant{std::move(estimator), {}, {}};
  for (const AxisSelection& selection : selections) {
    const ParameterValue* value = find_parameter_value(*variant.estimator, selection.path);
    if (value == nullptr) continue;
    (selection.is_tuned ? variant.tuned_values : variant.swept_values)
        .emplace_back(prefix + selection.name,
                      value->child ? format_child_value(selection) : value->text);
  }
  return variant;
}

// Removes from `node` the parameters that `estimator` does not use, and adds the locations of the
// others to `used_locations`.
void remove_unused_parameters(const Estimator& estimator, YamlNode& node,
                              std::vector<SourceLocation>& used_locations) {
  for (size_t i = 0; i < estimator.get_parameter_values().size(); ++i) {
    const ParameterValue& value = estimator.get_parameter_values()[i];
    const char* name = estimator.get_plugin().parameters[i].name;
    if (!value.location) continue;
    if (!value.is_condition_met) {
      node.extract_item(name);
      continue;
    }
    if (!std::ranges::contains(used_locations, *value.location))
      used_locations.push_back(*value.location);
    if (!value.child) continue;
    YamlNode& child_node = *node.find(name);
    remove_unused_parameters(*value.child->model, child_node, used_locations);
    for (size_t step_index = 0; const EstimatorPtr& step : value.child->steps) {
      remove_unused_parameters(*step, child_node.find("preprocess")->items[step_index++],
                               used_locations);
    }
  }
}

// Returns why `estimator`, configured at `location`, cannot be used as a model, or nullopt if it
// can. A wrapper's capabilities depend on its child.
std::optional<Diagnostic> find_model_error(const Estimator& estimator,
                                           const SourceLocation& location) {
  const std::string& name = estimator.get_plugin().name;
  for (const ParameterValue& value : estimator.get_parameter_values()) {
    if (!value.child) continue;
    const Estimator& child = *value.child->model;
    const SourceLocation child_location = value.location.value_or(location);
    if (auto child_error = find_model_error(child, child_location)) return child_error;
    if (estimator.has_capability(model_task_types)) continue;
    const bool is_classifier = child.has_capability(MELON_CLASSIFICATION);
    return Diagnostic{
        child_location, "not-a-model"_code,
        format_text(
            "{} cannot use {}, which does not support {}; use a {}", name, child.get_plugin().name,
            is_classifier ? "regression" : "classification",
            is_classifier ? "regressor" : "classifier, or add sign_labels to 'preprocess'")};
  }
  if (estimator.has_capability(model_task_types)) return {};
  return Diagnostic{
      location, "not-a-model"_code,
      name + (estimator.has_capability(MELON_TRANSFORM)
                  ? " is a preprocessing step, not a model; move it to 'preprocess'"
                  : " supports neither classification nor regression with these parameters")};
}

}  // namespace

std::vector<EstimatorVariant> VariantReader::read_model_variants(YamlNode& node) {
  std::vector<EstimatorVariant> variants = read_variants(node, "");
  for (const EstimatorVariant& variant : variants) {
    std::optional<Diagnostic> error = find_model_error(*variant.estimator, node.location);
    if (!error) continue;
    diagnostics_.add(std::move(*error));
    return {};
  }
  return variants;
}

std::vector<EstimatorVariant> VariantReader::read_step_variants(YamlNode& node,
                                                                const std::string& name) {
  std::vector<EstimatorVariant> variants = read_variants(node, name + ".");
  for (const EstimatorVariant& variant : variants) {
    if (!check_is_step(*variant.estimator, node.location, diagnostics_)) return {};
  }
  return variants;
}

bool VariantReader::reserve_grid_budget(double combination_count, double byte_count,
                                        const SourceLocation& location) {
  if (is_budget_exceeded_) return false;
  combination_count_ += combination_count;
  byte_count_ += byte_count;
  is_budget_exceeded_ =
      combination_count_ > max_combination_count || byte_count_ > max_expanded_bytes;
  if (combination_count_ > max_combination_count) {
    diagnostics_.add(location, "limit-exceeded"_code,
                     format_text("the experiment has at least {:.6g} parameter combinations, and "
                                 "the limit is {}; tune or sweep fewer values",
                                 combination_count_, max_combination_count));
  } else if (is_budget_exceeded_) {
    diagnostics_.add(
        location, "limit-exceeded"_code,
        format_text("the expanded parameter combinations would take {}, "
                    "and the limit is {}; tune or sweep fewer values",
                    format_byte_size(byte_count_), format_byte_size(max_expanded_bytes)));
  }
  return !is_budget_exceeded_;
}

std::vector<EstimatorVariant> VariantReader::read_variants(YamlNode& node,
                                                           const std::string& prefix) {
  if (is_budget_exceeded_) return {};
  const size_t initial_diagnostic_count = diagnostics_.get_added_count();
  expand_axes(node, registry_, diagnostics_);
  const double point_count = count_grid_points(node);
  // The caller counts the combinations of each complete pipeline. This only rejects a grid that
  // exceeds the limit by itself.
  if (point_count > max_combination_count) reserve_grid_budget(point_count, 0, node.location);

  std::vector<EstimatorVariant> variants;
  std::set<std::pair<ParameterValues, ParameterValues>> seen;
  std::vector<SourceLocation> used_locations;
  DiagnosticList unused_parameter_diagnostics;
  for (size_t index = 0; !is_budget_exceeded_ && index < static_cast<size_t>(point_count);
       ++index) {
    GridPoint point = make_grid_point(node, index);
    const size_t byte_count = point.estimator.estimate_memory_bytes() + estimated_estimator_bytes;
    if (!reserve_grid_budget(0, static_cast<double>(byte_count), node.location)) break;
    EstimatorPtr estimator =
        parse_estimator(point.estimator, registry_, regressors_classify_, diagnostics_);
    if (diagnostics_.is_full()) return {};
    if (!estimator) continue;
    EstimatorVariant variant = make_variant(estimator, point.selections, prefix);
    if (!seen.emplace(variant.swept_values, variant.tuned_values).second) continue;
    remove_unused_parameters(*estimator, point.estimator, used_locations);
    if (const std::vector<Diagnostic> unused_parameters =
            estimator->find_unused_parameters(all_task_types);
        !unused_parameters.empty()) {
      for (const Diagnostic& diagnostic : unused_parameters)
        unused_parameter_diagnostics.add(diagnostic);
      variant.estimator =
          parse_estimator(point.estimator, registry_, regressors_classify_, diagnostics_);
    }
    variants.push_back(std::move(variant));
  }
  if (diagnostics_.get_added_count() > initial_diagnostic_count) return {};
  for (const Diagnostic& diagnostic : unused_parameter_diagnostics.get_diagnostics()) {
    if (std::ranges::contains(used_locations, diagnostic.location)) continue;
    diagnostics_.add(diagnostic);
    variants.clear();
  }
  return variants;
}

}  // namespace melon::core
