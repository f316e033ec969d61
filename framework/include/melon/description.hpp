// Describes a fitted model in sections that `melon show` and the report can render for any plugin.
// Columns, categories, classes and rows are 0-based indices into the training table.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace melon {

struct WeightVector {
  std::optional<size_t> of_class = {};
  // Set if the vector separates only `of_class` from this class.
  std::optional<size_t> against = {};
  std::string name = {};  // "direction" is drawn as a direction rather than a boundary
  std::optional<double> intercept = {};
  std::span<const double> values = {};  // one per column
};

struct SplitCandidate {
  size_t column = 0;
  double gain = 0;
  std::optional<double> threshold = {};
};

struct TreeNode {
  double weight = 0;
  double value = 0;  // a class code or a regression value
  std::vector<double> class_weights = {};
  // For a non-root node: the branch from its parent.
  std::optional<size_t> parent = {};
  std::optional<double> at_most = {};
  std::optional<double> above = {};
  std::vector<size_t> categories = {};
  bool missing = false;
  // For an internal node: its split.
  std::optional<size_t> column = {};
  std::optional<double> gain = {};
  std::vector<SplitCandidate> candidates = {};
};

struct MemberDescription {
  std::string model;  // from Member::describe or Description::json
  std::vector<std::pair<std::string, double>> facts = {};
  std::optional<size_t> of_class = {};
  std::vector<size_t> columns = {};  // the columns that the member was fitted on; empty means all
};

class Description {
 public:
  // If `brief`, the children of tree nodes with less than 1/256 of the root weight are omitted, so
  // that plotting a very large tree is cheap.
  explicit Description(bool brief = false) : is_brief_(brief) {}

  // The fact "stopped_early_at" marks that step of the curves.
  void fact(std::string_view name, double value) {
    append_field(facts_, name, format_value(value));
  }
  void fact(std::string_view name, std::string_view value) {
    append_field(facts_, name, format_string(value));
  }

  void weights(const WeightVector& weights) {
    std::string fields;
    append_field(fields, "class", format_value(weights.of_class));
    append_field(fields, "against", format_value(weights.against));
    if (!weights.name.empty()) append_field(fields, "name", format_string(weights.name));
    append_field(fields, "intercept", format_value(weights.intercept));
    append_field(fields, "values", format_list(weights.values));
    append_item(weights_, format_object(fields));
  }

  void importances(std::span<const double> by_column) { importances_ = format_list(by_column); }

  void marked_rows(std::string_view name, std::span<const size_t> rows) {
    marked_rows_.clear();
    append_field(marked_rows_, "name", format_string(name));
    append_field(marked_rows_, "rows", rows.empty() ? "[]" : format_list(rows));
  }

  // Add the root first, and each parent before its children. Returns the index of the node.
  size_t node(const TreeNode& node) {
    const size_t node_index = output_parent_indices_.size();
    output_parent_indices_.push_back(children_omitted);
    if (node.parent && output_parent_indices_.at(*node.parent) == children_omitted)
      return node_index;
    if (node_index == 0 && is_brief_) min_expanded_weight_ = node.weight / 256;
    if (node.weight >= min_expanded_weight_) output_parent_indices_.back() = written_node_count_;
    ++written_node_count_;

    std::string fields;
    append_field(fields, "weight", format_value(node.weight));
    append_field(fields, "value", format_value(node.value));
    append_field(fields, "class_weights", format_list(node.class_weights));
    if (node.parent)
      append_field(fields, "parent", format_value(output_parent_indices_[*node.parent]));
    append_field(fields, "at_most", format_value(node.at_most));
    append_field(fields, "above", format_value(node.above));
    append_field(fields, "categories", format_list(node.categories));
    append_field(fields, "missing", node.missing ? "true" : "");
    append_field(fields, "column", format_value(node.column));
    append_field(fields, "gain", format_value(node.gain));
    if (!is_brief_) append_field(fields, "candidates", format_list(node.candidates));
    append_item(tree_, format_object(fields));
    return node_index;
  }

  void member(const MemberDescription& member) {
    std::string facts;
    for (const auto& [name, value] : member.facts) append_field(facts, name, format_value(value));
    std::string fields;
    append_field(fields, "facts", format_object(facts));
    append_field(fields, "class", format_value(member.of_class));
    append_field(fields, "columns", format_list(member.columns));
    append_field(fields, "model", member.model);
    append_item(members_, format_object(fields));
  }

  std::string json() const {
    std::string fields;
    append_field(fields, "facts", format_object(facts_));
    append_field(fields, "weights", format_array(weights_));
    append_field(fields, "importances", importances_);
    append_field(fields, "marked_rows", format_object(marked_rows_));
    append_field(fields, "tree", format_array(tree_));
    const size_t omitted_count = output_parent_indices_.size() - written_node_count_;
    if (omitted_count > 0) append_field(fields, "omitted_nodes", format_value(omitted_count));
    append_field(fields, "members", format_array(members_));
    return "{" + fields + "}";
  }

 private:
  // In these helpers, an empty string means an absent value, which is omitted from the JSON.
  static void append_item(std::string& items, const std::string& value) {
    if (!items.empty()) items += ',';
    items += value;
  }
  static void append_field(std::string& fields, std::string_view name, const std::string& value) {
    if (!value.empty()) append_item(fields, format_string(name) + ':' + value);
  }
  static std::string format_object(const std::string& fields) {
    return fields.empty() ? fields : '{' + fields + '}';
  }
  static std::string format_array(const std::string& items) {
    return items.empty() ? items : '[' + items + ']';
  }

  static std::string format_string(std::string_view value) {
    std::string result(1, '"');
    for (const char c : value) {
      if (c == '"' || c == '\\') result += '\\';
      result += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
    return result + '"';
  }
  static std::string format_value(size_t value) { return std::to_string(value); }
  static std::string format_value(double value) {
    if (!std::isfinite(value)) return "null";
    std::array<char, 32> digits{};
    return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
  }
  static std::string format_value(const SplitCandidate& candidate) {
    std::string fields;
    append_field(fields, "column", format_value(candidate.column));
    append_field(fields, "gain", format_value(candidate.gain));
    append_field(fields, "threshold", format_value(candidate.threshold));
    return format_object(fields);
  }
  template <class T>
  static std::string format_value(const std::optional<T>& value) {
    return value ? format_value(*value) : "";
  }
  template <class Range>
  static std::string format_list(const Range& values) {
    std::string items;
    for (const auto& value : values) append_item(items, format_value(value));
    return format_array(items);
  }

  std::string facts_, weights_, importances_, marked_rows_, tree_, members_;
  bool is_brief_;
  size_t written_node_count_ = 0;
  double min_expanded_weight_ = 0;
  static constexpr auto children_omitted = static_cast<size_t>(-1);
  // Per added node: its index in the output, or children_omitted.
  std::vector<size_t> output_parent_indices_;
};

}  // namespace melon
