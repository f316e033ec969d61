#include "authoring/plugin_catalog.hpp"

#include <nlohmann/json.hpp>

#include "authoring/isolation.hpp"
#include "plugin/parameter_conditions.hpp"
#include "plugin/parameter_value_parser.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

using Json = nlohmann::ordered_json;

constexpr unsigned load_timeout_seconds = 10;

std::vector<std::string> list_capability_names(
    melon_capabilities capabilities,
    std::initializer_list<std::pair<melon_capabilities, const char*>> flags) {
  std::vector<std::string> names;
  for (const auto& [flag, name] : flags) {
    if ((capabilities & flag) != 0) names.emplace_back(name);
  }
  return names;
}

Json make_plugin_json(const PluginInfo& plugin) {
  if (!plugin.load_error.empty()) return {{"name", plugin.name}, {"error", plugin.load_error}};
  Json parameters = Json::array();
  for (const ParameterInfo& parameter : plugin.parameters) {
    parameters.push_back({{"name", parameter.name},
                          {"default", parameter.default_value},
                          {"values", parameter.allowed_values},
                          {"applies", parameter.condition.empty() ? "always" : parameter.condition},
                          {"help", parameter.help}});
  }
  return {{"name", plugin.name},          {"summary", plugin.summary},
          {"path", plugin.path.string()}, {"jobs", plugin.task_types},
          {"abilities", plugin.features}, {"parameters", parameters}};
}

std::string dump_json(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

PluginInfo make_plugin_info(const Estimator& default_estimator) {
  const Plugin& plugin = default_estimator.get_plugin();
  PluginInfo info{plugin.name, "", plugin.path, plugin.abi.summary};
  info.task_types = list_capability_names(default_estimator.get_capabilities(),
                                          {{MELON_CLASSIFICATION, "classifier"},
                                           {MELON_REGRESSION, "regressor"},
                                           {MELON_TRANSFORM, "step"}});
  info.features = list_capability_names(default_estimator.get_native_capabilities(),
                                        {{MELON_SIGNED_LABELS, "signed labels"},
                                         {MELON_WEIGHTS, "row weights"},
                                         {MELON_MISSING, "missing cells"},
                                         {MELON_CATEGORICAL, "categories"},
                                         {MELON_VALIDATION_ROWS, "validation rows"},
                                         {MELON_PROBABILITIES, "probabilities"}});
  if (plugin.find_extension_function(MELON_DESCRIBE, &melon_describe::describe) != nullptr) {
    info.features.emplace_back("describe");
  }
  if (plugin.find_extension_function(MELON_STAGES, &melon_stages::stages) != nullptr) {
    info.features.emplace_back("stages");
  }
  // The only parameter after the declared ones is class_weight, which the host adds.
  const size_t shown_parameter_count = default_estimator.has_capability(MELON_CLASSIFICATION)
                                           ? plugin.parameters.size()
                                           : plugin.abi.parameter_count;
  for (size_t i = 0; i < shown_parameter_count; ++i) {
    const melon_parameter& parameter = plugin.parameters[i];
    std::vector<std::string> conditions;
    if (parameter.jobs != 0 && info.task_types.size() > 1) {
      conditions.push_back("for " + format_task_types(parameter.jobs));
    }
    if (parameter.when != nullptr) conditions.push_back("when " + format_condition(parameter.when));
    info.parameters.push_back({parameter.name, parameter.default_value,
                               format_allowed_values(parameter), join_strings(conditions),
                               parameter.help});
  }
  return info;
}

PluginInfo inspect_plugin(const std::string& name, const PluginRegistry& registry) {
  const YamlNode node{.kind = YamlNode::Kind::scalar, .text = name};
  return make_plugin_info(*parse_estimator_isolated(node, registry, load_timeout_seconds));
}

std::vector<PluginInfo> inspect_all_plugins(const PluginRegistry& registry) {
  std::vector<PluginInfo> plugins;
  for (const std::string& name : registry.list_plugin_names()) {
    try {
      plugins.push_back(inspect_plugin(name, registry));
    } catch (const InputError& error) {
      plugins.push_back({name, error.what()});
    }
  }
  return plugins;
}

std::string format_catalog_text(const std::vector<PluginInfo>& plugins) {
  std::vector<std::vector<std::string>> rows;
  for (const PluginInfo& plugin : plugins) {
    const bool is_broken = !plugin.load_error.empty();
    rows.push_back({plugin.name, is_broken ? "BROKEN" : join_strings(plugin.task_types),
                    is_broken ? plugin.load_error : plugin.summary});
  }
  return format_aligned_table(rows, 3);
}

std::string format_plugin_text(const PluginInfo& plugin) {
  std::string text =
      format_text("{}: {}\n\n", plugin.name, replace_control_characters(plugin.summary));
  text += format_aligned_table(
      {{"Usable as", join_strings(plugin.task_types)},
       {"Supports", plugin.features.empty() ? "-" : join_strings(plugin.features)},
       {"Library", plugin.path.string()}},
      2);
  if (plugin.parameters.empty()) return text + "\nThe plugin has no parameters.\n";
  for (const ParameterInfo& parameter : plugin.parameters) {
    text += format_text(
        "\n{}: {}\n    {}\n    Accepts {}{}\n", replace_control_characters(parameter.name),
        replace_control_characters(parameter.default_value),
        replace_control_characters(parameter.help),
        replace_control_characters(parameter.allowed_values),
        parameter.condition.empty() ? ""
                                    : "; only " + replace_control_characters(parameter.condition));
  }
  return text;
}

std::string format_catalog_json(const std::vector<PluginInfo>& plugins) {
  Json list = Json::array();
  for (const PluginInfo& plugin : plugins) list.push_back(make_plugin_json(plugin));
  return dump_json(list);
}

std::string format_plugin_json(const PluginInfo& plugin) {
  return dump_json(make_plugin_json(plugin));
}

}  // namespace melon::core
