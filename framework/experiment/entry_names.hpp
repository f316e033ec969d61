// Unique names for the entries of a list of datasets, models or steps.
#pragma once

#include "text/yaml_fields.hpp"

namespace melon::core {

// Adds suffixes to duplicate default names (svm, svm_2, ...). names[i] is left unchanged if
// is_explicit_name[i].
void make_names_unique(std::vector<std::string>& names, const std::vector<bool>& is_explicit_name);
// Returns the name of each model or step entry: its `name`, or else its type, made unique.
std::vector<std::string> get_entry_names(std::span<const YamlNode> entries);

}  // namespace melon::core
