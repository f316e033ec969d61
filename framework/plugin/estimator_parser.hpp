// Validates an estimator's YAML against the parameters that its plugin declares.
#pragma once

#include "plugin/pipeline.hpp"
#include "text/yaml.hpp"

namespace melon::core {

// A built-in step that changes the targets, and is therefore not a plugin.
inline constexpr const char* sign_labels_step_name = "sign_labels";

// Parses a plugin name, or a mapping with `type` and parameters. On error, adds to `diagnostics`
// and returns null.
EstimatorPtr parse_estimator(const YamlNode& node, const PluginRegistry& registry,
                             bool allow_regressor_as_classifier, DiagnosticList& diagnostics);

// Parses YAML text. Throws an InputError.
EstimatorPtr parse_estimator(const std::string& yaml_text, const PluginRegistry& registry);

// Returns the plugin with its default parameters. Throws an InputError.
EstimatorPtr make_default_estimator(const char* plugin_name, const PluginRegistry& registry);

// Each adds a diagnostic at `location` and returns false if the check fails.
bool check_is_step(const Estimator& estimator, const SourceLocation& location,
                   DiagnosticList& diagnostics);
bool check_step_count(size_t step_count, const SourceLocation& location,
                      DiagnosticList& diagnostics);

}  // namespace melon::core
