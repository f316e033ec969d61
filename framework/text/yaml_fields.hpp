// Reads typed values from YAML nodes. A reader that returns nullopt has added a diagnostic.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "text/yaml.hpp"

namespace melon::core {

// Adds the diagnostic "'KEY' must be EXPECTED, not ACTUAL".
void report_invalid_value(const YamlNode& node, std::string_view expected,
                          DiagnosticList& diagnostics);
// Reports each key not in `known_keys`, and returns true if there is none. `owner_name` starts the
// message: "kfold has no key 'flods'".
bool check_known_keys(const YamlNode& node, const std::vector<std::string>& known_keys,
                      std::string_view owner_name, DiagnosticList& diagnostics);

std::optional<size_t> read_count(const YamlNode& node, size_t minimum, size_t maximum,
                                 DiagnosticList& diagnostics);
std::optional<LocatedString> read_string(const YamlNode& node, std::string_view expected,
                                         DiagnosticList& diagnostics);
// Returns the index of the node's text in `choices`. `choice_kind` names the kind of value in the
// error message, such as "metric".
std::optional<size_t> read_choice(const YamlNode& node, const std::vector<std::string>& choices,
                                  std::string_view choice_kind, DiagnosticList& diagnostics);

// Returns a list's items. An empty node is treated as an empty list, and any other value as a
// one-item list.
std::span<const YamlNode> get_items(const YamlNode& node);
// Like get_items, but reports and omits each duplicate.
std::vector<YamlNode> read_distinct_items(const YamlNode& node, DiagnosticList& diagnostics);

// Returns a scalar's text or a mapping's `type`; empty if there is neither.
std::string get_type_name(const YamlNode& node);

}  // namespace melon::core
