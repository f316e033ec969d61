#include "text/yaml.hpp"

#include <yaml-cpp/emitter.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "text/strings.hpp"
#include "text/truncation.hpp"

namespace melon::core {

const YamlNode* YamlNode::find(std::string_view name) const {
  if (!is_mapping()) return nullptr;
  const auto found = std::find_if(items.begin(), items.end(),
                                  [&](const YamlNode& item) { return item.key == name; });
  return found != items.end() ? &*found : nullptr;
}

YamlNode* YamlNode::find(std::string_view name) {
  return const_cast<YamlNode*>(std::as_const(*this).find(name));
}

std::optional<YamlNode> YamlNode::extract_item(std::string_view name) {
  YamlNode* item = find(name);
  if (item == nullptr) return {};
  YamlNode extracted = std::move(*item);
  items.erase(items.begin() + (item - items.data()));
  return extracted;
}

void YamlNode::replace_value(YamlNode value) {
  value.key = std::move(key);
  value.key_location = std::move(key_location);
  *this = std::move(value);
}

size_t YamlNode::estimate_memory_bytes() const {
  size_t bytes = sizeof(YamlNode) + text.size() + key.size() + 2 * location.file.size();
  for (const YamlNode& item : items) bytes += item.estimate_memory_bytes();
  return bytes;
}

std::optional<bool> YamlNode::to_boolean() const {
  const std::string lower = to_ascii_lower(text);
  if (lower != "true" && lower != "false") return {};
  return lower == "true";
}

std::optional<double> YamlNode::to_real() const {
  const std::string lower = to_ascii_lower(text);
  if (lower == ".inf" || lower == "+.inf") return std::numeric_limits<double>::infinity();
  if (lower == "-.inf") return -std::numeric_limits<double>::infinity();
  return parse_number(text);
}

std::optional<int64_t> YamlNode::to_integer() const {
  constexpr double exact_integer_limit = 0x1p53;
  const std::optional<double> number = parse_number(text);
  if (!number || *number != std::floor(*number) || std::abs(*number) >= exact_integer_limit)
    return {};
  return static_cast<int64_t>(*number);
}

bool YamlNode::is_none() const {
  const std::string lower = to_ascii_lower(text);
  return kind == Kind::empty || lower == "none" || lower == "null" || lower == "~";
}

std::string YamlNode::format_for_message() const {
  if (is_scalar()) return "'" + truncate_text(text) + "'";
  if (is_list()) return "a list";
  return is_mapping() ? "a mapping" : "nothing";
}

std::string format_yaml_scalar(std::string_view text) {
  YAML::Emitter emitter;
  emitter << YAML::Flow << YAML::BeginSeq << std::string(text) << YAML::EndSeq;
  return {emitter.c_str() + 1, emitter.size() - 2};
}

std::string format_flow_yaml(const YamlNode& node) {
  if (node.kind == YamlNode::Kind::empty) return "null";
  if (node.is_scalar()) return format_yaml_scalar(node.text);
  std::vector<std::string> parts;
  parts.reserve(node.items.size());
  for (const YamlNode& item : node.items) {
    parts.push_back((node.is_mapping() ? format_yaml_scalar(item.key) + ": " : "") +
                    format_flow_yaml(item));
  }
  return node.is_mapping() ? "{" + join_strings(parts) + "}" : "[" + join_strings(parts) + "]";
}

}  // namespace melon::core
