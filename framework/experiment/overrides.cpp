#include "experiment/overrides.hpp"

#include <algorithm>

#include "experiment/entry_names.hpp"
#include "system/files.hpp"
#include "text/format.hpp"
#include "text/strings.hpp"
#include "text/truncation.hpp"
#include "text/yaml_fields.hpp"

namespace melon::core {
namespace {

constexpr ptrdiff_t max_key_depth = 32;

// The column is kept, although not printed, so that two locations within one value still differ.
void clear_line_numbers(YamlNode& node) {
  node.location.line = 0;
  node.key_location.line = 0;
  for (YamlNode& item : node.items) clear_line_numbers(item);
}

// A value that is not a list, a mapping or a quoted string is taken literally, because the shell
// has already processed its quoting.
YamlNode read_value(const std::string& text, const SourceLocation& location) {
  if (text.empty()) return {.location = location};
  if (text.find_first_of("[{\"'") != 0 || text.size() == 1) {
    return {.kind = YamlNode::Kind::scalar, .location = location, .text = text};
  }
  try {
    YamlNode value = parse_yaml(text, location.file);
    clear_line_numbers(value);
    return value;
  } catch (const InputError& error) {
    const Diagnostic& diagnostic = error.get_diagnostics().front();
    throw InputError(location, diagnostic.code, diagnostic.message);
  }
}

bool is_dataset_key(const YamlNode& node) {
  return node.key == "dataset" || node.key == "datasets";
}

std::vector<std::string> get_dataset_names(const std::vector<YamlNode>& entries) {
  std::vector<std::string> names;
  for (const YamlNode& entry : entries) {
    const YamlNode* name = entry.find("name");
    const YamlNode* path = entry.is_mapping() ? entry.find("path") : &entry;
    fs::path file = path != nullptr ? path->text : "";
    if (file.extension() == ".gz") file = file.stem();
    names.push_back(name != nullptr ? name->text : file.stem().string());
  }
  return names;
}

// If `node` is not of `kind`, replaces it with a node of `kind` that contains it under `key`.
void wrap_node(YamlNode& node, YamlNode::Kind kind, const std::string& key) {
  if (node.kind == kind) return;
  YamlNode wrapper{.kind = kind, .location = node.location};
  if (node.kind != YamlNode::Kind::empty) {
    wrapper.items.push_back(node);
    wrapper.items.back().key = key;
  }
  node.replace_value(std::move(wrapper));
}

// Resolves a dotted key in the document, segment by segment, and creates the missing nodes.
class KeyPathResolver {
 public:
  KeyPathResolver(std::string key, SourceLocation location)
      : remaining_path_(std::move(key) + "."), location_(std::move(location)) {}

  YamlNode& resolve_target(YamlNode& document) {
    YamlNode* node = &resolve_top_level(document);
    const bool is_dataset = is_dataset_key(*node);
    while (!remaining_path_.empty()) {
      if (node->key == "models" || node->key == "datasets" || node->key == "preprocess") {
        node = &resolve_entry(*node);
      } else {
        node = &resolve_member(*node, is_dataset ? "path" : "type");
      }
    }
    return *node;
  }

 private:
  std::string peek_segment() const { return remaining_path_.substr(0, remaining_path_.find('.')); }

  // `model` and `models` are aliases, as are `dataset` and `datasets`.
  YamlNode& resolve_top_level(YamlNode& document) {
    const std::string key = peek_segment();
    const bool is_plural = key == "models" || key == "datasets";
    const bool is_singular = key == "model" || key == "dataset";
    YamlNode* alias = document.find(is_plural ? key.substr(0, key.size() - 1) : key + "s");
    if ((is_plural || is_singular) && alias != nullptr && document.find(key) == nullptr) {
      if (is_singular && remaining_path_ != key + "." && alias->is_list()) {
        if (alias->items.size() != 1) {
          throw InputError(location_, "ambiguous-override"_code,
                           format_text("the file has a list of {0}s; name one, as in "
                                       "{0}s.NAME{1}",
                                       key, replace_control_characters(get_path_after(key))));
        }
        alias->replace_value(alias->items.front());
      }
      alias->key = key;
    }
    return resolve_member(document, "");
  }

  std::string get_path_after(const std::string& key) const {
    return remaining_path_.substr(key.size(), remaining_path_.size() - key.size() - 1);
  }

  YamlNode& resolve_member(YamlNode& node, const std::string& shorthand_key) {
    const std::string key = peek_segment();
    if (key.empty())
      throw InputError(location_, "invalid-override"_code,
                       "the key has an empty segment; expected a key such as model.C");
    remaining_path_.erase(0, key.size() + 1);
    const bool is_axis_key = key == "tune" || key == "sweep";
    if (YamlNode* found = node.find(key)) return *found;
    if (is_axis_key || node.is_list()) node.replace_value({.location = location_});
    wrap_node(node, YamlNode::Kind::mapping, shorthand_key);
    if (YamlNode* wrapped = node.find(key)) return *wrapped;
    return node.items.emplace_back(
        YamlNode{.location = location_, .key = key, .key_location = location_});
  }

  // Finds a list entry by its name, which may contain dots, or by its 1-based index.
  YamlNode& resolve_entry(YamlNode& list) {
    wrap_node(list, YamlNode::Kind::list, "");
    const std::vector<std::string> names =
        is_dataset_key(list) ? get_dataset_names(list.items) : get_entry_names(list.items);
    YamlNode* found = nullptr;
    size_t match_length = 0;
    for (size_t i = 0; i < names.size(); ++i) {
      for (const std::string& name : {names[i], std::to_string(i + 1)}) {
        const bool is_better_match =
            name.size() > match_length || (name.size() == match_length && name == names[i]);
        if (!is_better_match || !remaining_path_.starts_with(name + ".")) continue;
        found = &list.items[i];
        match_length = name.size();
      }
    }
    if (found == nullptr) {
      throw InputError(
          location_, "unknown-key"_code,
          format_text("'{}' has no entry named '{}'{}", list.key,
                      replace_control_characters(peek_segment()),
                      replace_control_characters(format_suggestion(peek_segment(), names))));
    }
    remaining_path_.erase(0, match_length + 1);
    return *found;
  }

  std::string remaining_path_;  // the unresolved segments, each followed by a dot
  SourceLocation location_;
};

}  // namespace

void apply_override(YamlNode& document, const std::string& assignment,
                    DiagnosticList& diagnostics) {
  const SourceLocation location{"--set " + truncate_text(assignment)};
  const size_t equals_offset = assignment.find('=');
  if (equals_offset == std::string::npos ||
      std::count(assignment.data(), &assignment[equals_offset], '.') > max_key_depth) {
    diagnostics.add(location, "invalid-override"_code,
                    "expected KEY=VALUE, as in --set model.C=10");
    return;
  }
  try {
    YamlNode value = read_value(assignment.substr(equals_offset + 1), location);
    YamlNode& target =
        KeyPathResolver(assignment.substr(0, equals_offset), location).resolve_target(document);
    target.replace_value(std::move(value));
    target.key_location = location;
  } catch (const InputError& error) {
    diagnostics.add(error);
  }
}

YamlNode parse_overrides(const std::vector<std::string>& assignments) {
  YamlNode mapping{.kind = YamlNode::Kind::mapping};
  DiagnosticList diagnostics;
  for (const std::string& assignment : assignments)
    apply_override(mapping, assignment, diagnostics);
  diagnostics.throw_if_not_empty();
  return mapping;
}

}  // namespace melon::core
