#include "plugin/parameter_value_parser.hpp"

#include <algorithm>
#include <cmath>

#include "plugin/parameter_conditions.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

bool accepts_type(const melon_parameter& parameter, uint32_t types) {
  return (parameter.types & types) != 0;
}

std::vector<std::string> get_choices(const melon_parameter& parameter) {
  if (!accepts_type(parameter, MELON_CHOICE) || parameter.choices == nullptr) return {};
  return split_string(parameter.choices, '|');
}

bool is_in_range(const melon_parameter& parameter, double number) {
  const bool is_min_exclusive = (parameter.open_ends & MELON_ABOVE_MIN) != 0;
  const bool is_max_exclusive = (parameter.open_ends & MELON_BELOW_MAX) != 0;
  return (is_min_exclusive ? number > parameter.min : number >= parameter.min) &&
         (is_max_exclusive ? number < parameter.max : number <= parameter.max);
}

std::string format_yaml_real(double number) {
  if (std::isinf(number)) return number > 0 ? ".inf" : "-.inf";
  return format_number(number);
}

std::optional<ParameterValue> parse_number_value(const YamlNode& node,
                                                 const melon_parameter& parameter) {
  const std::optional<double> number = node.to_real();
  if (!number || !is_in_range(parameter, *number)) return {};
  // If both integers and reals are accepted, 1 is a count and 1.0 is a fraction.
  const bool is_fraction = accepts_type(parameter, MELON_REAL) && node.text.contains('.');
  const std::optional<int64_t> integer = node.to_integer();
  if (accepts_type(parameter, MELON_INTEGER) && !is_fraction && integer) {
    return ParameterValue{
        .type = MELON_INTEGER, .number = *number, .text = std::to_string(*integer)};
  }
  if (!accepts_type(parameter, MELON_REAL)) return {};
  std::string text = format_yaml_real(*number);
  if (accepts_type(parameter, MELON_INTEGER)) {
    if (*number > 1) return {};
    if (integer) text += ".0";
  }
  return ParameterValue{.type = MELON_REAL, .number = *number, .text = text};
}

std::optional<ParameterValue> parse_list_value(const YamlNode& node,
                                               const melon_parameter& parameter) {
  if (!node.is_list() && !node.is_scalar()) return {};
  ParameterValue value{.type = MELON_INTEGER_LIST};
  std::vector<std::string> item_texts;
  for (const YamlNode& item : node.is_list() ? std::span(node.items) : std::span(&node, 1)) {
    const std::optional<int64_t> number = item.to_integer();
    if (!number || !is_in_range(parameter, static_cast<double>(*number))) return {};
    value.list.push_back(*number);
    item_texts.push_back(std::to_string(*number));
  }
  value.text = "[" + join_strings(item_texts) + "]";
  return value;
}

std::optional<ParameterValue> try_parse_value(const YamlNode& node,
                                              const melon_parameter& parameter) {
  if (accepts_type(parameter, MELON_INTEGER_LIST)) return parse_list_value(node, parameter);
  if (const std::optional<bool> flag = node.to_boolean();
      flag && accepts_type(parameter, MELON_BOOLEAN)) {
    return ParameterValue{
        .type = MELON_BOOLEAN, .number = *flag ? 1.0 : 0.0, .text = *flag ? "true" : "false"};
  }
  const std::vector<std::string> options = get_choices(parameter);
  auto option = std::find(options.begin(), options.end(), node.text);
  if (option == options.end() && node.is_none())
    option = std::find(options.begin(), options.end(), "none");
  if (option != options.end()) {
    return ParameterValue{.type = MELON_CHOICE,
                          .number = static_cast<double>(option - options.begin()),
                          .text = *option};
  }
  return parse_number_value(node, parameter);
}

std::string format_value_hint(const YamlNode& rejected_node, const melon_parameter& parameter) {
  if (rejected_node.items.empty())
    return format_spelling_hint(rejected_node.text, get_choices(parameter));
  if (rejected_node.is_list() && accepts_type(parameter, MELON_INTEGER_LIST)) return "";
  if (std::string hint = format_spelling_hint(rejected_node.items.front().key, {"tune", "sweep"});
      !hint.empty()) {
    return hint;
  }
  return "; to choose among values write {tune: [...]}, and to compare them {sweep: [...]}";
}

std::string format_range(const melon_parameter& parameter) {
  std::vector<std::string> bounds;
  if (std::isfinite(parameter.min)) {
    bounds.push_back(((parameter.open_ends & MELON_ABOVE_MIN) != 0 ? "above " : "at least ") +
                     format_number(parameter.min));
  }
  if (std::isfinite(parameter.max)) {
    bounds.push_back(((parameter.open_ends & MELON_BELOW_MAX) != 0 ? "below " : "at most ") +
                     format_number(parameter.max));
  }
  return bounds.empty() ? "" : " (" + join_strings(bounds, " and ") + ")";
}

}  // namespace

std::optional<ParameterValue> parse_parameter_value(const YamlNode& node,
                                                    const melon_parameter& parameter,
                                                    DiagnosticList& diagnostics) {
  std::optional<ParameterValue> value = try_parse_value(node, parameter);
  if (!value) {
    diagnostics.add(
        node.location, "invalid-value"_code,
        format_text("'{}' must be {}, not {}{}", parameter.name, format_allowed_values(parameter),
                    node.format_for_message(), format_value_hint(node, parameter)));
  }
  return value;
}

std::string format_allowed_values(const melon_parameter& parameter) {
  if (accepts_type(parameter, MELON_ESTIMATOR)) return "a model";
  if (accepts_type(parameter, MELON_BOOLEAN)) return "true or false";
  if (accepts_type(parameter, MELON_INTEGER_LIST))
    return "a list of integers" + format_range(parameter);
  std::vector<std::string> options;
  if (accepts_type(parameter, MELON_INTEGER))
    options.push_back("an integer" + format_range(parameter));
  if (accepts_type(parameter, MELON_REAL)) {
    options.push_back(options.empty() ? "a number" + format_range(parameter)
                                      : "a fraction up to 1.0");
    if (is_in_range(parameter, HUGE_VAL)) options.emplace_back(".inf");
  }
  for (const std::string& option : get_choices(parameter)) options.push_back(option);
  return format_alternatives(options);
}

}  // namespace melon::core
