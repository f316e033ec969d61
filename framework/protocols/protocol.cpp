#include "protocols/protocol.hpp"

#include <algorithm>
#include <ranges>

#include "text/format.hpp"
#include "text/strings.hpp"
#include "text/yaml_fields.hpp"

namespace melon::core {
namespace {

std::vector<double> read_fractions(const YamlNode& node, DiagnosticList& diagnostics) {
  std::vector<double> fractions;
  if (get_items(node).empty())
    report_invalid_value(node, "a list such as [0.1, 0.5, 1]", diagnostics);
  for (const YamlNode& item : get_items(node)) {
    const double fraction = item.to_real().value_or(0);
    if (fraction <= 0 || fraction > 1) {
      report_invalid_value(item, "a fraction above 0 and at most 1", diagnostics);
    } else if (std::ranges::contains(fractions, fraction)) {
      diagnostics.add(item.location, "duplicate-item"_code,
                      format_text("'fractions' contains {} more than once; remove the duplicate",
                                  item.format_for_message()));
    } else {
      fractions.push_back(fraction);
    }
  }
  return fractions;
}

void read_parameter(const YamlNode& node, Protocol& protocol, DiagnosticList& diagnostics) {
  if (node.key == "folds") {
    protocol.fold_count =
        read_count(node, protocol.descriptor->min_fold_count, max_task_count, diagnostics)
            .value_or(0);
  } else if (node.key == "repeats") {
    protocol.repeat_count =
        read_count(node, protocol.descriptor->min_repeat_count, max_task_count, diagnostics)
            .value_or(0);
  } else if (node.key == "stratify") {
    if (!node.to_boolean()) report_invalid_value(node, "true or false", diagnostics);
    protocol.stratify = node.to_boolean().value_or(true);
  } else if (node.key == "test_fraction") {
    protocol.test_fraction = node.to_real().value_or(0);
    if (protocol.test_fraction <= 0 || protocol.test_fraction >= 1) {
      report_invalid_value(node, "a fraction above 0 and below 1", diagnostics);
    }
  } else if (node.key == "fractions") {
    protocol.fractions = read_fractions(node, diagnostics);
  } else {
    (node.key == "order" ? protocol.order : protocol.group) =
        read_string(node, "a column name", diagnostics);
  }
}

// Returns an empty string for a column parameter that is not set.
std::string format_parameter(const Protocol& protocol, const std::string& key) {
  if (key == "folds") return std::to_string(protocol.fold_count);
  if (key == "repeats") return std::to_string(protocol.repeat_count);
  if (key == "stratify") return protocol.stratify ? "true" : "false";
  if (key == "test_fraction") return format_number(protocol.test_fraction);
  if (key == "fractions") {
    const auto texts =
        protocol.fractions | std::views::transform(format_number) | std::ranges::to<std::vector>();
    return "[" + join_strings(texts) + "]";
  }
  const std::optional<LocatedString>& column = key == "order" ? protocol.order : protocol.group;
  return column ? format_yaml_scalar(column->text) : "";
}

// Returns null if it adds a diagnostic.
const ProtocolDescriptor* read_descriptor(const YamlNode& node, DiagnosticList& diagnostics) {
  const YamlNode* type = node.is_mapping() ? node.find("type") : &node;
  if (type == nullptr) return Protocol{}.descriptor;
  const auto names = get_protocol_descriptors() | std::views::transform(&ProtocolDescriptor::name) |
                     std::ranges::to<std::vector>();
  const std::optional<size_t> index = read_choice(*type, names, "protocol", diagnostics);
  return index ? &get_protocol_descriptors()[*index] : nullptr;
}

}  // namespace

std::string Protocol::to_yaml() const {
  std::string text = "{type: " + get_name();
  for (const std::string& key : descriptor->keys) {
    const std::string value = format_parameter(*this, key);
    if (!value.empty()) text += format_text(", {}: {}", key, value);
  }
  return text + "}";
}

Protocol Protocol::make_inner_protocol(size_t inner_fold_count) const {
  Protocol inner = make_protocol(descriptor->inner_protocol_name);
  inner.fold_count = inner_fold_count;
  inner.order = order;
  if (descriptor->inner_protocol_keeps_group) inner.group = group;
  return inner;
}

const PairedTest* Protocol::select_paired_test() const {
  return descriptor->select_paired_test != nullptr ? descriptor->select_paired_test(*this)
                                                   : nullptr;
}

bool Protocol::has_dependent_rows() const {
  return descriptor->is_time_ordered || (group && descriptor->inner_protocol_keeps_group);
}

Protocol make_protocol(std::string_view name) {
  const ProtocolDescriptor& descriptor = get_protocol_descriptor(name);
  return {descriptor.defaults, &descriptor};
}

Protocol make_default_protocol(const DatasetSpec& dataset) {
  Protocol protocol = make_protocol(dataset.test ? "test" : "kfold");
  protocol.location = dataset.location;
  return protocol;
}

std::optional<Protocol> read_protocol(const YamlNode& node, DiagnosticList& diagnostics) {
  const size_t initial_diagnostic_count = diagnostics.get_added_count();
  const ProtocolDescriptor* descriptor = read_descriptor(node, diagnostics);
  if (descriptor == nullptr) return {};
  Protocol protocol{descriptor->defaults, descriptor};
  protocol.location = node.location;

  std::vector<std::string> known_keys = descriptor->keys;
  known_keys.emplace_back("type");
  const bool are_all_keys_known = check_known_keys(node, known_keys, descriptor->name, diagnostics);
  for (const std::string& key : descriptor->keys) {
    if (const YamlNode* value_node = node.find(key))
      read_parameter(*value_node, protocol, diagnostics);
  }
  // An unknown key is probably the required key misspelled, so only that is reported.
  const std::optional<RequiredKey>& required_key = descriptor->required_key;
  if (required_key && are_all_keys_known && node.find(required_key->name) == nullptr) {
    diagnostics.add(node.location, "missing-key"_code,
                    format_text("protocol '{}' requires the key '{}': {}", descriptor->name,
                                required_key->name, required_key->description));
  }
  if (diagnostics.get_added_count() > initial_diagnostic_count) return {};
  return protocol;
}

}  // namespace melon::core
