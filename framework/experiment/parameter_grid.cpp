#include "experiment/parameter_grid.hpp"

#include <algorithm>
#include <cmath>
#include <melon/status.hpp>

#include "experiment/entry_names.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"
#include "text/yaml_fields.hpp"

namespace melon::core {
namespace {

// Returns null if the plugin or the parameter is unknown; parse_estimator reports that error.
const melon_parameter* find_parameter(const std::string& type, const std::string& key,
                                      const PluginRegistry& registry) {
  try {
    for (const melon_parameter& parameter : registry.load_plugin(type).parameters) {
      if (parameter.name == key) return &parameter;
    }
  } catch (const Error&) {
    return nullptr;
  }
  return nullptr;
}

// A child without `type`, such as `base: {max_depth: 2}`, overrides parameters of the default
// child.
void apply_default_child(YamlNode& value, const melon_parameter* parameter) {
  if (parameter == nullptr || (parameter->types & MELON_ESTIMATOR) == 0) return;
  const YamlNode default_child = parse_yaml(parameter->default_value, "");
  value.items.push_back({.kind = YamlNode::Kind::scalar,
                         .location = value.location,
                         .text = get_type_name(default_child),
                         .key = "type"});
  for (const YamlNode& item : default_child.items) {
    if (value.find(item.key) == nullptr) value.items.push_back(item);
  }
}

bool is_step_list(const YamlNode& value) { return value.key == "preprocess"; }

// Makes a child's `preprocess` a list, and moves it before the parameters so that the axes of the
// steps vary slowest, as they do for a top-level model.
void normalize_step_list(YamlNode& estimator) {
  std::optional<YamlNode> steps = estimator.extract_item("preprocess");
  if (!steps) return;
  YamlNode list{.kind = YamlNode::Kind::list, .location = steps->location};
  for (const YamlNode& step : get_items(*steps)) list.items.emplace_back().replace_value(step);
  steps->replace_value(std::move(list));
  const bool starts_with_type = !estimator.items.empty() && estimator.items.front().key == "type";
  estimator.items.insert(estimator.items.begin() + (starts_with_type ? 1 : 0), std::move(*steps));
}

struct ValueRange {
  double from = 0;
  double to = 0;
  size_t step_count = 0;
  bool is_log_scale = false;
  bool is_integer = false;

  double compute_value(size_t step) const {
    const double fraction = static_cast<double>(step) / static_cast<double>(step_count - 1);
    if (is_log_scale) return std::pow(10, std::lerp(std::log10(from), std::log10(to), fraction));
    // Snap to zero, so that rounding error does not turn the 0 between -0.1 and 0.2 into 1e-17.
    const double value = std::lerp(from, to, fraction);
    return std::abs(value) < 1e-12 * std::min(std::abs(from), std::abs(to)) ? 0 : value;
  }
};

double read_range_endpoint(const YamlNode& range, const char* key, bool is_log_scale,
                           DiagnosticList& diagnostics) {
  const YamlNode* endpoint = range.find(key);
  if (endpoint == nullptr) {
    diagnostics.add(range.location, "missing-key"_code,
                    format_text("a range needs '{}', as in "
                                "{{from: 0.01, to: 100, steps: 5, scale: log}}",
                                key));
    return 0;
  }
  const std::optional<double> number = parse_number(endpoint->text);
  if (!number || (is_log_scale && *number <= 0)) {
    report_invalid_value(*endpoint, is_log_scale ? "a number above 0 on a log scale" : "a number",
                         diagnostics);
  }
  return number.value_or(0);
}

std::optional<ValueRange> read_range(const YamlNode& node, uint32_t types,
                                     DiagnosticList& diagnostics) {
  if (!check_known_keys(node, {"from", "to", "steps", "scale"}, "a range", diagnostics)) return {};
  const size_t initial_diagnostic_count = diagnostics.get_added_count();
  ValueRange range;
  if (const YamlNode* scale = node.find("scale")) {
    range.is_log_scale = read_choice(*scale, {"linear", "log"}, "scale", diagnostics) == 1U;
  }
  range.from = read_range_endpoint(node, "from", range.is_log_scale, diagnostics);
  range.to = read_range_endpoint(node, "to", range.is_log_scale, diagnostics);
  const YamlNode* steps = node.find("steps");
  if (steps != nullptr)
    range.step_count = read_count(*steps, 2, max_axis_value_count, diagnostics).value_or(0);
  if (diagnostics.get_added_count() > initial_diagnostic_count) return {};

  // If a parameter accepts both integers and reals, 1 is a count and 1.0 is a fraction.
  const auto is_count = [&](const YamlNode* endpoint) {
    return endpoint->to_integer() && ((types & MELON_REAL) == 0 || !endpoint->text.contains('.'));
  };
  range.is_integer = (types & (MELON_INTEGER | MELON_INTEGER_LIST)) != 0 &&
                     is_count(node.find("from")) && is_count(node.find("to"));
  if (steps != nullptr) return range;
  const double integer_count = std::abs(range.to - range.from) + 1;
  if (range.is_integer && !range.is_log_scale && integer_count <= max_axis_value_count) {
    range.step_count = std::max<size_t>(2, static_cast<size_t>(integer_count));
    return range;
  }
  diagnostics.add(node.location, "missing-key"_code,
                  "this range needs 'steps', the number of values to try");
  return {};
}

std::vector<YamlNode> expand_range(const YamlNode& node, uint32_t types,
                                   DiagnosticList& diagnostics) {
  const std::optional<ValueRange> range = read_range(node, types, diagnostics);
  std::vector<YamlNode> values;
  for (size_t step = 0; range && step < range->step_count; ++step) {
    const double value = range->compute_value(step);
    // Rounding to 12 significant digits gives 0.01 where pow returns 0.010000000000000002.
    std::string text =
        range->is_integer ? std::to_string(std::llround(value)) : format_text("{:.12g}", value);
    if (!range->is_integer && text == "1" && (types & MELON_INTEGER) != 0) text = "1.0";
    if (!values.empty() && values.back().text == text) continue;
    values.push_back({.kind = YamlNode::Kind::scalar, .location = node.location, .text = text});
  }
  return values;
}

class AxisExpander {
 public:
  AxisExpander(const PluginRegistry& registry, DiagnosticList& diagnostics)
      : registry_(registry), diagnostics_(diagnostics) {}

  void expand_estimator(YamlNode& node, bool is_inside_tune) {
    if (!node.is_mapping()) return;
    const std::string type = get_type_name(node);
    normalize_step_list(node);
    std::vector<YamlNode> valid_items;
    for (YamlNode& value : node.items) {
      if (is_step_list(value)) {
        for (YamlNode& step : value.items) expand_estimator(step, is_inside_tune);
      } else if (value.is_mapping() && value.key != "type" &&
                 expanded_value_count_ <= max_combination_count) {
        const melon_parameter* parameter = find_parameter(type, value.key, registry_);
        if (find_axis(value) == nullptr) {
          if (value.find("type") == nullptr) apply_default_child(value, parameter);
          expand_estimator(value, is_inside_tune);
        } else if (!expand_axis(value, parameter != nullptr ? parameter->types : 0,
                                is_inside_tune)) {
          continue;
        }
      }
      valid_items.push_back(std::move(value));
    }
    node.items = std::move(valid_items);
  }

 private:
  bool expand_axis(YamlNode& value, uint32_t types, bool is_inside_tune) {
    if (value.items.size() > 1) {
      diagnostics_.add(value.location, "invalid-axis"_code,
                       "expected 'tune' or 'sweep' alone, as in {tune: [1, 10]} or "
                       "{sweep: {from: 1, to: 10, steps: 4}}");
      return false;
    }
    YamlNode& axis_node = value.items.front();
    const bool is_tuned = axis_node.key == "tune";
    if (is_inside_tune && !is_tuned) {
      diagnostics_.add(axis_node.key_location, "invalid-axis"_code,
                       "'sweep' cannot be nested in a 'tune' value; use 'tune' for both");
      return false;
    }
    if (axis_node.is_mapping()) {
      axis_node.items = expand_range(axis_node, types, diagnostics_);
    } else if (axis_node.items.empty()) {
      report_invalid_value(
          axis_node,
          "a list of values such as [1, 10], or a range such as {from: 1, to: 9, steps: 3}",
          diagnostics_);
    } else if (axis_node.items.size() > max_axis_value_count) {
      diagnostics_.add(
          axis_node.location, "limit-exceeded"_code,
          format_text("an axis may have at most {} values; remove some", max_axis_value_count));
      return false;
    } else {
      axis_node.items = read_distinct_items(axis_node, diagnostics_);
    }
    axis_node.kind = YamlNode::Kind::list;
    for (YamlNode& item : axis_node.items) expand_estimator(item, is_inside_tune || is_tuned);
    if (axis_node.items.empty()) return false;
    expanded_value_count_ += axis_node.items.size() - 1;
    return true;
  }

  const PluginRegistry& registry_;
  DiagnosticList& diagnostics_;
  size_t expanded_value_count_ = 0;  // a lower bound on the number of grid points
};

const YamlNode* find_parameter_axis(const YamlNode& value) {
  // A step has no key, and cannot be an axis itself.
  return value.key == "type" || value.key.empty() ? nullptr : find_axis(value);
}

double count_parameter_values(const YamlNode& value) {
  const YamlNode* axis = find_parameter_axis(value);
  if (axis == nullptr) return count_grid_points(value);
  double count = 0;
  for (const YamlNode& item : axis->items) count += count_grid_points(item);
  return count;
}

// `node` is an estimator or a list of steps. `position` holds the path and the name that lead to
// it.
YamlNode resolve_grid_point(const YamlNode& node, size_t index, const AxisSelection& position,
                            std::vector<AxisSelection>& selections) {
  if (!node.is_mapping() && !is_step_list(node)) return node;
  YamlNode resolved{.kind = node.kind, .location = node.location};
  auto stride = static_cast<size_t>(count_grid_points(node));
  const std::vector<std::string> step_names =
      is_step_list(node) ? get_entry_names(node.items) : std::vector<std::string>{};
  for (size_t i = 0; i < node.items.size(); ++i) {
    const YamlNode& value = node.items[i];
    AxisSelection selection = position;
    selection.path.push_back(is_step_list(node) ? std::to_string(i) : value.key);
    if (!is_step_list(value)) {
      selection.name +=
          (position.name.empty() ? "" : ".") + (is_step_list(node) ? step_names[i] : value.key);
    }
    stride /= static_cast<size_t>(count_parameter_values(value));
    size_t axis_index = index / stride;
    index %= stride;
    const YamlNode* source = &value;
    if (const YamlNode* axis = find_parameter_axis(value)) {
      size_t value_index = 0;
      while (axis_index >= static_cast<size_t>(count_grid_points(axis->items[value_index]))) {
        axis_index -= static_cast<size_t>(count_grid_points(axis->items[value_index++]));
      }
      selections.push_back(
          {selection.path, selection.name, axis->key == "tune", axis, value_index});
      source = &axis->items[value_index];
    }
    resolved.items.push_back({.key = value.key, .key_location = value.key_location});
    resolved.items.back().replace_value(
        resolve_grid_point(*source, axis_index, selection, selections));
  }
  return resolved;
}

}  // namespace

const YamlNode* find_axis(const YamlNode& value) {
  if (value.find("type") != nullptr) return nullptr;
  const YamlNode* tune = value.find("tune");
  return tune != nullptr ? tune : value.find("sweep");
}

void expand_axes(YamlNode& estimator, const PluginRegistry& registry, DiagnosticList& diagnostics) {
  AxisExpander(registry, diagnostics).expand_estimator(estimator, false);
}

double count_grid_points(const YamlNode& estimator) {
  double size = 1;
  if (!estimator.is_mapping() && !is_step_list(estimator)) return size;
  for (const YamlNode& value : estimator.items) size *= count_parameter_values(value);
  return size;
}

GridPoint make_grid_point(const YamlNode& estimator, size_t index) {
  GridPoint point;
  point.estimator = resolve_grid_point(estimator, index, {}, point.selections);
  return point;
}

}  // namespace melon::core
