#include "inspection/model_description.hpp"

#include <cmath>
#include <ranges>

#include "text/format.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

void bind_columns(DescriptionScope& scope, const std::vector<Column>& columns) {
  scope.columns.clear();
  for (const Column& column : columns) scope.columns.push_back(&column);
}

}  // namespace

DescriptionScope::DescriptionScope(const std::vector<Column>& model_columns,
                                   std::vector<std::string> class_names)
    : top_level_indices(std::views::iota(size_t{0}, model_columns.size()) |
                        std::ranges::to<std::vector>()),
      classes(std::move(class_names)) {
  bind_columns(*this, model_columns);
}

DescriptionScope DescriptionScope::enter_member(const DescribedMember& member) const {
  DescriptionScope scope = *this;
  if (member.class_index) {
    scope.member_class = get_class_name(*member.class_index);
    scope.classes = {"rest", scope.member_class};
  }
  if (!member.column_indices.empty()) {
    scope.columns.clear();
    std::vector<size_t> selected_indices;
    for (const size_t j : member.column_indices) {
      scope.columns.push_back(&get_column(j));
      if (top_level_indices) selected_indices.push_back((*top_level_indices)[j]);
    }
    if (top_level_indices) scope.top_level_indices = std::move(selected_indices);
  }
  // The member's steps run after the column selection.
  if (member.model.input_columns) {
    bind_columns(scope, *member.model.input_columns);
    scope.top_level_indices.reset();
  }
  scope.member_step_names.append_range(member.model.step_names);
  return scope;
}

const Column& DescriptionScope::get_column(size_t index) const {
  if (index >= columns.size()) {
    throw DescriptionError(
        format_text("column index {} is out of range for {} columns", index, columns.size()));
  }
  return *columns[index];
}

const std::string& DescriptionScope::get_class_name(size_t index) const {
  if (index >= classes.size()) {
    throw DescriptionError(
        format_text("class index {} is out of range for {} classes", index, classes.size()));
  }
  return classes[index];
}

bool DescriptionScope::is_class_code(double value) const {
  return value >= 0 && value < static_cast<double>(classes.size()) && value == std::floor(value);
}

std::vector<std::vector<size_t>> build_child_lists(const std::vector<TreeNode>& tree) {
  std::vector<std::vector<size_t>> children(tree.size());
  for (size_t n = 1; n < tree.size(); ++n) children[tree[n].parent.value_or(0)].push_back(n);
  return children;
}

std::string format_branch_label(const TreeNode& node, const Column& split_column,
                                const BranchLabelFormat& format) {
  std::vector<std::string> conditions;
  const size_t listed_count = std::min(node.categories.size(), format.max_category_count);
  for (const size_t code : std::span(node.categories).first(listed_count))
    conditions.push_back(format.format_category(split_column.categories[code]));
  if (listed_count < node.categories.size())
    conditions.back() += format_text(" +{}", node.categories.size() - listed_count);
  if (node.at_most) conditions.push_back("≤ " + format.format_threshold(*node.at_most));
  if (node.above) conditions.push_back("> " + format.format_threshold(*node.above));
  if (conditions.empty()) return node.missing ? "missing" : "known";
  return join_strings(conditions).append(node.missing ? format.missing_suffix : "");
}

}  // namespace melon::core
