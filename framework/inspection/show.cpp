#include "inspection/show.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <ranges>

#include "inspection/description_parser.hpp"
#include "system/argsort.hpp"
#include "text/format.hpp"
#include "text/phrases.hpp"
#include "text/strings.hpp"

namespace melon::core {
namespace {

using Json = nlohmann::ordered_json;
using TextTable = std::vector<std::vector<std::string>>;

constexpr size_t max_expanded_member_count = 30;
constexpr size_t max_expanded_node_count = 63;
constexpr size_t max_listed_candidate_count = 12;
constexpr size_t max_listed_row_count = 50;
constexpr size_t max_indented_depth = 40;

std::string format_value(double value) {
  return std::isnan(value) ? "-" : format_text("{:.6g}", value);
}

// Uses 12 significant digits, enough to distinguish timestamps.
std::string format_threshold(double value) {
  return std::isnan(value) ? "-" : format_text("{:.12g}", value);
}

std::string indent_lines(const std::string& text) {
  std::string result;
  for (const std::string& line : split_string(text, '\n')) {
    if (!line.empty()) result += "  " + line + '\n';
  }
  return result;
}

std::string format_facts(const std::vector<Fact>& facts) {
  std::vector<std::string> fact_texts;
  for (const auto& [name, value] : facts) {
    const double* number = std::get_if<double>(&value);
    fact_texts.push_back(
        name + ' ' + (number != nullptr ? format_value(*number) : std::get<std::string>(value)));
  }
  return replace_control_characters(join_strings(fact_texts));
}

// Formats one description as text, resolving column, class and row indices.
class DescriptionFormatter {
 public:
  DescriptionFormatter(DescriptionScope scope, std::span<const uint32_t> row_numbers)
      : scope_(std::move(scope)), row_numbers_(row_numbers) {}

  std::string format_description(const ModelDescription& model) const {
    std::string text;
    if (!model.facts.empty()) text += format_facts(model.facts) + '\n';
    if (model.marked_rows) text += format_marked_rows(*model.marked_rows);
    return text + format_weights(model.weights) + format_importances(model.importances) +
           format_tree(model.tree) + format_members(model.members);
  }

 private:
  std::string format_column_name(size_t index) const {
    return replace_control_characters(scope_.get_column(index).name);
  }
  std::string format_class_name(size_t index) const {
    return replace_control_characters(scope_.get_class_name(index));
  }

  std::string format_marked_rows(const MarkedRows& marked_rows) const {
    const std::vector<size_t>& rows = marked_rows.rows;
    std::vector<std::string> row_labels;
    for (const size_t index : rows | std::views::take(max_listed_row_count)) {
      if (index < row_numbers_.size()) row_labels.push_back(std::to_string(row_numbers_[index]));
    }
    return format_text("{}: {}{}{}{}\n", replace_control_characters(marked_rows.name), rows.size(),
                       row_labels.empty() ? "" : ", in the file's rows ", join_strings(row_labels),
                       rows.size() > max_listed_row_count ? ", ..." : "");
  }

  std::string format_weights(const std::vector<DescribedWeights>& vectors) const {
    if (vectors.empty()) return "";
    TextTable cells{{"column"}};
    for (const Column* column : scope_.columns) cells.push_back({column->name});
    std::vector<std::string> intercepts{"(intercept)"};
    bool has_intercept = false;
    for (const DescribedWeights& weights : vectors) {
      std::string title = weights.name.empty() ? "weight" : weights.name;
      if (weights.class_index) title += " for " + format_class_name(*weights.class_index);
      if (weights.against_class_index)
        title += " against " + format_class_name(*weights.against_class_index);
      cells.front().push_back(title);
      for (size_t j = 0; j < weights.values.size(); ++j)
        cells[j + 1].push_back(format_value(weights.values[j]));
      has_intercept = has_intercept || weights.intercept;
      intercepts.push_back(format_value(weights.intercept.value_or(NAN)));
    }
    if (has_intercept) cells.push_back(intercepts);
    return format_aligned_table(cells, 1);
  }

  std::string format_importances(const std::vector<double>& importances) const {
    if (importances.empty()) return "";
    TextTable cells{{"column", "importance"}};
    for (const size_t j : argsort_descending(importances))
      cells.push_back({format_column_name(j), format_value(importances[j])});
    return format_aligned_table(cells, 1);
  }

  std::string format_node(const TreeNode& node) const {
    std::vector<std::string> class_weight_texts;
    for (size_t k = 0; k < node.class_weights.size(); ++k) {
      if (node.class_weights[k] == 0) continue;
      class_weight_texts.push_back(format_class_name(k) + " " +
                                   format_value(node.class_weights[k]));
    }
    const std::string weight_text = class_weight_texts.empty()
                                        ? "weight " + format_value(node.weight)
                                        : join_strings(class_weight_texts);
    if (node.column) {
      return format_text("{} = ?  ({}{})", format_column_name(*node.column), weight_text,
                         node.gain ? "; gain " + format_value(*node.gain) : "");
    }
    return format_text("{}  ({})",
                       scope_.is_class_code(node.value)
                           ? format_class_name(static_cast<size_t>(node.value))
                           : format_value(node.value),
                       weight_text);
  }

  // Lists the candidates with the highest gains in column order, as the book does.
  std::string format_split_candidates(const std::vector<SplitCandidate>& candidates) const {
    const std::vector<size_t> top_indices = find_top_indices(
        candidates | std::views::transform(&SplitCandidate::gain) | std::ranges::to<std::vector>(),
        max_listed_candidate_count);
    std::vector<std::string> gain_texts;
    for (const size_t index : top_indices) {
      const SplitCandidate& candidate = candidates[index];
      gain_texts.push_back(
          format_column_name(candidate.column) + " " + format_value(candidate.gain) +
          (candidate.threshold ? " at " + format_threshold(*candidate.threshold) : ""));
    }
    if (top_indices.size() < candidates.size())
      gain_texts.push_back(format_text("{} lower", candidates.size() - top_indices.size()));
    return join_strings(gain_texts);
  }

  std::string format_tree(const std::vector<TreeNode>& nodes) const {
    const BranchLabelFormat branch_format{.format_threshold = format_threshold,
                                          .format_category = replace_control_characters,
                                          .missing_suffix = " (or missing)"};
    const auto children = build_child_lists(nodes);
    struct PendingNode {
      size_t node_index;
      size_t depth;
      std::string line_prefix;   // printed before the node's own line
      std::string child_prefix;  // printed before the lines below the node
    };
    std::vector<PendingNode> stack;
    if (!nodes.empty()) stack.push_back({0, 0, "", ""});
    std::string text;
    while (!stack.empty()) {
      const PendingNode pending = std::move(stack.back());
      stack.pop_back();
      const TreeNode& node = nodes[pending.node_index];
      const std::vector<size_t>& child_indices = children[pending.node_index];
      text += pending.line_prefix + format_node(node) + '\n';
      if (!node.candidates.empty())
        text += pending.child_prefix + (child_indices.empty() ? "" : "│  ") +
                "gains: " + format_split_candidates(node.candidates) + '\n';
      for (size_t c = child_indices.size(); c-- > 0;) {
        const bool is_last = c + 1 == child_indices.size();
        const bool is_too_deep = pending.depth >= max_indented_depth;
        const std::string connector = is_too_deep ? format_text("[depth {}] ", pending.depth + 1)
                                                  : std::string(is_last ? "└─ " : "├─ ");
        stack.push_back(
            {child_indices[c], pending.depth + 1,
             pending.child_prefix + connector +
                 format_branch_label(nodes[child_indices[c]],
                                     scope_.get_column(node.column.value_or(0)), branch_format) +
                 " → ",
             is_too_deep ? pending.child_prefix
                         : pending.child_prefix + (is_last ? "   " : "│  ")});
      }
    }
    return text;
  }

  std::string format_members(const std::vector<DescribedMember>& members) const {
    std::string text;
    bool is_truncated = false;
    for (size_t m = 0; m < members.size(); ++m) {
      const DescribedMember& member = members[m];
      const ModelDescription& model = member.model;
      std::vector<std::string> parts;
      if (!model.type.empty()) parts.push_back(model.type);
      if (member.class_index) parts.push_back("for " + scope_.get_class_name(*member.class_index));
      if (!model.step_names.empty())
        parts.push_back("after " + format_list(model.step_names, model.step_names.size()));
      if (!member.facts.empty()) parts.push_back(format_facts(member.facts));
      const size_t node_count = model.tree.size();
      const bool is_expanded =
          m < max_expanded_member_count && node_count <= max_expanded_node_count;
      if (!is_expanded && node_count > 0) parts.push_back(format_text("{} nodes", node_count));
      text +=
          format_text("member {}: {}\n", m + 1, replace_control_characters(join_strings(parts)));
      if (is_expanded) {
        const DescriptionFormatter member_formatter(scope_.enter_member(member), row_numbers_);
        text += indent_lines(member_formatter.format_description(model));
      }
      is_truncated = is_truncated || !is_expanded;
    }
    return is_truncated ? text + "(--json gives the members in full)\n" : text;
  }

  DescriptionScope scope_;
  std::span<const uint32_t> row_numbers_;
};

std::string format_learned_parameters(const Model& model, const Schema& input_schema,
                                      const SavedModel& saved_model,
                                      const CallContext& call_context) {
  const DescriptionScope scope(input_schema.get_columns(), saved_model.classes);
  const std::vector<uint32_t> row_numbers = decode_row_bitmap(saved_model.training_row_bitmap);
  try {
    const ModelDescription description =
        parse_model_description(model.describe(call_context), scope);
    return indent_lines(DescriptionFormatter(scope, row_numbers).format_description(description));
  } catch (const DescriptionError& error) {
    throw Error(format_text("plugin '{}' returned an invalid describe/1 object: {}",
                            model.get_plugin().name, error.what()));
  }
}

std::string dump_json(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// The description is inserted as text, because that of a forest is too large to parse and serialize
// again.
std::string format_estimator_json(const Model& model, const std::string& yaml, bool is_inserted,
                                  const Schema& input_schema, const CallContext& call_context) {
  Json columns = Json::array();
  for (const Column& column : input_schema.get_columns()) {
    columns.push_back(
        {{"name", column.name}, {"kind", column.categorical ? "categorical" : "numeric"}});
    if (column.categorical) columns.back()["categories"] = column.categories;
  }
  return format_text(R"({{"type":{},"parameters":{},"inserted":{},"columns":{},"learned":{}}})",
                     dump_json(model.get_plugin().name), dump_json(yaml), is_inserted,
                     dump_json(columns), model.describe(call_context));
}

}  // namespace

std::string format_model_text(const SavedModel& saved_model, const CallContext& call_context) {
  const FittedPipeline& pipeline = saved_model.pipeline;
  std::string text = format_text(
      "Predicts {} ({}) from {} columns.\n", replace_control_characters(saved_model.target_name),
      saved_model.classes.empty() ? "a number"
                                  : replace_control_characters(join_strings(saved_model.classes)),
      pipeline.input_schema->get_columns().size());
  const Schema* input_schema = pipeline.input_schema.get();
  for (const FittedStep& step : pipeline.steps) {
    text += format_text("\nStep {}{}\n", replace_control_characters(step.yaml),
                        step.is_inserted ? " (inserted)" : "");
    if (!step.is_inserted)
      text += format_learned_parameters(step.model, *input_schema, saved_model, call_context);
    input_schema = step.output_schema.get();
  }
  return text + format_text("\nModel {}\n", replace_control_characters(pipeline.yaml)) +
         format_learned_parameters(pipeline.model, *input_schema, saved_model, call_context);
}

std::string format_model_json(const SavedModel& saved_model, const CallContext& call_context) {
  const FittedPipeline& pipeline = saved_model.pipeline;
  std::vector<std::string> steps;
  const Schema* input_schema = pipeline.input_schema.get();
  for (const FittedStep& step : pipeline.steps) {
    steps.push_back(format_estimator_json(step.model, step.yaml, step.is_inserted, *input_schema,
                                          call_context));
    input_schema = step.output_schema.get();
  }
  return format_text(
      R"({{"target":{},"task":"{}","classes":{},"steps":[{}],"model":{}}})"
      "\n",
      dump_json(saved_model.target_name),
      saved_model.classes.empty() ? "regression" : "classification", dump_json(saved_model.classes),
      join_strings(steps, ","),
      format_estimator_json(pipeline.model, pipeline.yaml, false, *input_schema, call_context));
}

}  // namespace melon::core
