// Parses the value of one parameter that is not an estimator, by its declared type and range.
#pragma once

#include "plugin/estimator.hpp"
#include "text/yaml.hpp"

namespace melon::core {

// Adds a diagnostic and returns nullopt if `node` is not an allowed value.
std::optional<ParameterValue> parse_parameter_value(const YamlNode& node,
                                                    const melon_parameter& parameter,
                                                    DiagnosticList& diagnostics);

// Returns text such as "an integer (at least 1) or none".
std::string format_allowed_values(const melon_parameter& parameter);

}  // namespace melon::core
