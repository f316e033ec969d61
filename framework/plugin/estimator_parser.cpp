#include "plugin/estimator_parser.hpp"

#include <melon/extensions/parameter_validation.h>

#include <algorithm>
#include <melon/status.hpp>

#include "plugin/parameter_value_parser.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"
#include "text/truncation.hpp"
#include "text/yaml_fields.hpp"

namespace melon::core {
namespace {

constexpr size_t max_nesting_depth = 16;
constexpr size_t max_step_count = 100;

// Asks the plugin to validate the combination of its parameter values, which `node` configured.
// Returns false if it added a diagnostic.
bool check_parameter_combination(const Estimator& estimator, const YamlNode& node,
                                 DiagnosticList& diagnostics) {
  const Plugin& plugin = estimator.get_plugin();
  const auto validate_parameters = plugin.find_extension_function(
      MELON_PARAMETER_VALIDATION, &melon_parameter_validation::validate_parameters);
  if (validate_parameters == nullptr) return true;
  bool is_valid = true;
  auto add_diagnostic = [&](const char* parameter_name, const char* message) {
    const YamlNode* value_node = node.find(parameter_name);
    diagnostics.add((value_node != nullptr ? *value_node : node).location,
                    "invalid-parameter-combination"_code,
                    format_text("{}: {}", plugin.name, replace_control_characters(message)));
    is_valid = false;
  };
  const melon_parameter_error_receiver reject = [](void* user, const char* parameter_name,
                                                   const char* message, melon_error* error) {
    return detail::catch_as_status(error, [&] {
      (*static_cast<decltype(add_diagnostic)*>(user))(
          parameter_name != nullptr ? parameter_name : "", message);
    });
  };
  try {
    detail::call_checked(validate_parameters, estimator.get_abi_values(), reject, &add_diagnostic);
  } catch (const Error& error) {
    add_diagnostic("", error.what());
  }
  return is_valid;
}

class EstimatorParser {
 public:
  // With `report_plugin_calls`, calls into a plugin are announced through registry.on_loading.
  EstimatorParser(const PluginRegistry& registry, bool allow_regressor_as_classifier,
                  bool report_plugin_calls, DiagnosticList& diagnostics)
      : registry_(registry),
        allow_regressor_as_classifier_(allow_regressor_as_classifier),
        report_plugin_calls_(report_plugin_calls && registry.on_loading),
        diagnostics_(diagnostics) {}

  EstimatorPtr parse_node(const YamlNode& node, size_t depth) {
    const Plugin* plugin = load_plugin(node, depth);
    if (plugin == nullptr) return nullptr;
    bool is_valid = check_parameter_names(node, *plugin);
    std::vector<ParameterValue> values;
    for (const melon_parameter& parameter : plugin->parameters) {
      const YamlNode* value_node = node.find(parameter.name);
      const bool is_condition_met = evaluate_condition(parameter, *plugin, values);
      std::optional<ParameterValue> value;
      if (value_node != nullptr) value = parse_value(*value_node, parameter, depth);
      is_valid = is_valid && (value_node == nullptr || value);
      if (!value || !is_condition_met)
        value = parse_value(make_default_node(parameter, *plugin), parameter, depth);
      is_valid = is_valid && value;
      values.push_back(value.value_or(ParameterValue{}));
      values.back().is_condition_met = is_condition_met;
      if (value_node != nullptr) values.back().location = value_node->key_location;
    }
    if (!is_valid) return nullptr;
    if (report_plugin_calls_) registry_.on_loading(plugin->path);
    auto estimator = std::make_shared<const Estimator>(*plugin, std::move(values),
                                                       allow_regressor_as_classifier_);
    is_valid = check_parameter_combination(*estimator, node, diagnostics_);
    if (report_plugin_calls_) registry_.on_loading({});
    return is_valid ? estimator : nullptr;
  }

 private:
  const Plugin* load_plugin(const YamlNode& node, size_t depth) {
    const YamlNode* type = node.is_mapping() ? node.find("type") : &node;
    if (type == nullptr && (node.find("tune") != nullptr || node.find("sweep") != nullptr)) {
      diagnostics_.add(node.location, "invalid-axis"_code,
                       "'tune' and 'sweep' apply only to the value of a parameter; to compare "
                       "models or steps, list one model for each");
      return nullptr;
    }
    if (type == nullptr || !type->is_scalar()) {
      diagnostics_.add(node.location, "invalid-value"_code,
                       "expected a plugin name, or a mapping with its 'type' and parameters, such "
                       "as {type: svm, C: 10}");
      return nullptr;
    }
    if (depth > max_nesting_depth) {
      diagnostics_.add(
          node.location, "limit-exceeded"_code,
          format_text("wrappers are nested more than {} deep; remove some", max_nesting_depth));
      return nullptr;
    }
    if (type->text == sign_labels_step_name) {
      diagnostics_.add(node.location, "misplaced-sign-labels"_code,
                       "sign_labels changes the targets that every model is scored on; move it to "
                       "the top-level 'preprocess'");
      return nullptr;
    }
    if (const std::optional<ConfusableCharacter> confusable =
            find_confusable_character(type->text)) {
      diagnostics_.add(
          type->location, "unknown-plugin"_code,
          format_text("unknown plugin {}; {}", type->format_for_message(), confusable->hint));
      return nullptr;
    }
    try {
      return &registry_.load_plugin(type->text);
    } catch (const PluginLoadError& error) {
      diagnostics_.add(type->location, error.get_code(), error.what());
      return nullptr;
    }
  }

  bool check_parameter_names(const YamlNode& node, const Plugin& plugin) {
    std::vector<std::string> names;
    names.reserve(plugin.parameters.size());
    for (const melon_parameter& parameter : plugin.parameters) names.emplace_back(parameter.name);
    bool are_all_known = true;
    for (const YamlNode& item : node.items) {
      if (diagnostics_.is_full()) return false;
      if (item.key == "type" || std::ranges::contains(names, item.key)) continue;
      std::string hint =
          item.key == "preprocess" ? "" : format_spelling_hint(item.key, {"preprocess"});
      if (hint.empty())
        hint = names.empty() ? "; it takes none" : format_suggestion(item.key, names);
      diagnostics_.add(
          item.key_location, "unknown-parameter"_code,
          format_text("{} has no parameter '{}'{}", plugin.name, truncate_text(item.key), hint));
      are_all_known = false;
    }
    return are_all_known;
  }

  static YamlNode make_default_node(const melon_parameter& parameter, const Plugin& plugin) {
    const std::string source =
        format_text("{} (the default of {})", plugin.path.string(), parameter.name);
    // Skip the YAML parser for plain scalars: most defaults are plain, and a sweep reads them
    // thousands of times.
    if (std::string_view(parameter.default_value).find_first_of("[{\"' ") ==
        std::string_view::npos) {
      return {
          .kind = YamlNode::Kind::scalar, .location = {source}, .text = parameter.default_value};
    }
    return parse_yaml(parameter.default_value, source);
  }

  bool evaluate_condition(const melon_parameter& parameter, const Plugin& plugin,
                          const std::vector<ParameterValue>& earlier_values) {
    if (parameter.when == nullptr) return true;
    const std::vector<std::string> operands = split_string(parameter.when, '=');
    for (size_t i = 0; i < earlier_values.size(); ++i) {
      if (plugin.parameters[i].name != operands.front()) continue;
      const std::vector<std::string> options = split_string(operands.back(), '|');
      return earlier_values[i].is_condition_met &&
             std::count(options.begin(), options.end(), earlier_values[i].text) > 0;
    }
    diagnostics_.add(
        {plugin.path.string()}, "invalid-parameter-declaration"_code,
        format_text("the `when` of '{}' must name an earlier parameter, as in \"solver=gd|sgd\"",
                    parameter.name));
    return true;
  }

  std::optional<ParameterValue> parse_value(const YamlNode& node, const melon_parameter& parameter,
                                            size_t depth) {
    if ((parameter.types & MELON_ESTIMATOR) == 0)
      return parse_parameter_value(node, parameter, diagnostics_);
    std::optional<Pipeline> pipeline = parse_child(node, depth + 1);
    if (!pipeline) return {};
    return ParameterValue{.type = MELON_ESTIMATOR,
                          .child = std::make_shared<const ChildPipeline>(std::move(*pipeline))};
  }

  std::optional<Pipeline> parse_child(YamlNode node, size_t depth) {
    const YamlNode steps_node = node.extract_item("preprocess").value_or(YamlNode{});
    const std::span<const YamlNode> step_nodes = get_items(steps_node);
    if (!check_step_count(step_nodes.size(), steps_node.location, diagnostics_)) return {};
    Pipeline pipeline;
    bool is_valid = true;
    for (const YamlNode& step_node : step_nodes) {
      const EstimatorPtr& step = pipeline.steps.emplace_back(parse_node(step_node, depth));
      is_valid = step && check_is_step(*step, step_node.location, diagnostics_) && is_valid;
    }
    pipeline.model = parse_node(node, depth);
    if (!is_valid || !pipeline.model) return {};
    return pipeline;
  }

  const PluginRegistry& registry_;
  bool allow_regressor_as_classifier_;
  bool report_plugin_calls_;
  DiagnosticList& diagnostics_;
};

EstimatorPtr parse_estimator_or_throw(const YamlNode& node, const PluginRegistry& registry) {
  DiagnosticList diagnostics;
  EstimatorPtr estimator = EstimatorParser(registry, false, false, diagnostics).parse_node(node, 0);
  diagnostics.throw_if_not_empty();
  return estimator;
}

}  // namespace

EstimatorPtr parse_estimator(const YamlNode& node, const PluginRegistry& registry,
                             bool allow_regressor_as_classifier, DiagnosticList& diagnostics) {
  return EstimatorParser(registry, allow_regressor_as_classifier, true, diagnostics)
      .parse_node(node, 0);
}

EstimatorPtr parse_estimator(const std::string& yaml_text, const PluginRegistry& registry) {
  return parse_estimator_or_throw(parse_yaml(yaml_text, ""), registry);
}

EstimatorPtr make_default_estimator(const char* plugin_name, const PluginRegistry& registry) {
  return parse_estimator_or_throw({.kind = YamlNode::Kind::scalar, .text = plugin_name}, registry);
}

bool check_is_step(const Estimator& estimator, const SourceLocation& location,
                   DiagnosticList& diagnostics) {
  if (estimator.has_capability(MELON_TRANSFORM)) return true;
  diagnostics.add(location, "not-a-step"_code,
                  format_text("{} is a model, not a preprocessing step; move it to 'models'",
                              estimator.get_plugin().name));
  return false;
}

bool check_step_count(size_t step_count, const SourceLocation& location,
                      DiagnosticList& diagnostics) {
  if (step_count <= max_step_count) return true;
  diagnostics.add(location, "limit-exceeded"_code,
                  format_text("the pipeline has {} steps, and the limit is {}; remove some",
                              step_count, max_step_count));
  return false;
}

}  // namespace melon::core
