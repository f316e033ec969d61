// A validated YAML document as a tree of nodes with source locations.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/diagnostics.hpp"

namespace melon::core {

struct YamlNode {
  enum class Kind { empty, scalar, list, mapping };

  Kind kind = Kind::empty;
  SourceLocation location = {};
  std::string text = {};  // unparsed scalar text; the consumer decides its type
  std::vector<YamlNode> items = {};
  // Set only in an item of a mapping.
  std::string key = {};
  SourceLocation key_location = {};

  bool is_scalar() const { return kind == Kind::scalar; }
  bool is_list() const { return kind == Kind::list; }
  bool is_mapping() const { return kind == Kind::mapping; }
  // Returns the item of a mapping with the key `name`, or null.
  const YamlNode* find(std::string_view name) const;
  YamlNode* find(std::string_view name);
  // Removes and returns the item of a mapping with the key `name`.
  std::optional<YamlNode> extract_item(std::string_view name);
  // Replaces this node with `value`, keeping `key` and `key_location`.
  void replace_value(YamlNode value);
  // Returns the approximate size of a deep copy.
  size_t estimate_memory_bytes() const;

  // Each returns nullopt unless the node is a scalar of that type.
  std::optional<bool> to_boolean() const;     // true or false, never yes or no
  std::optional<double> to_real() const;      // also .inf
  std::optional<int64_t> to_integer() const;  // also 1e3; 010 is ten
  // True for an empty node and for none, null or ~, in any letter case.
  bool is_none() const;
  // For messages: "'abc'", "a list", "a mapping" or "nothing".
  std::string format_for_message() const;
};

inline constexpr size_t max_yaml_bytes = 2'000'000;

// Adds recoverable errors, such as a duplicate key, to `diagnostics`, and throws an InputError for
// the others. `file` is used only in source locations.
YamlNode parse_yaml(const std::string& text, const std::string& file, DiagnosticList& diagnostics);
// Throws an InputError for any error.
YamlNode parse_yaml(const std::string& text, const std::string& file);

// Returns `text` as a YAML scalar that round-trips, quoted only if necessary.
std::string format_yaml_scalar(std::string_view text);
// Returns `node` in flow style, on one line.
std::string format_flow_yaml(const YamlNode& node);

}  // namespace melon::core
