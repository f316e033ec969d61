// The output of `melon plugins`, generated from the plugins' declarations.
#pragma once

#include <string>
#include <vector>

#include "plugin/estimator.hpp"

namespace melon::core {

struct ParameterInfo {
  std::string name;
  std::string default_value;
  std::string allowed_values;  // "a number (above 0)"
  std::string condition;       // "when kernel is rbf or poly"; empty if it always applies
  std::string help;
};

struct PluginInfo {
  std::string name;
  std::string load_error = {};  // if not empty, the fields below are empty
  fs::path path = {};
  std::string summary = {};
  // With the default parameter values.
  std::vector<std::string> task_types = {};
  std::vector<std::string> features = {};
  std::vector<ParameterInfo> parameters = {};
};

// `default_estimator` must have the default value for every parameter.
PluginInfo make_plugin_info(const Estimator& default_estimator);
// Loads the library in a forked subprocess first, to detect a crash. The process must be
// single-threaded. Throws an InputError if the plugin cannot be loaded.
PluginInfo inspect_plugin(const std::string& name, const PluginRegistry& registry);
// Inspects every plugin on the search path, and sets `load_error` for those that cannot be loaded.
std::vector<PluginInfo> inspect_all_plugins(const PluginRegistry& registry);

// One line per plugin.
std::string format_catalog_text(const std::vector<PluginInfo>& plugins);
// One plugin, with its parameters.
std::string format_plugin_text(const PluginInfo& plugin);
std::string format_catalog_json(const std::vector<PluginInfo>& plugins);
std::string format_plugin_json(const PluginInfo& plugin);

}  // namespace melon::core
