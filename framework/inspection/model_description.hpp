// The typed form of a describe/1 object, which melon/abi.h defines. A JSON null is NaN, and an
// absent section is empty.
#pragma once

#include <functional>
#include <melon/description.hpp>
#include <melon/table.hpp>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

namespace melon::core {

// A plugin's description violates describe/1.
class DescriptionError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Fact {
  using Value = std::variant<double, std::string>;

  std::string name;
  Value value;
};

struct DescribedWeights {
  std::optional<size_t> class_index;
  std::optional<size_t> against_class_index;
  std::string name;
  std::optional<double> intercept;
  std::vector<double> values;  // one per column
};

struct MarkedRows {
  std::string name;
  std::vector<size_t> rows;  // indices into the training rows
};

struct DescribedMember;

struct ModelDescription {
  std::string type;
  std::vector<Fact> facts;
  std::vector<DescribedWeights> weights;
  std::vector<double> importances;  // one per column
  std::optional<MarkedRows> marked_rows;
  std::vector<TreeNode> tree;  // each parent precedes its children
  size_t omitted_node_count = 0;
  std::vector<DescribedMember> members;
  // Set only for a member that has its own preprocessing: the steps, and the columns they output.
  std::vector<std::string> step_names;
  std::optional<std::vector<Column>> input_columns;
};

struct DescribedMember {
  std::vector<Fact> facts;
  std::optional<size_t> class_index;   // the positive class of a one-vs-rest member
  std::vector<size_t> column_indices;  // into the wrapper's columns; empty means all
  ModelDescription model;
};

// What the column and class indices of one ModelDescription refer to. It points into the columns
// that it was constructed from and into the members that were entered, which must outlive it.
struct DescriptionScope {
  DescriptionScope(const std::vector<Column>& model_columns, std::vector<std::string> class_names);

  // These throw DescriptionError if an index is out of range.
  DescriptionScope enter_member(const DescribedMember& member) const;
  const Column& get_column(size_t index) const;
  const std::string& get_class_name(size_t index) const;

  // True if `value` is the index of a class.
  bool is_class_code(double value) const;

  std::vector<const Column*> columns;
  // The index of each of `columns` in the top-level model's input. Not set if `columns` are the
  // output of a member's steps.
  std::optional<std::vector<size_t>> top_level_indices;
  std::vector<std::string> member_step_names;  // of all entered members, outermost first
  std::vector<std::string> classes;
  std::string member_class;  // the positive class of the innermost one-vs-rest member
};

// Returns the child indices of each node of a validated tree.
std::vector<std::vector<size_t>> build_child_lists(const std::vector<TreeNode>& tree);

struct BranchLabelFormat {
  std::function<std::string(double)> format_threshold;
  std::function<std::string(std::string_view)> format_category;
  size_t max_category_count = SIZE_MAX;  // the remaining categories are counted, as in "a, b +4"
  std::string_view missing_suffix = {};  // appended if missing values take the branch too
};

// Returns the condition on `split_column` that leads to `node` from its parent, such as "≤ 0.38".
std::string format_branch_label(const TreeNode& node, const Column& split_column,
                                const BranchLabelFormat& format);

}  // namespace melon::core
