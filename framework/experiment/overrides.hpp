// The --set option: command-line overrides of values in an experiment file.
#pragma once

#include <string>

#include "text/yaml.hpp"

namespace melon::core {

// Applies an `assignment` such as "models.svm.C=10". The new value's source locations have no line
// number.
void apply_override(YamlNode& document, const std::string& assignment, DiagnosticList& diagnostics);

// Returns a mapping that contains only `assignments`. Throws InputError if one is invalid.
YamlNode parse_overrides(const std::vector<std::string>& assignments);

}  // namespace melon::core
