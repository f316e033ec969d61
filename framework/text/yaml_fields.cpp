#include "text/yaml_fields.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "text/format.hpp"
#include "text/strings.hpp"
#include "text/truncation.hpp"

namespace melon::core {

void report_invalid_value(const YamlNode& node, std::string_view expected,
                          DiagnosticList& diagnostics) {
  const std::string subject =
      node.key.empty() ? "this" : "'" + replace_control_characters(node.key) + "'";
  diagnostics.add(node.location, "invalid-value"_code,
                  format_text("{} must be {}, not {}{}", subject, expected,
                              node.format_for_message(), format_spelling_hint(node.text, {})));
}

bool check_known_keys(const YamlNode& node, const std::vector<std::string>& known_keys,
                      std::string_view owner_name, DiagnosticList& diagnostics) {
  if (!node.is_mapping()) return true;
  bool all_known = true;
  for (const YamlNode& item : node.items) {
    if (std::ranges::contains(known_keys, item.key)) continue;
    if (diagnostics.is_full()) return false;
    diagnostics.add(item.key_location, "unknown-key"_code,
                    format_text("{} has no key '{}'{}", owner_name, truncate_text(item.key),
                                format_suggestion(item.key, known_keys)));
    all_known = false;
  }
  return all_known;
}

std::optional<size_t> read_count(const YamlNode& node, size_t minimum, size_t maximum,
                                 DiagnosticList& diagnostics) {
  const std::optional<int64_t> number = node.to_integer();
  if (number && std::cmp_greater_equal(*number, minimum) && std::cmp_less_equal(*number, maximum)) {
    return *number;
  }
  report_invalid_value(node, format_text("an integer from {} to {}", minimum, maximum),
                       diagnostics);
  return {};
}

std::optional<LocatedString> read_string(const YamlNode& node, std::string_view expected,
                                         DiagnosticList& diagnostics) {
  if (!node.text.empty()) return LocatedString{node.text, node.location};
  report_invalid_value(node, expected, diagnostics);
  return {};
}

std::optional<size_t> read_choice(const YamlNode& node, const std::vector<std::string>& choices,
                                  std::string_view choice_kind, DiagnosticList& diagnostics) {
  const auto found = std::ranges::find(choices, node.text);
  if (found != choices.end()) return found - choices.begin();
  if (node.is_scalar() && !diagnostics.is_full()) {
    diagnostics.add(node.location, "invalid-value"_code,
                    format_text("unknown {} {}{}", choice_kind, node.format_for_message(),
                                format_suggestion(node.text, choices)));
  } else {
    report_invalid_value(node, "one of " + join_strings(choices), diagnostics);
  }
  return {};
}

std::span<const YamlNode> get_items(const YamlNode& node) {
  if (node.is_list() || node.kind == YamlNode::Kind::empty) return node.items;
  return {&node, 1};
}

std::vector<YamlNode> read_distinct_items(const YamlNode& node, DiagnosticList& diagnostics) {
  std::vector<YamlNode> items;
  std::set<std::string> seen;
  for (const YamlNode& item : get_items(node)) {
    if (seen.insert(format_flow_yaml(item)).second) {
      items.push_back(item);
    } else {
      diagnostics.add(item.location, "duplicate-item"_code,
                      format_text("{} is already in this list; remove one",
                                  item.is_scalar() ? item.format_for_message() : "this"));
    }
  }
  return items;
}

std::string get_type_name(const YamlNode& node) {
  const YamlNode* type = node.find("type");
  return type != nullptr ? type->text : node.text;
}

}  // namespace melon::core
